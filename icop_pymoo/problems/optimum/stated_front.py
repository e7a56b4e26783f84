"""What is known of a problem's Pareto front, found without a download."""

import copy
import inspect
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import moocore
import numpy as np
from pymoo.core.meta import Meta
from pymoo.core.problem import Problem

from ..._workers.isolation import isolated
from ...spaces.registry import space_of
from ..base import EVALUATION
from ..evaluation import VALUES, evaluated_aside
from ..icop.pareto.multi_objective import MultiObjectiveICOP
from . import statements
from .pymoo_fronts import pymoo_front

_POINTS_CHECKED = 64  # of an exact front
# A concave front's roots turn the rounding of a zero into 1e-8, or more in a far-off box.
_TOLERANCE_AT_ZERO, _TOLERANCE = 1e-4, 1e-6


class StatedFront(NamedTuple):
    """Non-dominated `points`; or else `why_none`, if the problem seemed to state a front."""

    points: np.ndarray | None
    why_none: str | None = None
    exact: bool = False  # as `has_exact_front` says


def stated_front(problem: Problem) -> StatedFront:
    """A sample of the front, as the problem gives it without arguments.

    It does not depend on what pymoo has cached, in the problem or on the disk.
    """
    try:
        with isolated(1), _uncached(problem):  # WFG's is a random sample.
            exact = has_exact_front(problem)
            if not exact and _inherits_wrongly(problem):
                return StatedFront(None, "it is that of a problem with other values or bounds")
            stated = problem.pareto_front() if exact else _stated(problem)
        points = np.empty(0) if stated is None else np.array(stated, dtype=float)
    except NotImplementedError:
        return StatedFront(None)
    except statements.WouldDownload:
        return StatedFront(None, "pymoo would download it")
    except Exception as error:
        return StatedFront(None, f"pareto_front() raised {error!r}")
    if not points.size:
        return StatedFront(None)
    if points.ndim != 2 or points.shape[1] != problem.n_obj or not np.isfinite(points).all():
        return StatedFront(None, f"it is no table of {problem.n_obj} finite numbers in each row")
    return StatedFront(moocore.filter_dominated(points), exact=exact)


def has_exact_front(problem: Problem) -> bool:
    """Whether it is a `MultiObjectiveICOP` that no subclass or wrapper has moved off its front."""
    if not isinstance(problem, MultiObjectiveICOP) or problem.has_constraints():
        return False
    pieces = problem.pieces
    if problem.n_obj != pieces.shape[1] or not space_of(problem).holds(pieces).all():
        return False
    X = MultiObjectiveICOP.pareto_set(problem, _POINTS_CHECKED)
    front = MultiObjectiveICOP.pareto_front(problem, _POINTS_CHECKED)
    tolerance = np.where(front == 0, _TOLERANCE_AT_ZERO, _TOLERANCE)
    return bool((abs(evaluated_aside(problem, X)["F"] - front) <= tolerance).all())


def _inherits_wrongly(problem: Any) -> bool:
    """Whether it differs from the problem for which its front was stated."""
    source = statements.source_of(problem)
    if source is MultiObjectiveICOP:
        return not has_exact_front(problem)
    if source is Problem or isinstance(problem, Meta) or statements.states_as_attribute(problem):
        return False
    if statements.pymoo_source(problem):
        if _has_other_bounds(problem, source):
            return True
        inner = vars(problem).get("problem")  # of a ScaledProblem, say
        if isinstance(inner, Problem) and _inherits_wrongly(inner):
            return True
    classes = type(problem).__mro__
    overridden = any(map(statements.defined_by, classes[: classes.index(source)]))
    replaced = vars(problem).keys() & EVALUATION
    is_abstract = getattr(source, "_evaluate", Problem._evaluate) is Problem._evaluate
    if is_abstract or not (overridden or replaced):
        return False
    parent = copy.copy(problem)  # as its parent class evaluates it, to compare at three points
    parent.__class__ = source
    for name in replaced:
        delattr(parent, name)
    X = space_of(problem).sample(3, np.random.default_rng(0))
    own, inherited = evaluated_aside(problem, X), evaluated_aside(parent, X)
    return not all(
        np.allclose(own[k], inherited[k], rtol=1e-9, atol=0, equal_nan=True) for k in VALUES
    )


def _has_other_bounds(problem: Problem, source: type) -> bool:
    sizes = inspect.signature(source).parameters.keys() & {"n_var", "n_obj"}
    try:
        usual = source(**{name: getattr(problem, name) for name in sizes})
    except Exception:  # It needs further arguments, which may well set the bounds.
        return False
    if usual.n_var != problem.n_var or not usual.has_bounds():
        return False
    return not np.array_equal(usual.bounds(), np.broadcast_arrays(*problem.bounds(), usual.xl)[:2])


def _stated(problem: Any) -> Any:
    if (inner := statements.unwrapped(problem)) is not problem:
        return stated_front(inner).points
    source = statements.pymoo_source(problem)
    return pymoo_front(problem, source) if source else statements.ask(problem, "pareto_front")


@contextmanager
def _uncached(problem: Any) -> Iterator[None]:
    """pymoo gives the front that was asked for first, whatever the arguments are now."""
    inner, attributes = vars(problem).get("problem"), vars(problem)
    before = attributes.get("cache")
    others = before.items() if isinstance(before, dict) else ()
    attributes["cache"] = {key: value for key, value in others if key != "pareto_front"}
    try:
        with _uncached(inner) if isinstance(inner, Problem) else nullcontext():
            yield
    finally:
        attributes["cache"] = before
        if before is None:
            del attributes["cache"]
