"""The derivative of a shaped ICOP in its seeds, for polishing."""

import math

import numpy as np

from .._numba.compiling import kernel
from .._numba.lanes import WIDTH, fma, full, load, maximum, minimum, store
from ..problems.icop._power import power_of
from ..problems.icop._shaped import Geometry, map_points, map_seeds, ripple, sums
from ..spaces._vectors import empty_block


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
            square = maximum(fma(e, kept, r), 1e-30)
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
