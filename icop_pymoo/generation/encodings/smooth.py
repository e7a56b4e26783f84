"""Encodings whose landscape is, or extends to, a smooth function of the genes."""

import math
from functools import cached_property
from typing import ClassVar

import numpy as np

from ...problems.icop import _idw
from ...spaces._vectors import EUCLIDEAN
from .._gradient import idw_gradient
from .base import Encoding, Seeds


class SmoothEncoding(Encoding):
    """The space lies in the unit cube, and its distance is a power of the Euclidean one.

    Polishing treats the seeds as free points of that cube. f sees the proportions of the ICOP's
    box, so points and seeds are multiplied by `scale` for it. The measures do not.
    """

    exponent: ClassVar[float]  # of the Euclidean distance
    variance: ClassVar[float]  # of one variable of a uniform point
    corners_only: ClassVar[bool] = False  # Its points are the cube's corners.

    @cached_property
    def scale(self) -> np.ndarray:
        """The sides of the box, as shares of the longest."""
        width = self.xu - self.xl
        return width / width.max()

    @property
    def euclidean_power(self) -> float:
        """The power of equation (1), when it is written with Euclidean distance."""
        return self.power * self.exponent

    @property
    def typical_distance(self) -> float:
        """The root mean square of the Euclidean distance between two scaled points."""
        return math.sqrt((self.scale**2).sum() / (0.5 / self.variance))

    def from_optimum(self, X: np.ndarray, optimum: np.ndarray) -> np.ndarray:
        """Each point minus the nearest optimum, where the first seed is at `optimum`."""
        return X - optimum

    def shaped_squares(self, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The squared distances D that f uses for these Euclidean squares, and D over its slope.

        Under a shape, D depends on the direction, so this is its mean over all directions.
        """
        return squares, squares

    def values(self, scaled: np.ndarray, seeds: Seeds) -> np.ndarray:
        """Equation (1) at scaled points."""
        f, S = np.empty(len(scaled)), seeds.positions * self.scale
        _idw.evaluate(scaled, S, seeds.values, self.euclidean_power, EUCLIDEAN, f)
        return f

    def gradient(self, scaled: np.ndarray, seeds: Seeds, f: np.ndarray, by_f: np.ndarray) -> Seeds:
        """The gradient of a loss in the seeds, from that in the values f at scaled points."""
        S = seeds.positions * self.scale
        partial_sums = idw_gradient(scaled, S, seeds.values, self.euclidean_power, f, by_f)
        by_S, by_values = (part.sum(axis=1) for part in partial_sums)
        return Seeds(by_S.reshape(S.shape) * self.scale, by_values)
