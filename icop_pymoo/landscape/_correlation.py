"""Kernels for the sums over pairs of points that the measures need."""

import math

import numpy as np

from .._compile import inline, kernel
from .._simd import WIDTH, full, sqrt, store
from ..problems._bits import hamming
from ..problems._idw import EUCLIDEAN, empty_block, gather, squared_distances


@inline
def _centre(values: np.ndarray) -> None:
    """Scale to a range of 1, so that no square overflows, and subtract the mean. Flat gives NaN."""
    low = high = values[0]
    for i in range(len(values)):
        low, high = (
            (values[i] if values[i] < low else low),
            (values[i] if values[i] > high else high),
        )
    total = 0.0
    for i in range(len(values)):
        values[i] = (values[i] / 2 - low / 2) / (high / 2 - low / 2)
        total += values[i]
    for i in range(len(values)):
        values[i] -= total / len(values)


@kernel
def pearson(a: np.ndarray, b: np.ndarray) -> float:
    """Pearson's r. Overwrites both arrays."""
    _centre(a)
    _centre(b)
    ab = aa = bb = 0.0
    for i in range(len(a)):
        ab, aa, bb = ab + a[i] * b[i], aa + a[i] * a[i], bb + b[i] * b[i]
    r = ab / math.sqrt(aa * bb)
    return math.copysign(1.0, r) if abs(r) > 1.0 else r


@kernel
def disagreement(a: np.ndarray, b: np.ndarray, by_a: np.ndarray, by_b: np.ndarray) -> int:
    """The sum over pairs of |sign(a_i - a_j) - sign(b_i - b_j)|, given both sort orders.

    Points enter a Fenwick tree over the ranks of b in the order of a, ties together.
    """
    m = len(a)
    rank, tree = np.empty(m, np.int64), np.zeros(m + 1, np.int64)
    entered, tied = np.zeros(m + 1, np.int64), np.zeros(m + 1, np.int64)
    for i in range(m):
        same = i > 0 and b[by_b[i]] == b[by_b[i - 1]]
        rank[by_b[i]] = rank[by_b[i - 1]] if same else i + 1
    total = start = 0
    while start < m:
        stop = start + 1
        while stop < m and a[by_a[stop]] == a[by_a[start]]:
            stop += 1
        for i in range(start, stop):
            r = node = rank[by_a[i]]
            not_above = 0
            while node:
                not_above += tree[node]
                node &= node - 1
            # Opposite orders count 2; a tie in b alone, or in a alone, counts 1.
            total += 2 * (start - not_above) + entered[r] + (i - start - tied[r])
            tied[r] += 1
        for i in range(start, stop):
            r = node = rank[by_a[i]]
            tied[r] = 0
            entered[r] += 1
            while node <= m:
                tree[node] += 1
                node += node & -node
        start = stop
    return total
