"""Fitness-distance correlation."""

import numpy as np
from numpy.typing import ArrayLike

from .._correlation import pearson
from ..base import BaseMeasure, Landscape, Smooth, StandIn, landscape_of


def fitness_distance_correlation(
    X: ArrayLike, f: ArrayLike, optima: ArrayLike, *, space: str | None = None
) -> float:
    """Pearson's correlation of f with the distance to the nearest optimum (Jones and Forrest).

    +1 is easy and -1 deceptive. It is NaN for a flat sample. O(m) for m points.

    Args:
        X: The points, one per row, used as given.
        f: Their values, to be minimised.
        optima: The global optima, one per row.
        space: "real", "binary" or "permutation", which sets the distance. By default booleans are
            binary, and all else is real.

    Examples:
        >>> round(fitness_distance_correlation([[0], [1], [2]], [5, 7, 9], optima=[[0]]), 9)
        1.0
    """
    return FDC().of(landscape_of(X, f, space, least=2, optima=np.asarray(optima)))


class _SmoothFDC(StandIn):
    """FDC is smooth as it is."""

    def __call__(self, z: np.ndarray, r: np.ndarray, softness: float) -> Smooth:
        return Smooth(float(z @ r) / len(z), by_z=r / len(z), by_r=z / len(z))


class FDC(BaseMeasure):
    """`fitness_distance_correlation`, as a measure."""

    name = "fdc"
    bounds = (-1.0, 1.0)
    tolerance = 0.03
    needs_optimum = True
    stand_in = _SmoothFDC
    position = 1

    def of(self, landscape: Landscape) -> float:
        return pearson(landscape.f.copy(), landscape.distance.copy())


MEASURES = [FDC()]
