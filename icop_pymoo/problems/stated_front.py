"""What is known of a problem's Pareto front, found without a download."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any, NamedTuple, NoReturn

import moocore
import numpy as np
from pymoo.core.meta import Meta
from pymoo.core.problem import Problem
from pymoo.util.remote import Remote

from .._isolation import isolated
from ..spaces.registry import space_of
from .evaluation import VALUES, evaluated_aside
from .fronts import FRONT_POINTS, lattice
from .multi_objective_icop import MultiObjectiveICOP
from .stated_optimum import TRANSPARENT

# Where f (1 + sin(3 pi f)) exceeds its values at all lower f. DTLZ7's front lies over these.
_DTLZ7_RANGES = (0.0, 0.2514118360889171), (0.6316265307000614, 0.8594008566447239)
_POINTS_CHECKED = 64


class StatedFront(NamedTuple):
    """Non-dominated `points`; or else `why_none`, if the problem seemed to state a front."""

    points: np.ndarray | None
    why_none: str | None = None


class _NotOffline(Exception):
    pass


def stated_front(problem: Problem) -> StatedFront:
    """A sample of the front, as the problem gives it without arguments.

    It does not depend on what pymoo has cached, in the problem or on the disk.
    """
    try:
        with isolated(1), _offline():  # WFG's is a random sample.
            if _inherits_wrongly(problem):
                return StatedFront(None, "it inherits that of a problem with other values")
            stated = _stated(problem)
        points = np.empty(0) if stated is None else np.array(stated, dtype=float)
    except NotImplementedError:
        return StatedFront(None)
    except _NotOffline:
        return StatedFront(None, "pymoo would download it")
    except Exception as error:
        return StatedFront(None, f"pareto_front() raised {error!r}")
    if not points.size:
        return StatedFront(None)
    if points.ndim != 2 or points.shape[1] != problem.n_obj or not np.isfinite(points).all():
        return StatedFront(None, f"it is no table of {problem.n_obj} finite numbers in each row")
    return StatedFront(moocore.filter_dominated(points))


def has_exact_front(problem: Problem) -> bool:
    """Whether it is a `MultiObjectiveICOP` that no subclass or wrapper has moved off its front."""
    if not isinstance(problem, MultiObjectiveICOP) or problem.has_constraints():
        return False
    if (
        problem.n_obj != problem.pieces.shape[1]
        or not space_of(problem).holds(problem.pieces).all()
    ):
        return False
    X = MultiObjectiveICOP.pareto_set(problem, _POINTS_CHECKED)
    front = MultiObjectiveICOP.pareto_front(problem, _POINTS_CHECKED)
    return np.allclose(evaluated_aside(problem, X)["F"], front, rtol=0, atol=1e-6)


def _inherits_wrongly(problem: Any) -> bool:
    """Whether a user's subclass changes the values of the class that states the front."""
    if type(problem).pareto_front is MultiObjectiveICOP.pareto_front:
        return not has_exact_front(problem)
    evaluates = False
    for cls in type(problem).__mro__:
        if vars(cls).keys() & {"pareto_front", "_calc_pareto_front"}:
            break
        evaluates |= "_evaluate" in vars(cls) and not cls.__module__.startswith("pymoo.")
    if (
        not evaluates
        or getattr(cls, "_evaluate", None) in (None, Problem._evaluate)
        or isinstance(problem, Meta)
    ):
        return False
    parent = copy.copy(problem)
    parent.__class__ = cls
    X = space_of(problem).sample(3, np.random.default_rng(0))
    own, inherited = evaluated_aside(problem, X), evaluated_aside(parent, X)
    return not all(np.allclose(own[name], inherited[name], equal_nan=True) for name in VALUES)


def _stated(problem: Any) -> Any:
    if isinstance(problem, Meta) and not has_exact_front(problem):
        # A wrapper inherits the inner problem's front, whatever it changes.
        wrapper = type(problem).__bases__[0]
        if wrapper.__name__ in TRANSPARENT:
            return _stated(problem.__object__)
        if not vars(wrapper).keys() & {"pareto_front", "_calc_pareto_front"}:
            return None
    if type(problem).pareto_front is not Problem.pareto_front or "pareto_front" in vars(problem):
        return problem.pareto_front()
    calculate = getattr(problem._calc_pareto_front, "__func__", problem._calc_pareto_front)
    owner = getattr(calculate, "__qualname__", "").partition(".")[0]
    if owner.startswith("DTLZ") and calculate.__module__.startswith("pymoo."):
        return _dtlz(int(owner[4:]), problem.n_obj)
    if owner.startswith("ZDT") and calculate.__module__.startswith("pymoo."):
        return problem._calc_pareto_front(FRONT_POINTS)  # Its usual 100 are too few for IGD+.
    return problem._calc_pareto_front()


def _dtlz(number: int, n_obj: int) -> np.ndarray | None:
    """The fronts of Deb, Thiele, Laumanns and Zitzler (2005). pymoo lacks or downloads most."""
    if number <= 4:
        directions = lattice(n_obj, FRONT_POINTS)
        lengths = 2.0 if number == 1 else np.linalg.norm(directions, axis=1, keepdims=True)
        return directions / lengths
    if number <= 6:
        if n_obj > 3:  # The curve is then only a part of the front (Huband et al., 2006).
            return None
        angles = np.linspace(0, np.pi / 2, FRONT_POINTS)
        across = np.cos(angles) / np.sqrt(n_obj - 1)
        return np.column_stack([*[across] * (n_obj - 1), np.sin(angles)])
    steps = round(FRONT_POINTS ** (1 / (n_obj - 1)) / 2)
    if steps < 2:  # Its regions are too many for a sample.
        return None
    axis = np.concatenate([np.linspace(*ends, steps) for ends in _DTLZ7_RANGES])
    f = np.array(list(product(axis, repeat=n_obj - 1)))
    return np.column_stack([f, 2 * n_obj - (f * (1 + np.sin(3 * np.pi * f))).sum(axis=1)])


@contextmanager
def _offline() -> Iterator[None]:
    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        raise _NotOffline

    load, Remote.load = Remote.load, refuse
    try:
        yield
    finally:
        Remote.load = load
