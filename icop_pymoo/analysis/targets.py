"""The target values over which ECDFs and areas are taken, suited to each problem.

They begin where a few random points stop: a target that the first evaluation already reaches
tells no algorithms apart.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pymoo.core.meta import Meta
from pymoo.core.problem import Problem

from ..problems.base import inherits
from ..problems.bits.base import BitProblem
from ..problems.external.ioh_problem import BBOB, ManyAffineBBOB
from ..problems.icop.permutation import PermutationICOP
from ..problems.icop.real import ICOP
from ..problems.noisy import noise_free
from ..running.trace import HUGE, Trace
from ..spaces.registry import space_of
from .metrics import best_so_far

N_TARGETS = 51
START = 10  # random points, or evaluations of a run, whose best is the easiest target
_SAMPLE = 200


def own_targets(problem: Problem, optimum: float | None, precision: float) -> list[float] | None:
    """The targets that follow from the problem itself, hardest first; None if none do."""
    problem = noise_free(problem)
    if optimum is None or isinstance(problem, Meta):
        return None
    if isinstance(problem, BBOB | ManyAffineBBOB):  # COCO's
        return geometric(optimum, precision, 100.0, N_TARGETS).tolist()
    if inherits(problem, ICOP, ["_evaluate"]):
        # Half lead down into the optimum's basin, and half tell the decoys apart.
        levels, easiest = np.unique(problem.values)[1:], _easiest(problem)
        basin = geometric(optimum, precision, np.min(levels, initial=easiest) - optimum, 27)
        decoys = _evenly_by_rank(levels[levels < easiest], 25) + precision
        return np.unique([*basin[:-1], optimum + precision, *decoys]).tolist()
    if inherits(problem, BitProblem, ["_evaluate"]):
        levels = np.unique(problem.objective().table)
        levels = levels[(levels < _easiest(problem)) | (levels == levels[0])]
        return (_evenly_by_rank(levels, N_TARGETS) + precision).tolist()
    if inherits(problem, PermutationICOP, ["_evaluate"]):
        return _even(optimum, precision, _easiest(problem) - optimum).tolist()
    return None


def _easiest(problem: Problem) -> float:
    """The value that a tenth of uniform points reach."""
    space, rng = space_of(problem), np.random.default_rng(0)
    f: list[float] = []
    while len(f) < _SAMPLE:
        out: dict[str, Any] = {}
        problem._evaluate(space.sample(np.clip(10**6 // problem.n_var, 1, _SAMPLE), rng), out)
        f += out["F"].tolist()
    return float(np.quantile(f, 1 / START, method="lower"))


def ranked_targets(
    traces: Sequence[Trace], budget: int, hit_value: float | None, tie: float
) -> np.ndarray:
    """Targets by rank, for a problem that has none of its own. The hardest comes first.

    They are quantiles of all runs' best values so far, read at evaluations that are evenly spaced
    on a log scale. So an increasing map of f, such as a heavier penalty, changes no runtime. A
    value that every run had reached with its first is left out.
    """
    at = np.geomspace(min(START, budget), budget, N_TARGETS).round()
    values = np.concatenate([np.empty(0), *(best_so_far(trace, at) for trace in traces)])
    firsts = [best_so_far(trace, np.array(1)) for trace in traces]
    values = values[(values < max(firsts, default=-np.inf)) & (abs(values) < HUGE)]
    hardest = [] if hit_value is None else [hit_value]
    if not len(values):
        return np.array(hardest or [-np.inf])
    levels = np.quantile(values, np.linspace(0, 1, N_TARGETS), method="inverted_cdf")
    if hit_value is not None:
        levels = levels[1:][levels[1:] > hit_value]
    return np.unique([*hardest, *(levels + tie)])


def _even(floor: float, precision: float, height: float) -> np.ndarray:
    """Steps of equal size above `floor`."""
    return np.unique(floor + precision + np.linspace(0, height, N_TARGETS))


def geometric(floor: float, precision: float, height: float, count: int) -> np.ndarray:
    """Steps of equal ratio above `floor`, from `precision` up to `height`."""
    if height <= precision:
        return np.array([floor + precision])
    gaps = np.geomspace(precision or max(1e-10 * height, math.ulp(0)), height, count)
    gaps[0] = precision
    return floor + gaps


def _evenly_by_rank(levels: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of the levels, evenly by rank, with the first and the last."""
    return levels[np.linspace(0, len(levels) - 1, min(count, len(levels))).round().astype(int)]
