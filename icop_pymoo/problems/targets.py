"""The spacing of target values, over which ECDFs and areas are taken.

Targets begin where a few random points stop: one that the first evaluation already reaches tells
no algorithms apart. Each kind of problem spaces its own, in its `_targets`.
"""

import math
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from ..spaces.registry import space_of

N_TARGETS = 51  # as in COCO
START = 10  # random points, or evaluations of a run, whose best is the easiest target
_SAMPLE = 200  # uniform points, of which 20 are below the easiest target
_NUMBERS_AT_ONCE = 10**6  # in one batch of that sample, to bound its memory
_DECADES = 10  # that geometric targets span if the precision is 0: COCO's, from 1e-8 to 100


def easiest_target(problem: Problem) -> float:
    """The value that a tenth of uniform points reach."""
    space, rng = space_of(problem), np.random.default_rng(0)
    batch = np.clip(_NUMBERS_AT_ONCE // problem.n_var, 1, _SAMPLE)
    f: list[float] = []
    while len(f) < _SAMPLE:
        out: dict[str, Any] = {}
        problem._evaluate(space.sample(batch, rng), out)
        f += out["F"].tolist()
    return float(np.quantile(f, 1 / START, method="lower"))


def geometric(floor: float, precision: float, height: float, count: int = N_TARGETS) -> np.ndarray:
    """Steps of equal ratio above `floor`, from `precision` up to `height`."""
    if height <= precision:
        return np.array([floor + precision])
    gaps = np.geomspace(precision or max(10.0**-_DECADES * height, math.ulp(0)), height, count)
    gaps[0] = precision
    return floor + gaps


def evenly_by_rank(levels: np.ndarray, count: int = N_TARGETS) -> np.ndarray:
    """At most `count` of the levels, evenly by rank, with the first and the last."""
    return levels[np.linspace(0, len(levels) - 1, min(count, len(levels))).round().astype(int)]
