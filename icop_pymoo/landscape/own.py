"""Measures of a user's own."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from .._util import checks
from .base import BaseMeasure, Landscape
from .registry import BUILT_IN


@dataclass(frozen=True)
class Measure(BaseMeasure):
    """A landscape measure of your own, for `measure` or as a key of `targets`.

    Args:
        name: The measure's name in results.
        function: `function(X, f)` returns a number. X is a sample: points of the unit cube,
            booleans or permutations. f holds its values. Both are read-only.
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
        if self.name.lower() in BUILT_IN:
            raise ValueError(f"{self.name!r} is a built-in measure; choose another name")
        bounds = checks.finite_array("bounds", self.bounds, 1)
        if len(bounds) != 2 or bounds[0] >= bounds[1]:
            raise ValueError(
                f"bounds must be (low, high) with low < high, not {checks.brief(self.bounds)}"
            )
        object.__setattr__(self, "bounds", tuple(bounds.tolist()))

    def of(self, landscape: Landscape) -> float:
        X, f = checks.read_only(landscape.points.X), checks.read_only(landscape.f)
        try:
            value = float(self.function(X, f))
        except Exception as error:
            raise ValueError(
                f"the measure {self.name!r} failed with {error!r}; it must be a function of "
                "(X, f) that returns one number"
            ) from error
        low, high = self.bounds
        rounding = 1e-9 * (high - low)
        if not low - rounding <= value <= high + rounding:
            raise ValueError(
                f"the measure {self.name!r} returned {'NaN' if math.isnan(value) else value}; it "
                f"must return a number within its bounds {self.bounds}"
            )
        return value
