"""The derivative of equation (1) in the seeds, for polishing."""

import numpy as np

from .._numba.compiling import kernel
from .._numba.lanes import HALF, WIDTH, fma, full, item, load, load_half, maximum, minimum, store
from ..problems.icop._power import power_of
from ..spaces._vectors import EUCLIDEAN, empty_block, gather, squared_distances


@kernel
def idw_gradient(
    X: np.ndarray, S: np.ndarray, u: np.ndarray, power: float, f: np.ndarray, slope: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of a loss in the seeds S and values u, from its `slope` in each f(x).

    With the shares a_j = w_j / sum(w) of equation (1), and Euclidean distances d_j,

        df/du_j = a_j,    df/ds_j = power * a_j * (u_j - f) * (x - s_j) / d_j**2.

    Each entry comes as a row of partial sums.
    """
    n_seeds, n_var = S.shape
    block, point = empty_block(n_var), np.empty((2, WIDTH))
    inverse = empty_block(n_seeds)
    weights = inverse if power == 2.0 else empty_block(n_seeds)
    by_position, by_value = np.empty((n_seeds * n_var, HALF)), empty_block(n_seeds)
    by_position[:], by_value[:] = 0.0, 0.0
    for start in range(0, len(X), WIDTH):
        gather(X, start, block)
        for lane in range(WIDTH):
            inside = start + lane < len(X)
            point[0, lane] = f[start + lane] if inside else 0.0
            point[1, lane] = slope[start + lane] if inside else 0.0
        greatest = total = full(0.0)
        for j in range(n_seeds):
            weight = 1.0 / maximum(squared_distances(block, S, j, EUCLIDEAN), 1e-30)
            store(inverse, j * WIDTH, weight)
            greatest, total = maximum(greatest, weight), total + weight
        if power != 2.0:
            nearest, total = 1.0 / greatest, full(0.0)
            for j in range(n_seeds):
                weight = power_of(minimum(nearest * load(inverse, j * WIDTH), 1.0), power / 2.0)
                store(weights, j * WIDTH, weight)
                total = total + weight
        scale = load(point, WIDTH) / total
        for j in range(n_seeds):
            share = scale * load(weights, j * WIDTH)
            store(by_value, j * WIDTH, load(by_value, j * WIDTH) + share)
            pull = share * (u[j] - load(point, 0)) * load(inverse, j * WIDTH) * power
            store(inverse, j * WIDTH, pull)
        for j in range(n_seeds):  # Both halves of the points share a sum, which saves memory.
            first, second = load_half(inverse, j * WIDTH), load_half(inverse, j * WIDTH + HALF)
            for k in range(n_var):
                at, s = (j * n_var + k) * HALF, item(S, j * n_var + k)
                sums = fma(first, load_half(block, k * WIDTH) - s, load_half(by_position, at))
                store(by_position, at, fma(second, load_half(block, k * WIDTH + HALF) - s, sums))
    return by_position, by_value
