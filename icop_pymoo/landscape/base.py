"""What a measure is, and what it is taken on."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._util import checks
from ..problems.icop.pareto.pieces import Pieces
from ..spaces.base import Space
from ..spaces.bits import Bits
from ..spaces.box import Box
from ..spaces.points import Points, parts
from ..spaces.registry import space_named


@dataclass
class Landscape:
    """A sample with its values, and the optima (None if unknown) on the sample's scale."""

    points: Points
    f: np.ndarray
    optima: np.ndarray | Pieces | None
    kept: dict[str, Any] = field(default_factory=dict, repr=False)  # work that measures share

    @cached_property
    def distance(self) -> np.ndarray:
        """From each point to the nearest optimum, which must be known."""
        assert self.optima is not None
        if isinstance(self.optima, Pieces):
            return self.optima.distance(self.points.X)
        return self.points.distance_to(self.optima)

    @cached_property
    def parts(self) -> list["Landscape"]:
        """The equal parts of the sample."""
        slices = parts(len(self.f))
        return [Landscape(self.points.take(rows), self.f[rows], self.optima) for rows in slices]


def landscape_of(
    X: ArrayLike, f: ArrayLike, space: str | None, least: int, optima: ArrayLike | None = None
) -> Landscape:
    """A user's arrays, unscaled. Without a `space`, booleans are bits and all else is real."""
    table, column = checks.finite_array("X", X, 2), np.asarray(f)
    values = checks.finite_array("f", column[:, 0] if column.shape[1:] == (1,) else column, 1)
    if len(values) != len(table):
        raise ValueError(
            f"X has {len(table)} rows but f has {len(values)} values; give one per row"
        )
    if len(table) < least:
        raise ValueError(f"this measure needs at least {least} points, not {len(table)}")
    by_dtype = Bits if np.asarray(X).dtype == bool else Box
    found = (by_dtype if space is None else space_named(space))(table.shape[1], 0, 1)
    where = None if optima is None else checked_optima(optima, found)
    found.check_measurable("X")  # Any finite bounds pass: the points are not scaled by them.
    return Landscape(found.points(found.checked("X", table)), values, where)


def checked_optima(optima: ArrayLike, space: Space) -> np.ndarray:
    """Optima as a table, with one row for each."""
    table = checks.finite_array("optima", np.atleast_2d(np.asarray(optima)), 2)
    if table.shape[1] != space.n_var:
        raise ValueError(
            f"optima needs one row of {space.n_var} variables each, not shape {table.shape}"
        )
    return space.checked("optima", table)


class Smooth(NamedTuple):
    """A stand-in's value, and its gradients in z and in r."""

    value: float
    by_z: np.ndarray
    by_r: np.ndarray


class StandIn(ABC):
    """A smooth version of a measure on the sample X. It guides polishing, and gives no results."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X

    @abstractmethod
    def __call__(self, z: np.ndarray, r: np.ndarray, softness: float) -> Smooth:
        """z holds the standardised values, and r the standardised distances to the optimum.

        The search lowers `softness` in stages.
        """


class BaseMeasure(ABC):
    """A number that describes a landscape.

    Attributes:
        name: What results call it.
        bounds: The least and greatest value that it can take.
        needs_optimum: Whether it is NaN where the optimum is unknown or wrong.
        stand_in: Its smooth version. Without one, DE alone searches for it as a target.
        position: Tables list the built-in measures by this, and then by name.
    """

    name: str
    bounds: tuple[float, float]
    needs_optimum: ClassVar[bool] = False
    stand_in: ClassVar[type[StandIn] | None] = None
    position: ClassVar[int] = 100

    @cached_property
    def tolerance(self) -> float:
        """How near a target counts as reached, by default: 2% of the measure's range."""
        low, high = self.bounds
        return 0.02 * (high - low)

    @abstractmethod
    def of(self, landscape: Landscape) -> float:
        """The measure's value."""

    def stderr(self, landscape: Landscape) -> float:
        """Its standard error, from its spread over equal parts of the sample."""
        values = [self.of(part) for part in landscape.parts]
        return float(np.std(values, ddof=1) / math.sqrt(len(values)))

    @property
    def has_gradient(self) -> bool:
        """Whether `smooth_on` gives a stand-in."""
        return self.stand_in is not None

    def smooth_on(self, points: Points) -> StandIn:
        """Its stand-in on a sample."""
        assert self.stand_in is not None
        return self.stand_in(points.X.astype(float))

    def check_target(self, space: type[Space]) -> None:  # noqa: B027 (most suit any space)
        """Refuse to be a target on a space that the measure does not suit."""
