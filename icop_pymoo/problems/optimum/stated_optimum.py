"""What a problem says about its optimum, without the claims of pymoo that are known to be wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.core.meta import Meta
from pymoo.core.problem import Problem

from ...spaces.registry import space_of
from ..base import EVALUATION

# The maximum of x sin(sqrt(x)) on [0, 500]. pymoo's Schwefel subtracts it from 418.9829, and
# claims that this leaves 0.
_SCHWEFEL_X, _SCHWEFEL_PEAK = 420.96874635998205, 418.9828872724337

# Points that are feasible at pymoo's own tolerance beat these by more than 1e-8.
_BEATEN = {"G3", "G5", "G10", "G13", "G17", "G18", "G22", "G23"}
# Their stated points are infeasible, or their values are rounded.
_UNREACHABLE = {"G16", "G20", "CantileveredBeam", "PressureVessel", "MOPTA08"}
# The wrappers that leave the values as they are. Any other has an optimum of its own.
_TRANSPARENT = {
    "AutomaticDifferentiation",
    "ElementwiseAutomaticDifferentiation",
    "ComplexNumberGradient",
    "ConstraintsFromBounds",
}
STATEMENTS = ("_calc_pareto_front", "pareto_front")
_BOTH_STATEMENTS = {*STATEMENTS, "_calc_pareto_set", "pareto_set"}


def stated_value(problem: Problem) -> float | None:
    """The least value that the problem states, if it does."""
    front = _stated(problem, "pareto_front")
    return None if front is None else float(front.min())


def stated_points(problem: Problem) -> np.ndarray | None:
    """The optima that the problem states, one per row, if it does."""
    points = _stated(problem, "pareto_set")
    if points is not None and points.size % problem.n_var:
        raise ValueError(
            f"pareto_set() of {problem.name()} has shape {points.shape}; it must have one "
            f"row of {problem.n_var} variables per optimum"
        )
    return None if points is None else points.reshape(-1, problem.n_var)


def unwrapped(problem: Problem) -> Problem:
    """The problem inside those of pymoo's wrappers that leave the values as they are."""
    wrapper = type(problem).__bases__[0]
    transparent = wrapper.__module__.startswith("pymoo.") and wrapper.__name__ in _TRANSPARENT
    return unwrapped(problem.__object__) if isinstance(problem, Meta) and transparent else problem


def wrappers_own(problem: Meta, method: str) -> Callable[[], Any]:
    """Any other wrapper inherits the inner problem's statements, and even its cached answers.

    This gives the one that a user's wrapper makes itself, or else one of nothing. A subclass of
    that wrapper keeps it only if it overrides none of its methods, since any may change the values.
    """
    overridden: set[str] = set()
    for cls in type(problem).__bases__[0].__mro__:
        if cls.__module__.startswith("pymoo."):
            continue
        for name in (method, f"_calc_{method}"):
            if name in vars(cls):
                changed = any(hasattr(cls, each) or each in EVALUATION for each in overridden)
                return (lambda: None) if changed else getattr(problem, name)
        overridden |= {name for name in vars(cls) if not name.startswith("__")} - _BOTH_STATEMENTS
    return lambda: None


def _stated(problem: Problem, method: str) -> np.ndarray | None:
    if isinstance(problem := unwrapped(problem), Meta):
        return _array(wrappers_own(problem, method))
    source = _pymoo_source(problem)
    if _downloads(problem, method) or (source and not _holds(problem, source)):
        return None
    if source and source.__name__ == "Schwefel":
        least = problem.n_var * (418.9829 - _SCHWEFEL_PEAK)
        return np.array(least) if method == "pareto_front" else np.full(problem.n_var, _SCHWEFEL_X)
    return _array(getattr(problem, method))


def _pymoo_source(problem: Problem) -> type | None:
    """The benchmark of pymoo whose statement of its optimum this problem has, or inherits."""
    for cls in type(problem).__mro__:
        if cls.__module__.startswith("pymoo.problems.single."):
            return cls
        if vars(cls).keys() & STATEMENTS:
            break
    return None


def _holds(problem: Any, source: type) -> bool:
    """Whether that statement is right, with this problem's parameters and bounds."""
    name = source.__name__
    if name in _BEATEN | _UNREACHABLE or (name == "G2" and problem.n_var != 20):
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


def _downloads(problem: Problem, method: str) -> bool:
    for cls in type(problem).__mro__:
        code = getattr(vars(cls).get(f"_calc_{method}"), "__code__", None)
        if code is not None and "Remote" in code.co_names:  # pymoo's downloader
            return True
        if code is not None and "super" not in code.co_names:
            break
    return False


def _array(method: Any) -> np.ndarray | None:
    try:
        stated = np.array(method())
    except NotImplementedError:
        return None
    if stated.dtype == object and not all(np.isscalar(entry) for entry in stated.flat):
        return None  # None, or the mappings of a problem with mixed variables
    array = stated.astype(float)
    return array if array.size and np.isfinite(array).all() else None
