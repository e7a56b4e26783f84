"""Shapes drawn at random, and the group that a shape belongs to."""

import math
from typing import Any

import numpy as np

from ..problems.icop import ICOP

ILL_CONDITIONED = 100  # from this condition number on
_KINDS = 7  # as many as there are groups


def drawn_shape(n_var: int, seed: int, turn: int) -> dict[str, Any]:
    """Options of `evolve_icop`. Successive turns go through the groups; `seed` draws the rest."""
    rng = np.random.default_rng(seed)

    def log_uniform(low: float, high: float) -> float:
        return float(f"{math.exp(rng.uniform(math.log(low), math.log(high))):.2g}")

    kind, rotated, ill = turn % _KINDS, bool(rng.integers(2)), bool(rng.integers(2))
    ruggedness, power = 0.0, 2.0
    if kind < 4:
        ruggedness, ill, rotated = round(rng.uniform(0.15, 0.8), 2), kind >= 2, kind % 2 == 0
    elif kind < 6:
        ill = kind == 5
    else:
        power = round(rng.uniform(0.7, 1.2), 1)
    condition = log_uniform(ILL_CONDITIONED, 1e6) if ill else log_uniform(1, 20)
    return {
        "n_seeds": round(log_uniform(4, 50)),
        "condition": condition if n_var > 1 else 1.0,
        "ruggedness": ruggedness,
        "rotated": rotated,
        "fade": float(rng.choice([0, 10, 100])),
        "power": power,
        "weighted": True,
    }


def group_of(problem: ICOP) -> str:
    """Its shape in words. None is the name of one of BBOB's groups."""
    conditioning = "ill-conditioned" if problem.condition >= ILL_CONDITIONED else "well-conditioned"
    if problem.ruggedness:
        return f"rugged, {conditioning}, {'rotated' if problem.rotated else 'aligned'}"
    return "sharp" if problem.power < 1.5 else f"smooth, {conditioning}"
