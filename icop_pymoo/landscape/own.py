"""Measures as objects: the three that are built in, and users' own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import _checks
from ..spaces.points import Points
from . import formulas


@dataclass
class Landscape:
    """A sample with its values, and the optima (None if unknown) on the sample's scale."""

    points: Points
    f: np.ndarray
    optima: np.ndarray | None
    on_grid: bool = False  # Equal distances must then tie, though scaling has rounded them apart.

    @cached_property
    def distance(self) -> np.ndarray | None:
        """From each point to the nearest optimum."""
        if self.optima is None:
            return None
        distance = self.points.distance_to(self.optima)
        return distance.round(11) if self.on_grid else distance


@dataclass(frozen=True)
class Measure:
    """A landscape measure of your own, for `measure` or as a key of `targets`.

    Args:
        name: What results call it.
        function: `function(X, f)` returns a number. X is a sample, scaled to the unit cube or
            made of booleans, and f holds its values. Both are read-only.
        bounds: The least and greatest value that it can take.

    Examples:
        >>> slope = Measure("slope", lambda X, f: np.corrcoef(X[:, 0], f)[0, 1], (-1, 1))
    """

    name: str
    function: Callable[..., float]
    bounds: tuple[float, float]

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name or not callable(self.function):
            raise TypeError("Measure takes a name, a function of (X, f), and bounds (low, high)")
        if type(self) is Measure and self.name.lower() in BUILT_IN:
            raise ValueError(f"{self.name!r} is a built-in measure; choose another name")
        bounds = _checks.finite_array("bounds", self.bounds, 1)
        if len(bounds) != 2 or bounds[0] >= bounds[1]:
            raise ValueError(f"bounds must be (low, high) with low < high, not {self.bounds!r}")
        object.__setattr__(self, "bounds", tuple(bounds.tolist()))

    @property
    def tolerance(self) -> float:
        """How near a target counts as reached, by default."""
        return 0.02 * (self.bounds[1] - self.bounds[0])

    def of(self, landscape: Landscape) -> float:
        """The measure's value."""
        X, f = _checks.read_only(landscape.points.X), _checks.read_only(landscape.f)
        try:
            value = float(self.function(X, f))
        except Exception as error:
            raise ValueError(
                f"the measure {self.name!r} failed with {error!r}; it must be a function of "
                "(X, f) that returns one number"
            ) from error
        low, high = self.bounds
        if not low - 1e-9 * (high - low) <= value <= high + 1e-9 * (high - low):
            raise ValueError(
                f"the measure {self.name!r} returned {'NaN' if math.isnan(value) else value}; it "
                f"must return a number within its bounds {self.bounds}"
            )
        return value


class _BuiltIn(Measure):
    @property
    def tolerance(self) -> float:
        return 0.03 if self.name == "fdc" else 0.02

    def of(self, landscape: Landscape) -> float:
        return self.function(landscape)


def _fdc(s: Landscape) -> float:
    return math.nan if s.distance is None else formulas.correlation(s.f, s.distance)


def _il(s: Landscape) -> float:
    return math.nan if s.distance is None else formulas.rank_disagreement(s.f, s.distance)


def _dm(s: Landscape) -> float:
    return formulas.dispersion_drop(s.points, s.f)


BUILT_IN: dict[str, Measure] = {
    "fdc": _BuiltIn("fdc", _fdc, (-1.0, 1.0)),
    "il": _BuiltIn("il", _il, (0.0, 1.0)),
    # No landscape comes near these bounds: in the unit cube DM stays within about -0.3 and 0.37.
    "dm": _BuiltIn("dm", _dm, (-0.5, 0.5)),
}


def as_measure(key: Any) -> Measure:
    """The measure that a name or object stands for."""
    if callable(key):
        raise TypeError("wrap a function of your own as Measure(name, function, bounds)")
    return key if isinstance(key, Measure) else BUILT_IN[_checks.choice("measure", key, BUILT_IN)]
