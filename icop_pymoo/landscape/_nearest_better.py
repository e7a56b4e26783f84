"""Kernels for nearest-better clustering: the exact one, and a smooth one with its gradient."""

import math

import numpy as np

from .._numba.compiling import inline, kernel
from .._numba.lanes import WIDTH, full, load, minimum, store, where
from ..spaces._vectors import EUCLIDEAN, empty_block, gather, squared_distances

_LOCAL = 8  # the neighbours whose values set the scale on which a point is compared


@kernel
def nearest_better(X: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each point's distances to the nearest other and the nearest better, and that one's row.

    Where none is better, the distance is infinite and the row is -1. Of equally near points the
    first counts.
    """
    n, n_var = X.shape
    block, own, found = empty_block(n_var), np.empty((2, WIDTH)), np.empty((3, WIDTH))
    to_nearest, to_better, better = np.empty(n), np.empty(n), np.empty(n, np.int64)
    for start in range(0, n, WIDTH):
        gather(X, start, block)
        for lane in range(WIDTH):
            own[0, lane], own[1, lane] = f[min(start + lane, n - 1)], start + lane
        values, rows = load(own, 0), load(own, WIDTH)
        nearest, nearest_of_better, row = full(math.inf), full(math.inf), full(-1.0)
        for j in range(n):
            square = squared_distances(block, X, j, EUCLIDEAN)
            if start <= j < start + WIDTH:  # A point is not its own neighbour.
                square = where((rows - j) * (rows - j) < 0.5, math.inf, square)  # if rows == j
            nearest = minimum(nearest, square)
            square = where(full(f[j]) < values, square, math.inf)
            row = where(square < nearest_of_better, float(j), row)
            nearest_of_better = minimum(nearest_of_better, square)
        store(found, 0, nearest)
        store(found, WIDTH, nearest_of_better)
        store(found, 2 * WIDTH, row)
        for lane in range(min(WIDTH, n - start)):
            to_nearest[start + lane] = math.sqrt(found[0, lane])
            to_better[start + lane] = math.sqrt(found[1, lane])
            better[start + lane] = int(found[2, lane])
    return to_nearest, to_better, better


@inline
def _local_spread(z: np.ndarray, i: int, neighbours: np.ndarray) -> float:
    total = 1e-20  # so that the spread is never 0, even where z is flat
    for rank in range(_LOCAL):
        total += (z[i] - z[neighbours[i, rank]]) ** 2 / _LOCAL
    return math.sqrt(total)


@inline
def _smooth_step(t: float) -> float:
    """0 up to t = -1 and 1 from t = 1, joined by the cubic whose slope is 0.75 (1 - t**2)."""
    t = min(max(t, -1.0), 1.0)
    return 0.5 + 0.75 * t - 0.25 * t**3


@kernel
def soft_nearest_better(
    z: np.ndarray, neighbours: np.ndarray, softness: float
) -> tuple[np.ndarray, np.ndarray]:
    """The chance that each of a point's neighbours, listed from the nearest, is its nearest better.

    Neighbour j is better than i with the chance b = step((z_i - z_j) / (softness * s_i)), where s_i
    is the local spread of z. It is the nearest better if it is, and none before it is. Most chances
    are 0, so only the others are given, after their flat indices in `neighbours`.
    """
    per_point, count = neighbours.shape[1], 0
    entries, chances = np.empty(neighbours.size, np.int64), np.empty(neighbours.size)
    for i in range(len(z)):
        width, none_yet = softness * _local_spread(z, i, neighbours), 1.0
        for rank in range(per_point):
            b = _smooth_step((z[i] - z[neighbours[i, rank]]) / width)
            if b > 0.0:
                entries[count], chances[count] = i * per_point + rank, none_yet * b
                count, none_yet = count + 1, none_yet * (1.0 - b)
            if none_yet == 0.0:
                break
    return entries[:count], chances[:count]


@kernel
def soft_nearest_better_gradient(
    z: np.ndarray,
    neighbours: np.ndarray,
    softness: float,
    entries: np.ndarray,
    chances: np.ndarray,
    by_chances: np.ndarray,
) -> np.ndarray:
    """The gradient in z of a function of those chances, from its gradient in them."""
    by_z, per_point, at = np.zeros(len(z)), neighbours.shape[1], len(entries) - 1
    for i in range(len(z) - 1, -1, -1):
        spread = _local_spread(z, i, neighbours)
        width = softness * spread
        later = by_spread = 0.0  # `later` is the mean of by_chances, given that none is better yet.
        while at >= 0 and entries[at] >= i * per_point:
            j = neighbours[i, entries[at] - i * per_point]
            t = (z[i] - z[j]) / width
            b, slope = _smooth_step(t), 0.75 * max(1.0 - t * t, 0.0)
            by_t = chances[at] / b * (by_chances[at] - later) * slope
            by_z[i] += by_t / width
            by_z[j] -= by_t / width
            by_spread -= by_t * t / spread
            later += b * (by_chances[at] - later)
            at -= 1
        for rank in range(_LOCAL):
            j = neighbours[i, rank]
            pull = by_spread * (z[i] - z[j]) / (_LOCAL * spread)
            by_z[i] += pull
            by_z[j] -= pull
    return by_z
