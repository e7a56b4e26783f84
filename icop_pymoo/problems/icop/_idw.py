"""Equation (1) of Lacroix, Christie and McCall: inverse distance weighting.

    f(x) = sum_j w_j u_j / sum_j w_j,    w_j = 1 / d(x, s_j)**p

`real.py` has it in plain numpy. Here it is computed as min(u) plus the weighted mean of the
heights u_j - min(u). All terms are then positive, so f keeps its relative accuracy right down to
the optimum. Distances come from differences: quicker dot products would lose digits near a seed.
"""

import math

import numpy as np

from ..._numba.compiling import inline, kernel
from ..._numba.lanes import (
    HALF,
    WIDTH,
    Lanes,
    fma,
    full,
    full_half,
    item,
    load,
    load_half,
    maximum,
    minimum,
    store,
    to_bits,
    where,
)
from ...spaces._hamming import hamming
from ...spaces._kendall import write_pair_bits
from ...spaces._vectors import (
    CHEBYSHEV,
    EUCLIDEAN,
    MANHATTAN,
    empty_block,
    gather,
    squared_distances,
)
from ._power import power_of


@inline
def interpolate(distances: np.ndarray, values: np.ndarray, power: float) -> float:
    """Equation (1) at one point, from its distances to the seeds. Safe at any scale."""
    nearest, low, high = 0, values[0], values[0]
    for j in range(len(values)):
        if not distances[j] < math.inf:
            return math.nan
        if distances[j] < distances[nearest]:
            nearest = j
        low, high = min(low, values[j]), max(high, values[j])
    if distances[nearest] == 0.0:
        return values[nearest]
    above = total = 0.0
    for j in range(len(values)):
        # Weights are taken relative to the nearest seed's, so that none overflows.
        ratio = distances[nearest] / distances[j]
        weight = ratio * ratio if power == 2.0 else ratio**power
        if min(ratio, weight) > 1e-300:  # Floats have all their digits down to 2e-308.
            above += weight * (values[j] - low)
        else:  # One of them has lost digits to underflow, yet the product may be well in range.
            log_weight = power * (math.log(distances[nearest]) - math.log(distances[j]))
            weight = math.exp(log_weight)
            above += math.exp(log_weight + math.log(values[j] - low)) if values[j] > low else 0.0
        total += weight
    # Rounding must not make a point that is no seed look like an optimum.
    return min(max(low + above / total, np.nextafter(low, high)), high)


@kernel
def from_distances(D: np.ndarray, values: np.ndarray, power: float, out: np.ndarray) -> None:
    """Equation (1) for each row of a table of distances."""
    for i in range(len(D)):
        out[i] = interpolate(D[i], values, power)


@inline
def _distance(x: np.ndarray, seed: np.ndarray, metric: int) -> float:
    """One distance, without the underflow or overflow of squaring."""
    largest = total = 0.0
    for k in range(len(x)):
        largest = max(largest, abs(x[k] - seed[k]))
        total += abs(x[k] - seed[k])
    if metric == MANHATTAN or not 0.0 < total < math.inf:
        return total
    if metric == CHEBYSHEV:
        return largest
    total = 0.0
    for k in range(len(x)):
        total += ((x[k] - seed[k]) / largest) ** 2
    return largest * math.sqrt(total)


@inline
def _at_power_2(
    block: np.ndarray, first: int, S: np.ndarray, heights: np.ndarray, means: np.ndarray
) -> None:
    """The mean height at eight points from lane `first` on; NaN where it may be inaccurate.

    Division is slow, so four seeds share one: p / q + r / s = (p s + r q) / (q s).
    """
    above = total = denominators = full_half(0.0)
    n = S.shape[1]
    for group in range(len(S) // 4):
        j = 4 * group
        a = b = c = d = full_half(0.0)  # the squared distances to the four
        for k in range(n):
            x, at = load_half(block, k * WIDTH + first), j * n + k
            a = _plus_square(a, x - item(S, at))
            b = _plus_square(b, x - item(S, at + n))
            c = _plus_square(c, x - item(S, at + 2 * n))
            d = _plus_square(d, x - item(S, at + 3 * n))
        ab, cd = a * b, c * d
        p = fma(b, item(heights, j), a * item(heights, j + 1))
        r = fma(d, item(heights, j + 2), c * item(heights, j + 3))
        inverse, denominators = 1.0 / (ab * cd), denominators + ab * cd
        above = fma(fma(p, cd, r * ab), inverse, above)
        total = fma(fma(a + b, cd, (c + d) * ab), inverse, total)
    for j in range(len(S) // 4 * 4, len(S)):
        a = full_half(0.0)
        for k in range(S.shape[1]):
            a = _plus_square(a, load_half(block, k * WIDTH + first) - S[j, k])
        above, total = fma(1.0 / a, heights[j], above), total + 1.0 / a
    # With `total` below 1e40 each square is above 1e-40, so no product of four underflows. The
    # other limits keep the sums and `inverse` far from both ends of the range of floats.
    safe = (total > 1e-100) & (total < 1e40) & (denominators < 1e200) & (above > 1e-150)
    store(means, first, where(safe & (above < math.inf), above / total, math.nan))


@inline
def _plus_square(total: Lanes, step: Lanes) -> Lanes:
    return fma(step, step, total)


@inline
def _at_any_power(
    block: np.ndarray,
    S: np.ndarray,
    heights: np.ndarray,
    power: float,
    metric: int,
    squares: np.ndarray,
) -> Lanes:
    """The mean height at sixteen points; NaN where it may be inaccurate."""
    above, total, nearest = full(0.0), full(0.0), full(math.inf)
    for j in range(len(S)):
        square = squared_distances(block, S, j, metric)
        store(squares, j * WIDTH, square)
        nearest = minimum(nearest, square)
    # As one loop, these three take 60% longer at a fractional power.
    for j in range(len(S)):
        store(squares, j * WIDTH, nearest / load(squares, j * WIDTH))
    for j in range(len(S)):
        store(squares, j * WIDTH, power_of(load(squares, j * WIDTH), power / 2.0))
    for j in range(len(S)):
        weight = load(squares, j * WIDTH)
        above, total = fma(weight, heights[j], above), total + weight
    # The limits keep the squares and the sum far from both ends of the range of floats.
    return where((nearest > 1e-100) & (nearest < 1e100) & (above > 1e-180), above / total, math.nan)


@kernel
def evaluate(
    X: np.ndarray, S: np.ndarray, values: np.ndarray, power: float, metric: int, out: np.ndarray
) -> None:
    """Equation (1) for the rows of X, sixteen at a time."""
    n_seeds, n_var = S.shape
    low, high = values.min(), values.max()
    heights, floor = np.empty(n_seeds), np.nextafter(low, high)
    for j in range(n_seeds):
        heights[j] = values[j] - low
    block, squares, means = empty_block(n_var), np.empty(n_seeds * WIDTH), np.empty(WIDTH)
    for start in range(0, len(X), WIDTH):
        gather(X, start, block)
        count = min(WIDTH, len(X) - start)
        if power == 2.0 and metric == EUCLIDEAN:
            for first in range(0, count, HALF):
                _at_power_2(block, first, S, heights, means)
        else:
            store(means, 0, _at_any_power(block, S, heights, power, metric, squares))
        if count == WIDTH and to_bits(load(means, 0) < math.inf) == 2**WIDTH - 1:
            store(out, start, minimum(maximum(low + load(means, 0), floor), high))
            continue
        for lane in range(count):
            if means[lane] < math.inf:
                out[start + lane] = min(max(low + means[lane], floor), high)
            else:  # On a seed, or where a square or a weight may have left the range of floats.
                for j in range(n_seeds):
                    squares[j] = _distance(X[start + lane], S[j], metric)
                out[start + lane] = interpolate(squares, values, power)


@kernel
def on_permutations(
    P: np.ndarray, seeds: np.ndarray, values: np.ndarray, power: float, out: np.ndarray
) -> None:
    """Equation (1) for the rows of P, which must be permutations. The seeds are pair bits."""
    place, words = np.full(P.shape[1] + WIDTH, np.inf), np.empty((1, seeds.shape[1]), np.uint16)
    distances = np.empty(len(seeds))
    for row in range(len(P)):
        write_pair_bits(P[row], place, words[0])
        for j in range(len(seeds)):
            distances[j] = hamming(words, 0, seeds, j)
        out[row] = interpolate(distances, values, power)
