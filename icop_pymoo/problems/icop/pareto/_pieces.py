"""The two halves of a multi-objective ICOP: its pieces' mean value, and its decoys'.

Each comes with the logarithm of its total weight. `multi_objective.py` has the plain form.
"""

import math
from typing import NamedTuple

import numpy as np

from ...._numba.compiling import inline, kernel
from ...._numba.lanes import WIDTH, fma, full, load, maximum, minimum, store
from ....spaces._vectors import empty_block
from .._power import power_of
from .._shaped import Geometry, log_square, map_points, map_seeds, sums


class Simplices(NamedTuple):
    """The pieces, prepared for projecting onto them. The first axis of each array is the piece."""

    vertices: np.ndarray
    # From x minus the first vertex to the others' barycentric coordinates, in the piece's plane.
    inverses: np.ndarray
    # For each face, by the bits of its vertices: from those coordinates to the nearest point's in
    # the face's plane. Where a vertex is left out stands its Lagrange multiplier.
    faces: np.ndarray


@inline
def _project(
    x: np.ndarray, pieces: Simplices, j: int, work: np.ndarray, shares: np.ndarray, out: np.ndarray
) -> None:
    """The nearest point of piece j, and its barycentric coordinates, `shares`.

    It lies on the face where no coordinate and no multiplier is negative.
    """
    m, n_var = len(shares), len(x)
    work[0] = 1.0
    for a in range(1, m):
        work[a] = 0.0
        for i in range(n_var):
            work[a] += pieces.inverses[j, a - 1, i] * (x[i] - pieces.vertices[j, 0, i])
        work[0] -= work[a]
    best, best_least = 1, -math.inf
    for face in range((1 << m) - 1, 0, -1):
        least = math.inf
        for a in range(m):
            entry = 0.0
            for b in range(m):
                entry += pieces.faces[j, face, a, b] * work[b]
            least = min(least, entry)
        if least > best_least:  # Rounding may leave every face slightly below zero.
            best, best_least = face, least
        if least >= 0.0:
            break
    for a in range(m):
        shares[a] = 0.0
        if best >> a & 1:
            for b in range(m):
                shares[a] += pieces.faces[j, best, a, b] * work[b]
    for i in range(n_var):
        out[i] = pieces.vertices[j, 0, i]
        for a in range(1, m):
            out[i] += shares[a] * (pieces.vertices[j, a, i] - pieces.vertices[j, 0, i])


@kernel
def offsets(X: np.ndarray, pieces: Simplices) -> np.ndarray:
    """Each point minus the nearest point of any piece."""
    n_pieces, m, n_var = pieces.vertices.shape
    work, shares, nearest = np.empty(m), np.empty(m), np.empty(n_var)
    out = np.full(X.shape, np.nan)
    for row in range(len(X)):
        least = math.inf
        for j in range(n_pieces):
            _project(X[row], pieces, j, work, shares, nearest)
            square = 0.0
            for i in range(n_var):
                square += (X[row, i] - nearest[i]) ** 2
            if square < least:
                least = square
                for i in range(n_var):
                    out[row, i] = X[row, i] - nearest[i]
    return out


@kernel
def piece_means(
    X: np.ndarray,
    pieces: Simplices,
    values: np.ndarray,
    power: float,
    geometry: Geometry,
    rounding: float,
) -> tuple[np.ndarray, np.ndarray]:
    """A point within `rounding` of a piece is on it, and there the weight is infinite."""
    n_pieces, m, n_var = pieces.vertices.shape
    work, shares, nearest = np.empty(m), np.empty((n_pieces, m)), np.empty(n_var)
    logs = np.empty(n_pieces)
    means, log_totals = np.zeros((len(X), m)), np.empty(len(X))
    for row in range(len(X)):
        top = -math.inf
        for j in range(n_pieces):
            _project(X[row], pieces, j, work, shares[j], nearest)
            on_it = True
            for i in range(n_var):
                on_it &= abs(X[row, i] - nearest[i]) <= rounding
            logs[j] = math.inf if on_it else -power / 2.0 * log_square(X[row], nearest, geometry)
            top = max(top, logs[j])
        total = 0.0
        for j in range(n_pieces):
            weight = 1.0 if logs[j] == top else math.exp(logs[j] - top)
            for a in range(m):
                # A root would blow the rounding of a zero up to 1e-8.
                share = 0.0 if shares[j, a] <= rounding else weight * shares[j, a]
                total += share
                for b in range(m):
                    means[row, b] += share * values[j, a, b]
        for b in range(m):
            means[row, b] /= total
        log_totals[row] = top + math.log(total)
    return means, log_totals


@kernel
def decoy_means(
    X: np.ndarray,
    S: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    power: float,
    geometry: Geometry,
) -> tuple[np.ndarray, np.ndarray]:
    """A row of values and a weight past those of the seeds S are the background's."""
    (n_seeds, n_var), (n_terms, m) = S.shape, values.shape
    T, block, mapped = map_seeds(S, geometry), empty_block(n_var), empty_block(3 * n_var)
    squares, above, scale = empty_block(n_terms), empty_block(m), empty_block(2)
    squares[:] = 1.0  # The background is at distance 1 from every point.
    means, log_totals = np.empty((len(X), m)), np.empty(len(X))
    for start in range(0, len(X), WIDTH):
        map_points(X, start, geometry, block, mapped)
        nearest, total = full(1.0 if n_terms > n_seeds else math.inf), full(0.0)
        for j in range(n_seeds):
            r, e = sums(mapped, T, j, geometry)
            square = maximum(r + e / fma(e, geometry.fade, 1.0), 1e-200)  # never 0, on a decoy
            store(squares, j * WIDTH, square)
            nearest = minimum(nearest, square)
        above[:] = 0.0
        for j in range(n_terms):
            weight = nearest / load(squares, j * WIDTH)
            weight = (weight if power == 2.0 else power_of(weight, power / 2.0)) * weights[j]
            total = total + weight
            for b in range(m):
                store(above, b * WIDTH, fma(weight, values[j, b], load(above, b * WIDTH)))
        store(scale, 0, total)
        store(scale, WIDTH, nearest)
        for lane in range(min(WIDTH, len(X) - start)):
            for b in range(m):
                means[start + lane, b] = above[b, lane] / scale[0, lane]
            log_nearest = -power / 2.0 * math.log(scale[1, lane])
            log_totals[start + lane] = math.log(scale[0, lane]) + log_nearest
    return means, log_totals
