"""The derivatives of equation (1) in the seeds, plain and shaped, for polishing."""

import math

import numpy as np

from .._numba.compiling import kernel
from .._numba.lanes import HALF, WIDTH, fma, full, item, load, load_half, maximum, minimum, store
from ..problems.icop._power import power_of
from ..problems.icop._shaped import Geometry, map_points, map_seeds, ripple, sums
from ..spaces._vectors import EUCLIDEAN, empty_block, gather, squared_distances

_LEAST_SQUARE = 1e-30  # of a distance. It keeps the weights finite for a point on a seed.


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
            weight = 1.0 / maximum(squared_distances(block, S, j, EUCLIDEAN), _LEAST_SQUARE)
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


@kernel
def shaped_gradient(
    X: np.ndarray,
    S: np.ndarray,
    u: np.ndarray,
    weights: np.ndarray,
    power: float,
    geometry: Geometry,
    f: np.ndarray,
    slope: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradient of a loss in the rotated seeds t, the values u and the logs of the weights.

    `slope` is its gradient in each f(x). With the shares s_j = w_j / sum(w), D_j = d_j**2, and the
    symbols of `problems/icop/shape.py`,

        df/du_j = s_j,    df/dlog(weight_j) = s_j (u_j - f),
        df/dt_ji = power s_j (u_j - f) / D_j * (1 + (lambda_i - 1) / (1 + c e)**2)
                   * (z_i + a pi k sin(pi k z_i) cos(pi k z_i)).

    Each entry comes as a row of sixteen partial sums.
    """
    (n_seeds, n_var), n_terms = S.shape, len(u)
    T, block, mapped = map_seeds(S, geometry), empty_block(n_var), empty_block(3 * n_var)
    point = np.empty((2, WIDTH))
    inverse, fading, terms = empty_block(n_terms), empty_block(n_seeds), empty_block(n_terms)
    by_t, by_u, by_weight = empty_block(n_seeds * n_var), empty_block(n_terms), empty_block(n_terms)
    inverse[:], by_t[:], by_u[:], by_weight[:] = 1.0, 0.0, 0.0, 0.0
    for start in range(0, len(X), WIDTH):
        map_points(X, start, geometry, block, mapped)
        for lane in range(WIDTH):
            inside = start + lane < len(X)
            point[0, lane] = f[start + lane] if inside else 0.0
            point[1, lane] = slope[start + lane] if inside else 0.0
        nearest, total = full(1.0 if n_terms > n_seeds else math.inf), full(0.0)
        for j in range(n_seeds):
            r, e = sums(mapped, T, j, geometry)
            kept = 1.0 / fma(e, geometry.fade, 1.0)
            square = maximum(fma(e, kept, r), _LEAST_SQUARE)
            store(fading, j * WIDTH, kept * kept)
            store(inverse, j * WIDTH, 1.0 / square)
            nearest = minimum(nearest, square)
        for j in range(n_terms):
            ratio = minimum(nearest * load(inverse, j * WIDTH), 1.0)
            term = (ratio if power == 2.0 else power_of(ratio, power / 2.0)) * weights[j]
            store(terms, j * WIDTH, term)
            total = total + term
        scale = load(point, WIDTH) / total
        for j in range(n_terms):
            share = scale * load(terms, j * WIDTH)
            lift = share * (u[j] - load(point, 0))
            store(by_u, j * WIDTH, load(by_u, j * WIDTH) + share)
            store(by_weight, j * WIDTH, load(by_weight, j * WIDTH) + lift)
            if j == n_seeds:  # The background has no position.
                break
            pull = lift * load(inverse, j * WIDTH) * power
            faded_pull = pull * load(fading, j * WIDTH)
            for i in range(n_var):
                step = load(mapped, 3 * i * WIDTH) - T[j, i, 0]
                if geometry.amplitude:
                    sine = load(mapped, (3 * i + 1) * WIDTH)
                    cosine = fma(sine, T[j, i, 1], load(mapped, (3 * i + 2) * WIDTH) * T[j, i, 2])
                    step = fma(ripple(mapped, T, j, i) * cosine, math.pi * geometry.frequency, step)
                at, factor = (j * n_var + i) * WIDTH, fma(faded_pull, geometry.stretch[i], pull)
                store(by_t, at, fma(factor, step, load(by_t, at)))
    return by_t, by_u, by_weight
