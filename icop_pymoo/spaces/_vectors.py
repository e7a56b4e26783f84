"""Distances between real vectors, from sixteen points at a time."""

import math

import numpy as np

from .._numba.compiling import inline, kernel
from .._numba.lanes import WIDTH, Lanes, fabs, fma, full, load, maximum, sqrt, store, where

METRICS = ("euclidean", "manhattan", "chebyshev")
EUCLIDEAN, MANHATTAN, CHEBYSHEV = range(3)


@inline
def gather(X: np.ndarray, start: int, block: np.ndarray) -> None:
    """Put sixteen points side by side, one row of `block` per variable. The last one repeats."""
    for lane in range(WIDTH):
        i = min(start + lane, len(X) - 1)
        for k in range(X.shape[1]):
            block[k, lane] = X[i, k]


@inline
def squared_distances(block: np.ndarray, S: np.ndarray, j: int, metric: int) -> Lanes:
    """From the sixteen points of `block` to row j of S."""
    total = full(0.0)
    if metric == EUCLIDEAN:
        for k in range(S.shape[1]):
            step = load(block, k * WIDTH) - S[j, k]
            total = fma(step, step, total)
        return total
    largest = full(0.0)
    for k in range(S.shape[1]):
        step = fabs(load(block, k * WIDTH) - S[j, k])
        total, largest = total + step, maximum(largest, step)
    if metric == MANHATTAN:
        return total * total
    return where(total < math.inf, largest * largest, total)  # `maximum` drops a NaN.


@kernel
def empty_block(n_var: int) -> np.ndarray:
    """Room for `gather`, starting on a cache line."""
    buffer = np.empty((n_var + 1) * WIDTH)
    skip = (-np.int64(buffer.ctypes.data) // 8) % 8  # A line holds 8 floats of 8 bytes.
    return buffer[skip : skip + n_var * WIDTH].reshape((n_var, WIDTH))


@kernel
def euclidean_row_sums(X: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    """out[i] is the sum of the distances from X[i] to the rows before it, for i in the range."""
    block, lanes = empty_block(X.shape[1]), np.empty(WIDTH)
    for first in range(start, stop, WIDTH):
        gather(X, first, block)
        total, count = full(0.0), min(WIDTH, stop - first)
        for j in range(first):
            total = total + sqrt(squared_distances(block, X, j, EUCLIDEAN))
        for lane in range(count):
            store(lanes, 0, total)
            out[first + lane] = lanes[lane]
            total = total + sqrt(squared_distances(block, X, first + lane, EUCLIDEAN))
