"""What a measure is, and what it is taken on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..spaces.base import Space
from ..spaces.points import Points


@dataclass
class Landscape:
    """A sample with its values, and the optima (None if unknown) on the sample's scale."""

    points: Points
    f: np.ndarray
    optima: np.ndarray | None

    @cached_property
    def distance(self) -> np.ndarray:
        """From each point to the nearest optimum, which must be known."""
        assert self.optima is not None
        return self.points.distance_to(self.optima)

    def take(self, rows: Any) -> "Landscape":
        """A part of the sample."""
        return Landscape(self.points.take(rows), self.f[rows], self.optima)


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

    @property
    def tolerance(self) -> float:
        """How near a target counts as reached, by default."""
        low, high = self.bounds
        return 0.02 * (high - low)

    @abstractmethod
    def of(self, landscape: Landscape) -> float:
        """The measure's value."""

    def check_target(self, space: type[Space]) -> None:  # noqa: B027 (most suit any space)
        """Refuse to be a target on a space that the measure does not suit."""
