"""Equation (1) of Lacroix, Christie and McCall: inverse distance weighting.

    f(x) = sum_j w_j u_j / sum_j w_j,    w_j = 1 / d(x, s_j)**p

`icop.py` has it in plain numpy. Here it is computed as min(u) plus the weighted mean of the
heights u_j - min(u). All terms are then positive, so f keeps its relative accuracy right down to
the optimum.
"""

import math

import numpy as np

from .._compile import inline, kernel
from .._simd import WIDTH, fma, full, load, minimum, store
from ..spaces._vectors import (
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
        if min(ratio, weight) > 1e-300:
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


@kernel
def evaluate(
    X: np.ndarray, S: np.ndarray, values: np.ndarray, power: float, metric: int, out: np.ndarray
) -> None:
    """Equation (1) for the rows of X, sixteen at a time."""
    n_seeds, n_var = S.shape
    low, high = values.min(), values.max()
    heights, floor = values - low, np.nextafter(low, high)
    block = empty_block(n_var)
    squares = np.empty(n_seeds * WIDTH)
    numerators, means, scales = np.empty(WIDTH), np.empty(WIDTH), np.empty(WIDTH)
    for start in range(0, len(X), WIDTH):
        gather(X, start, block)
        above = total = full(0.0)
        if power == 2.0 and metric == EUCLIDEAN:
            for j in range(n_seeds):
                weight = 1.0 / squared_distances(block, S, j, EUCLIDEAN)
                above = fma(weight, heights[j], above)
                total = total + weight
            scale = total  # about 1 / d**2 of the nearest seed
        else:
            nearest = full(math.inf)
            for j in range(n_seeds):
                square = squared_distances(block, S, j, metric)
                store(squares, j * WIDTH, square)
                nearest = minimum(nearest, square)
            for j in range(n_seeds):
                weight = power_of(nearest / load(squares, j * WIDTH), power / 2.0)
                above = fma(weight, heights[j], above)
                total = total + weight
            scale = 1.0 / nearest
        store(numerators, 0, above)
        store(means, 0, above / total)
        store(scales, 0, scale)
        for lane in range(min(WIDTH, len(X) - start)):
            i = start + lane
            if numerators[lane] > 1e-180 and 1e-100 < scales[lane] < 1e100:
                out[i] = min(max(low + means[lane], floor), high)
            else:  # On a seed, or where a square or a weight may have left the range of floats.
                for j in range(n_seeds):
                    squares[j] = _distance(X[i], S[j], metric)
                out[i] = interpolate(squares, values, power)
