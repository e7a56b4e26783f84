"""ICOPs over bit strings: a bit is set where its gene is above one half."""

import numpy as np

from ...landscape.base import Landscape
from ...problems.bits import _bits
from ...problems.icop.binary import BinaryICOP
from ...spaces.bits import Bits, BitStrings
from ...spaces.points import Points
from .base import Seeds
from .smooth import SmoothEncoding


class BitEncoding(SmoothEncoding):
    """Genes for a `BinaryICOP`."""

    space = Bits
    exponent = 2.0  # Between bit strings, Hamming distance is the square of the Euclidean one.
    variance = 1 / 4
    corners_only = True

    @classmethod
    def seeds_for(cls, n_var: int) -> int:
        n_strings = 2 ** min(n_var, 8)  # From 8 bits on, a quarter of them is above the default.
        return min(cls.default_seeds, max(2, n_strings // 4))

    def _check(self) -> None:
        if self.n_seeds > 2**self.n_var:
            raise ValueError(f"{self.n_var} bits have too few distinct strings; lower n_seeds")

    def _problem(self, seeds: Seeds) -> BinaryICOP:
        return BinaryICOP(_distinct(seeds.positions > 0.5), seeds.values, power=self.power)

    def _landscape(self, seeds: Seeds, points: Points) -> Landscape:
        assert isinstance(points, BitStrings)
        strings = _distinct(seeds.positions > 0.5)
        objective = _bits.objective(_bits.INTERPOLATED, seeds.values, strings, power=self.power)
        return Landscape(points, _bits.evaluate(objective, points.packed), strings[:1])


def _distinct(positions: np.ndarray) -> np.ndarray:
    """Move each repeated seed to a free string nearby."""
    seen: set[bytes] = set()
    for position in positions:
        step = 0
        while (key := position.tobytes()) in seen:
            step += 1  # A Gray code, which visits every string.
            lowest_set_bit = (step & -step).bit_length() - 1
            position[lowest_set_bit] ^= True
        seen.add(key)
    return positions
