"""The one place where a problem's optimum is looked up, and checked."""

import math
from dataclasses import dataclass
from functools import singledispatch
from typing import NamedTuple

import numpy as np
from pymoo.core.problem import Problem

from ...spaces.bits import Bits
from ...spaces.registry import space_of
from ..base import check_single_objective
from ..bits.base import BitProblem, has_kernel
from ..evaluation import probe
from ..icop.permutation import PermutationICOP
from ..icop.seeds import Seeded
from ..noisy import noise_free
from .stated_optimum import stated_points, stated_value

DEFAULT_PRECISION = 1e-8  # COCO's final target
ROUNDING = 1e-13  # The relative error that floating-point arithmetic may leave in a value

_POINTS_CHECKED = 4  # of the stated optima
_RANDOM_POINTS = 9  # of which the median is a typical one


@dataclass(frozen=True)
class Optimum:
    """A problem's least `value`, and the `points` that have it, one per row. None is unknown."""

    value: float | None
    points: np.ndarray | None


class Checked(NamedTuple):
    """The least value, or None. `doubt` says why a value that the problem states is not used."""

    value: float | None
    doubt: str | None = None


def known_optimum(problem: Problem) -> Optimum:
    """The optimum that the problem states, as `.value` and `.points`. Each is None if unknown.

    A copy of the problem is evaluated at its stated points. Unless a point is feasible and gives
    the stated value to within 1e-8, the optimum is unknown. It is also unknown if pymoo states it
    wrongly or would download it, and for a wrapper that changes the values.

    Examples:
        >>> from pymoo.problems import get_problem
        >>> known_optimum(get_problem("himmelblau")).points.shape
        (4, 2)
        >>> known_optimum(get_problem("g5"))
        Optimum(value=None, points=None)
    """
    check_single_objective(problem, "known_optimum")
    points, (value, doubt) = stated_points(problem), checked_value(problem)
    return Optimum(value, None if doubt else points)


@singledispatch
def checked_value(problem: Problem, precision: float = DEFAULT_PRECISION) -> Checked:
    """The stated least value, unless the stated points fail to give it within `precision`."""
    problem = noise_free(problem)
    value = stated_value(problem)
    if value is None or has_kernel(problem):
        return Checked(value)
    space = space_of(problem)
    try:
        if (points := stated_points(problem)) is None:
            return Checked(value)
        inside = [x for x in space.snapped(points[:_POINTS_CHECKED]) if space.contains(x)]
        there = probe(problem, space.typed(np.array(inside))).min() if inside else math.inf
    except Exception as error:
        return Checked(None, f"evaluating its stated point raised {error!r}")
    if abs(there - value) <= precision:
        return Checked(value)
    if abs(there - value) <= ROUNDING * abs(value):
        return Checked(float(there))  # which, unlike the stated value, is sure to be reachable
    if there == math.inf:
        return Checked(None, "its stated point is not feasible")
    gives = f"its stated point gives {there:.12g}, not {value:.12g}"
    return Checked(None, f"{gives}, so either that is wrong or the problem is noisy")


def check_default_precision(problem: Problem, optimum: float, name: str, remedy: str) -> None:
    """Refuse the default precision if a typical random point is already that near the optimum.

    Likewise if the neighbours of a discrete ICOP's optimum are, since they would count as hits.
    """
    problem = noise_free(problem)
    if isinstance(problem, Seeded):
        x = space_of(problem).neighbour(problem.positions[problem.values.argmin()])
        if x is not None and 0 < probe(problem, x[None])[0] - optimum <= DEFAULT_PRECISION:
            raise ValueError(
                f"points next to the optimum of {name} are within the default precision of "
                f"{DEFAULT_PRECISION:g}, and would count as hits; give precision=0"
            )
    try:
        points = space_of(problem).sample(_RANDOM_POINTS, np.random.default_rng(0))
        gaps = np.sort(probe(problem, points)) - optimum
    except Exception:  # It takes only special points. If it takes none, its runs will say so.
        return
    gap = gaps[len(gaps) // 2]
    if ROUNDING * abs(optimum) < gap <= DEFAULT_PRECISION:
        raise ValueError(
            f"a typical random point of {name} is only {gap:.2g} above its optimum, and so within "
            f"the default precision of {DEFAULT_PRECISION:g}; rescale its values, or {remedy}"
        )


@singledispatch
def hit_threshold(problem: Problem) -> float | None:
    """The value at or below which a point counts as optimal, or None if that is unknown.

    It lies 1e-8 above the optimum. On bit strings and on a `PermutationICOP` it is the optimum
    itself, with room for rounding if the problem is a user's. Under noise it is for true values.
    """
    problem = noise_free(problem)
    value = checked_value(problem).value
    if value is None or isinstance(problem, BitProblem | PermutationICOP):
        return value
    if isinstance(space_of(problem), Bits):
        return value + ROUNDING * abs(value)
    check_default_precision(problem, value, problem.name(), "give TargetTermination a value f")
    return value + DEFAULT_PRECISION
