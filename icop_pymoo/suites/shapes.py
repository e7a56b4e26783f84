"""Shapes drawn at random, and the group that a shape belongs to."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..problems.icop.box import BoxICOP

ILL_CONDITIONED = 100  # from this condition number on
_SHARP = 1.5  # Below this power, a seed counts as a cusp. The kinds have up to 1, or 2.

_WELL, _ILL, _EITHER = (1, 20), (ILL_CONDITIONED, 1e6), (1, 1e6)  # ranges of the condition
_NONE, _MILD, _STRONG = (0, 0), (0.15, 0.35), (0.35, 0.8)  # ranges of the ruggedness


class _Kind(NamedTuple):
    """The ranges from which a shape is drawn. `rotated` is drawn too if it is None."""

    condition: tuple[float, float]
    ruggedness: tuple[float, float]
    rotated: bool | None = None
    power: tuple[float, float] = (2, 2)


# Most have ripples, since without them one kind of optimiser wins nearly always.
_KINDS = (
    _Kind(_WELL, _MILD, rotated=True),
    _Kind(_ILL, _STRONG, rotated=False),
    _Kind(_ILL, _NONE),
    _Kind(_WELL, _STRONG, rotated=True),
    _Kind(_ILL, _MILD, rotated=False),
    _Kind(_EITHER, _NONE, power=(0.6, 1.0)),
    _Kind(_WELL, _STRONG, rotated=False),
    _Kind(_ILL, _MILD, rotated=True),
    _Kind(_WELL, _NONE),
    _Kind(_WELL, _MILD, rotated=False),
    _Kind(_ILL, _STRONG, rotated=True),
)


def drawn_options(n_var: int, seed: int, turn: int) -> dict[str, Any]:
    """Options of `evolve_icop`. Successive turns go through the kinds; `seed` draws the rest."""
    rng, kind = np.random.default_rng(seed), _KINDS[turn % len(_KINDS)]

    def log_uniform(low: float, high: float) -> float:
        return float(f"{math.exp(rng.uniform(math.log(low), math.log(high))):.2g}")

    return {
        "n_seeds": round(log_uniform(4, 50)),
        "condition": log_uniform(*kind.condition) if n_var > 1 else 1.0,
        "ruggedness": round(rng.uniform(*kind.ruggedness), 2),
        "rotated": bool(rng.integers(2)) if kind.rotated is None else kind.rotated,
        "fade": float(rng.choice([0, 10, 100])),
        "power": round(rng.uniform(*kind.power), 1),
        "weighted": True,
    }


def group_of(problem: BoxICOP) -> str:
    """A problem's shape in words, which differ from the names of all of BBOB's groups."""
    conditioning = "ill-conditioned" if problem.condition >= ILL_CONDITIONED else "well-conditioned"
    if problem.ruggedness:
        return f"rugged, {conditioning}, {'rotated' if problem.rotated else 'aligned'}"
    return "sharp" if problem.power < _SHARP else f"smooth, {conditioning}"
