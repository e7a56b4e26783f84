"""The derivative of equation (1) in the seeds, for polishing."""

import math

import numpy as np

from .._compile import kernel
from .._simd import WIDTH, fma, full, load, maximum, minimum, store
from ..problems._power import power_of
from ..spaces._vectors import EUCLIDEAN, empty_block, gather, squared_distances


@kernel
def idw_gradient(
    X: np.ndarray, S: np.ndarray, u: np.ndarray, power: float, f: np.ndarray, slope: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of a loss in the seeds S and values u, from its `slope` in each f(x).

    With the shares a_j = w_j / sum(w) of equation (1), and Euclidean distances d_j,

        df/du_j = a_j,    df/ds_j = power * a_j * (u_j - f) * (x - s_j) / d_j**2.

    Each entry comes as a row of sixteen partial sums.
    """
    n_seeds, n_var = S.shape
    block, point = empty_block(n_var), np.empty((2, WIDTH))
    inverse, weights = empty_block(n_seeds), empty_block(n_seeds)
    by_position, by_value = empty_block(n_seeds * n_var), empty_block(n_seeds)
    by_position[:], by_value[:] = 0.0, 0.0
    for start in range(0, len(X), WIDTH):
        gather(X, start, block)
        for lane in range(WIDTH):
            inside = start + lane < len(X)
            point[0, lane] = f[start + lane] if inside else 0.0
            point[1, lane] = slope[start + lane] if inside else 0.0
        nearest, total = full(math.inf), full(0.0)
        for j in range(n_seeds):
            square = maximum(squared_distances(block, S, j, EUCLIDEAN), 1e-30)
            store(inverse, j * WIDTH, 1.0 / square)
            nearest = minimum(nearest, square)
        for j in range(n_seeds):
            weight = power_of(minimum(nearest * load(inverse, j * WIDTH), 1.0), power / 2.0)
            store(weights, j * WIDTH, weight)
            total = total + weight
        scale = load(point, WIDTH) / total
        for j in range(n_seeds):
            share = scale * load(weights, j * WIDTH)
            store(by_value, j * WIDTH, load(by_value, j * WIDTH) + share)
            pull = share * (u[j] - load(point, 0)) * load(inverse, j * WIDTH) * power
            for k in range(n_var):
                at = (j * n_var + k) * WIDTH
                step = load(block, k * WIDTH) - S[j, k]
                store(by_position, at, fma(pull, step, load(by_position, at)))
    return by_position, by_value
