"""What the library needs to know about a kind of variable."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from pymoo.core.problem import Problem

from .points import Points

_OVERSHOOT = 1e-12  # relative: scaling a point from the unit cube can pass a bound by rounding


class Space(ABC):
    """The points that a problem allows. Constraints are not part of it.

    Its bounds `lower` and `upper` are infinite where the problem has none.
    """

    name: ClassVar[str]  # as users type it, and as tables show it
    noun: ClassVar[str]  # its points, for messages
    optimiser: ClassVar[str]  # an algorithm that suits it, for messages
    several_optimiser: ClassVar[str]  # one that does with several objectives
    # The problems of pymoo that have it and do not say so. They go by name: importing them is slow.
    pymoo_problems: ClassVar[frozenset[str]] = frozenset()
    family: ClassVar[str]  # the space of the ICOPs that extend a suite of such problems
    size_label: ClassVar[str] = "d"  # stands before n_var in a problem's name
    dtype: ClassVar[type] = float
    points: ClassVar[type[Points]]  # a sample of it
    discrete: ClassVar[bool] = False  # An algorithm made for real vectors does not suit it.
    # All its points are alike, with no centre and no corners. Distances then crowd around their
    # mean, so DM has little range, and values come in steps, so targets are evenly spaced.
    homogeneous: ClassVar[bool] = False
    caveat: ClassVar[str] = ""  # what a reader of its measures should know

    def __init__(self, n_var: int, lower: Any = None, upper: Any = None) -> None:
        self.n_var = n_var
        self.lower, self.upper = as_bound(lower, -math.inf), as_bound(upper, math.inf)

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """This kind of space, with the problem's size and bounds as they are now."""
        return cls(problem.n_var, problem.xl, problem.xu)

    @classmethod
    @abstractmethod
    def recognises(cls, problem: Problem) -> bool:
        """Whether a problem that declares no space has this one."""

    @classmethod
    def may_be(cls, problem: Problem, found: "Space") -> bool:
        """Whether an algorithm for this space may run on a problem whose space is `found`."""
        return isinstance(found, cls)

    @classmethod
    def is_pymoos(cls, problem: Problem) -> bool:
        """Whether the problem is of one of the `pymoo_problems`."""
        names = (f"{base.__module__}.{base.__name__}" for base in type(problem).__mro__)
        return not cls.pymoo_problems.isdisjoint(names)

    @property
    def is_bounded(self) -> bool:
        """Whether every variable has finite bounds, the lower not above the upper."""
        width = self.upper - self.lower
        return bool(np.all(np.isfinite(width) & (width >= 0)))

    @property
    def has_volume(self) -> bool:
        """Whether every variable has finite bounds, the lower below the upper."""
        return self.is_bounded and bool(np.all(self.lower < self.upper))

    # What belongs

    def holds(self, X: np.ndarray) -> np.ndarray:
        """Whether each row of numbers is a point of the space."""
        return (np.isfinite(X) & (self.lower <= X) & (self.upper >= X)).all(axis=-1)

    def contains(self, x: Any) -> bool:
        """Whether one point belongs. One that is not made of numbers cannot be judged, and does."""
        if not isinstance(x, np.ndarray):
            return True
        if x.dtype == object and all(isinstance(entry, Real | np.bool_) for entry in x.flat):
            x = x.astype(float)
        return x.dtype.kind not in "biuf" or bool(self.holds(x).all())

    def contains_each(self, X: np.ndarray) -> np.ndarray:
        if X.ndim == 2 and X.dtype.kind in "biuf":
            return self.holds(X)
        return np.array([self.contains(x) for x in X], dtype=bool)

    def checked(self, name: str, table: np.ndarray) -> np.ndarray:
        """A user's table of points in the space's type. Bounds are the caller's to check."""
        return self.typed(table)

    def unsuitable(self, X: np.ndarray) -> str | None:
        """What is wrong with an algorithm that asks for these points, if anything."""
        return None

    def snapped(self, X: np.ndarray) -> np.ndarray:
        """X, with what rounding has carried just past a bound put back on it."""
        if X.dtype != float or not ((self.lower > X) | (self.upper < X)).any():
            return X
        inside = X.clip(self.lower, self.upper)
        with np.errstate(invalid="ignore", over="ignore"):
            rounding = _OVERSHOOT * np.minimum(abs(inside), self.upper - self.lower)
            return np.where(abs(X - inside) <= rounding, inside, X)

    def typed(self, X: np.ndarray) -> np.ndarray:
        """Points of the space, in the type that its problems expect."""
        return X.astype(self.dtype, order="C")

    @abstractmethod
    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """A few independent uniform points, as a problem takes them."""

    # Measuring

    def check_measurable(self, name: str) -> None:  # noqa: B027 (most spaces are)
        """Refuse the problem of this name if its space has no uniform sample or no distance."""

    def place(self, sample: Points) -> tuple[np.ndarray, Points]:
        """A drawn sample as the problem takes it, and those same points on the unit scale."""
        return sample.X.copy(), sample

    def to_unit(self, X: np.ndarray) -> np.ndarray:
        """Points on the scale of `points`."""
        return self.typed(X)

    def neighbour(self, x: np.ndarray) -> np.ndarray | None:
        """A point at the least distance from x, if there is a least one."""
        return None

    def other_forms(self, x: np.ndarray) -> np.ndarray:
        """The points that many problems take for the same solution as x, one per row."""
        return np.empty((0, self.n_var))

    def roughly_holds(self, X: np.ndarray) -> bool:
        """Whether all rows belong, but for the rounding of published optima."""
        return bool(self.holds(X).all())


def as_bound(bound: Any, missing: float) -> np.ndarray:
    """One of pymoo's bounds as an array, with `missing` where there is none."""
    if bound is None or isinstance(bound, Mapping):
        return np.array(missing)
    values = np.array(bound, dtype=float)
    return np.where(np.isnan(values), missing, values)


def declared_name(problem: Problem) -> str | None:
    """The text that a problem has as `space`: the instance's, the keyword, or the class's."""
    keywords = getattr(problem, "data", None)  # where pymoo keeps those that it does not know
    as_keyword = keywords.get("space") if isinstance(keywords, dict) else None
    in_order = vars(problem).get("space"), as_keyword, getattr(problem, "space", None)
    return next((declared for declared in in_order if isinstance(declared, str)), None)


def vtype_kind(problem: Problem) -> str:
    """numpy's letter for the `vtype`, which may be a class, a dtype or a name. "O" if none."""
    try:
        return "O" if problem.vtype is None else np.dtype(problem.vtype).kind
    except (TypeError, ValueError):
        return "O"
