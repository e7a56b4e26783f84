"""The information landscape."""

import numpy as np
from numpy.typing import ArrayLike

from .._correlation import disagreement, soft_concordance
from ..base import BaseMeasure, Landscape, Smooth, StandIn, landscape_of

_PARTNERS = 6  # The stand-in counts only this many pairs per point, so that it is O(m).


def information_landscape(
    X: ArrayLike, f: ArrayLike, optima: ArrayLike, *, space: str | None = None
) -> float:
    """The information landscape (IL): how often f and a sphere rank two points differently.

    A pair scores 1, 0.5 or 0 by which point is better. IL is the mean absolute difference between
    the scores under f and under the distance to the nearest optimum (after Borenstein and Poli).
    0 is easy, 1 deceptive and 0.5 flat. The time is O(m log m) for m points. The arguments are
    those of `fitness_distance_correlation`.

    Examples:
        >>> information_landscape([[0], [1], [2]], [9, 7, 5], optima=[[0]])
        1.0
    """
    return IL().of(landscape_of(X, f, space, least=2, optima=np.asarray(optima)))


class _SmoothIL(StandIn):
    """(1 - tau) / 2, with a smooth sign in Kendall's tau."""

    def __init__(self, X: np.ndarray) -> None:
        super().__init__(X)
        # Neighbours in a Sobol sequence lie in a fixed pattern, so the pairs are shuffled.
        self._shuffle = np.random.default_rng(0).permutation(len(X))
        self._unshuffle = np.argsort(self._shuffle)

    def __call__(self, z: np.ndarray, r: np.ndarray, softness: float) -> Smooth:
        width = 1.5 * softness
        a, b = z[self._shuffle] / width, r[self._shuffle] / width
        tau, by_a, by_b = soft_concordance(a, b, _PARTNERS)
        factor = -0.5 / width
        return Smooth((1 - tau) / 2, factor * by_a[self._unshuffle], factor * by_b[self._unshuffle])


class IL(BaseMeasure):
    """`information_landscape`, as a measure."""

    name = "il"
    bounds = (0.0, 1.0)
    needs_optimum = True
    stand_in = _SmoothIL
    position = 2

    def of(self, landscape: Landscape) -> float:
        f, distance, m = landscape.f, landscape.distance, len(landscape.f)
        total = disagreement(f.copy(), distance.copy(), f.argsort(), distance.argsort())
        return total / (m * (m - 1))


MEASURES = [IL()]
