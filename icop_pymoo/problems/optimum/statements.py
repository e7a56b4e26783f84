"""Asking a problem for its optimum or its front: the rules for wrappers and for downloads."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from pymoo.core.meta import Meta
from pymoo.core.problem import Problem
from pymoo.util.remote import Remote

from ..base import EVALUATION

FRONT_METHODS = {"_calc_pareto_front", "pareto_front"}
_SET_METHODS = {"_calc_pareto_set", "pareto_set"}
# pymoo's wrappers that leave the values as they are. Any other has an optimum of its own.
_TRANSPARENT = {
    "AutomaticDifferentiation",
    "ElementwiseAutomaticDifferentiation",
    "ComplexNumberGradient",
    "ConstraintsFromBounds",
}
# pymoo's classes that download their optimum or front. A test compares them with pymoo's source.
# MW14 and MODAct download only with some settings, so they are asked, and `_offline` stops them.
DOWNLOADING = {
    *("COCOProblem", "CTP", "Carside", "DASCMOP", "DF", "DTLZ5", "DTLZ6", "DTLZ7", "Kursawe"),
    *("MW5", "MW7", "MW9", "MW10", "MW11", "MW13", "OSY", "TNK", "WeldedBeam", "ZCAT"),
}


class WouldDownload(Exception):
    """The answer is in a file that pymoo downloads. A copy on the disk is not used either."""


def ask(problem: Problem, method: str, *arguments: Any) -> Any:
    """What one of the problem's methods for its front or its Pareto set returns, offline."""
    author = next(cls for cls in type(problem).__mro__ if vars(cls).keys() & FRONT_METHODS)
    with _offline():
        if isinstance(problem, Meta):
            return _wrappers_own(problem, method)
        listed = author.__name__ in DOWNLOADING and author.__module__.startswith("pymoo.")
        if listed and method in FRONT_METHODS and not states_as_attribute(problem):
            raise WouldDownload
        return getattr(problem, method)(*arguments)


def unwrapped(problem: Problem) -> Problem:
    """The problem inside those of pymoo's wrappers that leave the values as they are."""
    wrapper = type(problem).__bases__[0]
    transparent = wrapper.__module__.startswith("pymoo.") and wrapper.__name__ in _TRANSPARENT
    return unwrapped(problem.__object__) if isinstance(problem, Meta) and transparent else problem


def source_of(problem: Problem) -> type:
    """The first of its classes that states a front, or is one of pymoo's benchmarks."""
    classes = type(problem).__mro__
    return next(cls for cls in classes if vars(cls).keys() & FRONT_METHODS or _is_benchmark(cls))


def pymoo_source(problem: Problem) -> type | None:
    """The benchmark of pymoo whose optimum or front the problem has or inherits, if any."""
    if isinstance(problem, Meta) or states_as_attribute(problem):
        return None
    source = source_of(problem)
    return source if _is_benchmark(source) else None


def states_as_attribute(problem: Problem) -> bool:
    """Whether this very object was given a method for its front, in place of that of its class."""
    return not FRONT_METHODS.isdisjoint(vars(problem))


def _is_benchmark(cls: type) -> bool:
    return cls.__module__.startswith("pymoo.problems.")


def _wrappers_own(problem: Meta, method: str) -> Any:
    """What a user's wrapper states itself, or None. What it inherits is for the inner problem.

    A subclass of the wrapper keeps the statement only if it overrides none of the wrapper's
    methods, since any of them may change the values.
    """
    overridden: set[str] = set()
    for cls in type(problem).__bases__[0].__mro__:
        if cls.__module__.startswith("pymoo."):
            continue
        for name in (method, f"_calc_{method}"):
            if name in vars(cls):
                changed = any(hasattr(cls, each) or each in EVALUATION for each in overridden)
                return None if changed else getattr(problem, name)()
        overridden |= defined_by(cls) - FRONT_METHODS - _SET_METHODS
    return None


def defined_by(cls: type) -> set[str]:
    """The names that the class itself defines, apart from Python's special ones."""
    return {name for name in vars(cls) if not name.startswith("__")}


def _refuse(*arguments: Any, **keywords: Any) -> NoReturn:
    raise WouldDownload


@contextmanager
def _offline() -> Iterator[None]:
    """Stop the downloads that no list can foresee: through a subclass, or in a newer pymoo."""
    load = Remote.load
    if load is _refuse:  # An outer call, or another thread, will put pymoo's method back.
        yield
        return
    Remote.load = _refuse
    try:
        yield
    finally:
        Remote.load = load
