"""What a problem says about its optimum, without the claims of pymoo that are known to be wrong."""

from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from ...spaces.registry import space_of
from .statements import WouldDownload, ask, pymoo_source, unwrapped

# The maximum of x sin(sqrt(x)) on [0, 500]. pymoo's Schwefel subtracts it from a rounded value, and
# claims that this leaves 0.
_SCHWEFEL_X, _SCHWEFEL_PEAK, _SCHWEFEL_ROUNDED = 420.96874635998205, 418.9828872724337, 418.9829

# Points that are feasible at pymoo's own tolerance beat these by more than 1e-8.
_BEATEN = {"G3", "G5", "G10", "G13", "G17", "G18", "G22", "G23"}
# Their stated points are infeasible, or their values are rounded.
_UNREACHABLE = {"G16", "G20", "CantileveredBeam", "PressureVessel", "MOPTA08"}
_SEVERAL_OBJECTIVES = tuple(f"pymoo.problems.{each}." for each in ("multi", "many", "dynamic"))


def stated_value(problem: Problem) -> float | None:
    """The least value that the problem states, if it does."""
    front = _stated(problem, "pareto_front")
    if front is None:
        return None
    # pymoo turns a list with one value for each optimum into a row, so the shape alone cannot tell.
    is_a_front = front.shape[1:] not in ((), (1,)) and not np.allclose(front, front.min())
    return None if is_a_front else float(front.min())


def stated_points(problem: Problem) -> np.ndarray | None:
    """The optima that the problem states, one per row, if it does."""
    points = _stated(problem, "pareto_set")
    if points is not None and points.size % problem.n_var:
        raise ValueError(
            f"pareto_set() of {problem.name()} has shape {points.shape}; it must have one "
            f"row of {problem.n_var} variables per optimum"
        )
    return None if points is None else points.reshape(-1, problem.n_var)


def _stated(problem: Problem, method: str) -> np.ndarray | None:
    problem = unwrapped(problem)
    if "_multi_evaluate" in vars(problem):  # pymoo's `decompose` has combined its objectives.
        return None
    source = pymoo_source(problem)
    if source and not _holds(problem, source):
        return None
    if source and source.__name__ == "Schwefel":
        least = problem.n_var * (_SCHWEFEL_ROUNDED - _SCHWEFEL_PEAK)
        return np.array(least) if method == "pareto_front" else np.full(problem.n_var, _SCHWEFEL_X)
    try:
        stated = np.array(ask(problem, method))
    except (NotImplementedError, WouldDownload):
        return None
    if stated.dtype == object and not all(np.isscalar(entry) for entry in stated.flat):
        return None  # None, or the mappings of a problem with mixed variables
    array = stated.astype(float)
    return array if array.size and np.isfinite(array).all() else None


def _holds(problem: Any, source: type) -> bool:
    """Whether what pymoo's `source` states is right with this problem's parameters and bounds."""
    name = source.__name__
    if name in _BEATEN | _UNREACHABLE or (name == "G2" and problem.n_var != 20):
        return False
    if source.__module__.startswith(_SEVERAL_OBJECTIVES):  # A subclass has combined them.
        return False
    if name == "Rastrigin":
        return problem.A >= 0
    if name == "Ackley":
        return problem.a >= 0 and problem.b >= 0
    if name == "Schwefel":  # It falls lower outside its box.
        return _within(problem, -500, 500)
    if source.__module__.endswith(".g") and name != "G":
        return _within(problem, *source().bounds())
    return True


def _within(problem: Problem, xl: Any, xu: Any) -> bool:
    space = space_of(problem)
    return bool(np.all(space.lower >= xl) and np.all(space.upper <= xu))
