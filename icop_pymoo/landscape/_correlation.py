"""Kernels for correlations: Pearson's, one of ranks, and a smooth one of ranks."""

import math

import numpy as np

from .._numba.compiling import inline, kernel


@inline
def _centre(values: np.ndarray) -> None:
    """Scale to a range of 1, so that no square overflows, and subtract the mean. Flat gives NaN."""
    low = high = values[0]
    for i in range(len(values)):
        low = values[i] if values[i] < low else low
        high = values[i] if values[i] > high else high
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


@kernel
def soft_concordance(
    a: np.ndarray, b: np.ndarray, n_partners: int
) -> tuple[float, np.ndarray, np.ndarray]:
    """Kendall's tau with a smooth sign, and its gradients in a and in b.

    Each point is paired with the `n_partners` after it. The sign of a difference t is replaced by
    t / sqrt(1 + t**2), and the sum of products is normalised as a correlation is.
    """
    m = len(a)
    ab = aa = bb = 0.0
    slopes = np.zeros((4, m))  # of ab in a, aa / 2 in a, ab in b, bb / 2 in b
    for i in range(m):
        for j in range(i + 1, min(i + 1 + n_partners, m)):
            s, t = a[i] - a[j], b[i] - b[j]
            p, q = 1.0 / math.sqrt(1.0 + s * s), 1.0 / math.sqrt(1.0 + t * t)
            s, t, p, q = s * p, t * q, p * p * p, q * q * q
            ab, aa, bb = ab + s * t, aa + s * s, bb + t * t
            for row, term in enumerate((t * p, s * p, s * q, t * q)):
                slopes[row, i] += term
                slopes[row, j] -= term
    norm = math.sqrt(aa * bb) + 1e-300  # so that it is never 0
    for i in range(m):
        slopes[0, i] = (slopes[0, i] - slopes[1, i] * ab / aa) / norm
        slopes[2, i] = (slopes[2, i] - slopes[3, i] * ab / bb) / norm
    return ab / norm, slopes[0], slopes[2]
