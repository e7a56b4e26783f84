"""ICOPs over real vectors: a seed's genes are its position, scaled to the unit cube."""

from typing import Any

import numpy as np

from ...landscape.base import Landscape
from ...problems.icop.real import ICOP
from ...spaces.box import Box
from ...spaces.points import Points
from .base import Seeds
from .smooth import SmoothEncoding


class BoxEncoding(SmoothEncoding):
    """Genes for an `ICOP`."""

    space = Box
    exponent = 1.0
    variance = 1 / 12
    face_margin = 0.05  # An algorithm that clips would find a seed on a face for free.

    def _problem(self, seeds: Seeds) -> ICOP:
        xl, xu = self.xl, self.xu
        positions = moved_apart((xl + seeds.positions * (xu - xl)).clip(xl, xu), xl, xu)
        return ICOP(positions, seeds.values, power=self.power, xl=xl, xu=xu, **self._options(seeds))

    def _options(self, seeds: Seeds) -> dict[str, Any]:
        """Further arguments of the `ICOP`."""
        return {}

    def _landscape(self, seeds: Seeds, points: Points) -> Landscape:
        scaled = points.X if self.scale.min() == 1 else points.X * self.scale
        return Landscape(points, self.values(scaled, seeds), seeds.positions[:1])


def moved_apart(positions: np.ndarray, xl: np.ndarray, xu: np.ndarray) -> np.ndarray:
    """Move seeds that coincide apart, by about a billionth of the box."""
    seen: set[bytes] = set()
    rng = np.random.default_rng(0)
    for position in positions:
        reach = 1e-9
        while (key := (position + 0).tobytes()) in seen:
            if reach > 1e6:
                raise ValueError("the box holds too few distinct floats for the seeds; widen it")
            position[:] = (position + reach * (xu - xl) * rng.uniform(-1, 1, len(xl))).clip(xl, xu)
            reach *= 2
        seen.add(key)
    return positions
