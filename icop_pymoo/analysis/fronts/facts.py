"""What a study needs to know of a multi-objective problem before it runs."""

import math
from functools import cache
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from ...problems.evaluation import evaluated_aside
from ...problems.icop.pareto.fronts import (
    EXPONENTS,
    FRONT_POINTS,
    exact_hypervolume,
    simplex_points,
)
from ...problems.noisy import noise_free
from ...problems.optimum.stated_front import stated_front
from ...problems.targets import START, geometric
from ...running.fronts.hypervolume import Scale, has_extent, hypervolume, score
from ...spaces.registry import space_of

MAX_FRONT = 10_000  # points of a stated front that are kept for IGD+
_STARTS = 15  # sets of random points, of which the median gives the easiest target


def front_facts(problem: Problem, precision: float | None) -> dict[str, Any]:
    """The fields of its `ProblemRecord`. `precision` is None unless the user gave one."""
    problem = noise_free(problem)
    front, why_none, exact = stated_front(problem)
    if front is None:
        return {"doubt": why_none}
    if not has_extent(front.min(axis=0), front.max(axis=0)).all():
        return {"doubt": "it has no extent in some objective"}
    scale = Scale.of(front)
    if len(front) > MAX_FRONT:
        front = np.random.default_rng(0).choice(front, MAX_FRONT, replace=False)
    if not exact:
        return {"scale": scale, "front": front.tolist()}
    n_obj, shape = problem.n_obj, problem.front
    scale, optimum = Scale([0.0] * n_obj, [1.0] * n_obj), -exact_hypervolume(n_obj, shape)
    hardest = default_precision(n_obj, shape) if precision is None else precision
    easiest = _typical_start(problem) - optimum
    targets = geometric(optimum, hardest or default_precision(n_obj, shape), easiest)
    return {
        "scale": scale,
        "front": front.tolist(),
        "front_shape": shape,
        "optimum": optimum,
        "precision": hardest if precision is None else None,
        "targets": targets.tolist(),
    }


@cache
def default_precision(n_obj: int, shape: str) -> float:
    """The gap that 1,000 evenly spread points of the front leave, rounded up to 1, 2 or 5.

    No finite set has the whole hypervolume, and none that a run could hold comes within 1e-8.
    """
    points = simplex_points(n_obj, shape, FRONT_POINTS) ** EXPONENTS[shape]
    gap = exact_hypervolume(n_obj, shape) - hypervolume(points)
    steps = (float(f"{digit}e{math.floor(math.log10(gap))}") for digit in (1, 2, 5, 10))
    return next(step for step in steps if step >= gap)


def _typical_start(problem: Problem) -> float:
    X = space_of(problem).sample(_STARTS * START, np.random.default_rng(0))
    sets = evaluated_aside(problem, X)["F"].reshape(_STARTS, START, -1)
    return float(np.nanmedian([score(F) for F in sets]))
