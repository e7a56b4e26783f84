"""The dispersion metric.

The best tenth, with no scaling by the dimension, reproduces the extremes of Table 1 in the ICOP
paper. A best 1% or 5%, or scaling by the root of the dimension, does not.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.blas import dsymv
from scipy.spatial.distance import cdist

from ...spaces.base import Space
from ..base import BaseMeasure, Landscape, Smooth, StandIn, landscape_of

_BLOCK = 256  # The stand-in counts only the pairs within blocks of this size, so that it is O(m).
_MAX_EXPONENT = 300  # The product of two such exponentials is still a finite float.


def dispersion_metric(X: ArrayLike, f: ArrayLike, *, space: str | None = None) -> float:
    """The mean distance between all points, minus that between the best tenth of them.

    It is high for a single funnel, and negative where good points lie far apart. That is the
    ICOP paper's sign, the opposite of Lunacek and Whitley's. The best tenth is `m // 10` points,
    with ties broken by their order. O(m**2) time and O(m) memory. The arguments are as for
    `fitness_distance_correlation`.

    Examples:
        >>> dispersion_metric([[i] for i in range(20)], range(20))
        6.0
    """
    return DM().of(landscape_of(X, f, space, least=20))


class _SmoothDM(StandIn):
    """The best tenth becomes a logistic weight w on each point, a tenth in all.

    Their dispersion is then sum(w_i w_j d_ij) / sum(w_i w_j), over all i != j.
    """

    def __init__(self, X: np.ndarray) -> None:
        super().__init__(X)
        size = min(_BLOCK, len(X))
        blocks = X[: len(X) // size * size].reshape(-1, size, X.shape[1])
        self._distances = np.array([cdist(block, block) for block in blocks])
        self._among_all = float(self._distances.mean()) * size / (size - 1)

    def __call__(self, z: np.ndarray, r: np.ndarray, softness: float) -> Smooth:
        n_blocks, size, _ = self._distances.shape
        used = z[: n_blocks * size] / softness
        w = _weights_of_best_tenth(used).reshape(n_blocks, size)
        # The blocks are symmetric, so dsymv reads only half of each.
        blocks = zip(self._distances, w, strict=True)
        weighted_distance = np.array([dsymv(1.0, block.T, each) for block, each in blocks])
        w_of_others = w.sum(axis=1, keepdims=True) - w
        w_of_pairs = (w * w_of_others).sum()
        among_best = (w * weighted_distance).sum() / w_of_pairs
        by_w = (2 * (weighted_distance - among_best * w_of_others) / w_of_pairs).ravel()
        # Raising one value lowers its weight, and through the threshold raises all the others.
        slope = (w * (1 - w)).ravel()
        by_z = np.zeros(len(z))
        by_z[: len(used)] = slope * (by_w - slope @ by_w / (slope.sum() + 1e-300)) / softness
        return Smooth(self._among_all - among_best, by_z, by_r=np.zeros(len(z)))


def _weights_of_best_tenth(z: np.ndarray) -> np.ndarray:
    """expit(t - z), with t such that the mean is 0.1: Newton's method, kept within a bracket."""
    z = z - np.partition(z, len(z) // 10)[len(z) // 10]
    odds = np.exp(z.clip(-_MAX_EXPONENT, _MAX_EXPONENT))
    t, low, high = 0.0, z.min() - 3.0, z.max()  # At `low` every weight is below expit(-3) = 0.05.
    for _ in range(100):
        weights = 1 / (1 + odds * math.exp(-min(max(t, -_MAX_EXPONENT), _MAX_EXPONENT)))
        total = weights.sum()
        if abs(excess := total - 0.1 * len(z)) < 1e-9:
            break
        low, high = (low, t) if excess > 0 else (t, high)
        t -= excess / (total - weights @ weights + 1e-300)
        if not low < t < high:
            t = (low + high) / 2
    return weights


class DM(BaseMeasure):
    """`dispersion_metric`, as a measure."""

    name = "dm"
    bounds = (-0.5, 0.5)  # In the unit cube it stays within about -0.3 and 0.37.
    stand_in = _SmoothDM
    position = 3

    def of(self, landscape: Landscape) -> float:
        points, f, count = landscape.points, landscape.f, len(landscape.f) // 10
        edge = np.partition(f, count - 1)[count - 1]
        best = np.concatenate([np.flatnonzero(f < edge), np.flatnonzero(f == edge)])[:count]
        return points.dispersion - points.take(best).dispersion

    def check_target(self, space: type[Space]) -> None:
        if space.homogeneous:
            raise ValueError(f"DM has too little range on {space.noun}; target fdc or il there")


MEASURES = [DM()]
