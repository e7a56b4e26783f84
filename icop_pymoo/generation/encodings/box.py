"""ICOPs over real vectors: a seed's genes are its position, scaled to the unit cube."""

from typing import Any

import numpy as np

from ...landscape.base import Landscape
from ...problems.icop.real import ICOP
from ...spaces.box import Box
from ...spaces.points import Points
from .base import Seeds
from .smooth import SmoothEncoding

_FIRST_REACH, _LAST_REACH = 1e-9, 1e6  # of the random step that parts two seeds, in boxes


class BoxEncoding(SmoothEncoding):
    """Genes for an `ICOP`."""

    space = Box
    exponent = 1.0
    variance = 1 / 12
    face_margin = 0.05  # An algorithm that clips would find a seed on a face for free.

    def _problem(self, seeds: Seeds, **shaped: Any) -> ICOP:
        positions = self._in_box(seeds.positions)
        return ICOP(positions, seeds.values, power=self.power, xl=self.xl, xu=self.xu, **shaped)

    def _landscape(self, seeds: Seeds, points: Points) -> Landscape:
        scaled = points.X if self.scale.min() == 1 else points.X * self.scale
        return Landscape(points, self.values(scaled, seeds), seeds.positions[:1])

    def _in_box(self, unit: np.ndarray) -> np.ndarray:
        """Seeds of the unit cube in the ICOP's box. Any that coincide are moved slightly apart."""
        xl, xu, width = self.xl, self.xu, self.xu - self.xl
        positions, rng = (xl + unit * width).clip(xl, xu), np.random.default_rng(0)
        seen: set[bytes] = set()
        for position in positions:
            reach = _FIRST_REACH
            while (key := (position + 0).tobytes()) in seen:
                if reach > _LAST_REACH:
                    raise ValueError("the box has too few distinct floats for the seeds; widen it")
                position[:] = (position + reach * width * rng.uniform(-1, 1, len(xl))).clip(xl, xu)
                reach *= 2
            seen.add(key)
        return positions
