"""The kernel of a `FittedICOP`. `fitted.py` has it in plain numpy.

Each point is mapped once, to coordinates in which the distance is Euclidean.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.compiling import inline, kernel


class Warp(NamedTuple):
    """The distance, on the unit cube. A row of `waves` is a ripple's direction and frequency."""

    linear: np.ndarray
    bend: np.ndarray
    bend_axes: np.ndarray
    exponents: np.ndarray
    skews: np.ndarray
    floor: np.ndarray
    waves: np.ndarray
    amplitudes: np.ndarray


class ValueMap(NamedTuple):
    """f = least + exp(g(log(height))). g is `intercept` at the first knot, and g' runs linearly
    between the `slopes` at the knots. Beyond them it is constant."""

    least: float
    intercept: float
    knots: np.ndarray
    slopes: np.ndarray


@inline
def _dot(matrix: np.ndarray, row: int, vector: np.ndarray) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += matrix[row, i] * vector[i]
    return total


@inline
def _map_point(z: np.ndarray, warp: Warp, squares: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with v, the floor's part, and a circle for each ripple. z = 0 gives zeros."""
    n = len(z)
    for i in range(n):
        squares[i] = _dot(warp.bend_axes, i, z) ** 2
    for i in range(n):
        y = _dot(warp.linear, i, z) + _dot(warp.bend, i, squares)
        if warp.exponents[i] != 1.0 or warp.skews[i] != 0.0:
            sign = math.copysign(1.0, y)
            y = sign * abs(y) ** warp.exponents[i] * math.exp(sign * warp.skews[i])
        out[i], out[n + i] = y, math.sqrt(warp.floor[i]) * z[i]
    for i in range(len(warp.amplitudes)):
        angle = math.pi * _dot(warp.waves, i, z)
        sine = math.sin(angle)
        chord = math.sqrt(warp.amplitudes[i]) * sine
        out[2 * (n + i)], out[2 * (n + i) + 1] = chord * sine, chord * math.cos(angle)


@kernel
def map_points(Z: np.ndarray, warp: Warp) -> np.ndarray:
    """The coordinates of points, from their offsets from the optimum on the unit cube."""
    mapped, squares = np.empty((len(Z), 2 * (Z.shape[1] + len(warp.waves)))), np.empty(Z.shape[1])
    for row in range(len(Z)):
        _map_point(Z[row], warp, squares, mapped[row])
    return mapped


@inline
def _height(point: np.ndarray, seeds: np.ndarray, levels: np.ndarray, weights: np.ndarray) -> float:
    above, total = 1.0, 0.0
    for j in range(len(seeds)):
        square = 0.0
        for i in range(len(point)):
            square += (point[i] - seeds[j, i]) ** 2
        if square < 1e-200:  # On a seed, or so near that dividing by the square could overflow.
            return levels[j] + square / weights[j]
        above, total = above + levels[j] * weights[j] / square, total + weights[j] / square
    return above / total


@inline
def _value(height: float, value_map: ValueMap) -> float:
    knots, slopes, t = value_map.knots, value_map.slopes, math.log(height)
    g = value_map.intercept + slopes[0] * min(t - knots[0], 0.0)
    for k in range(1, len(knots)):
        width = knots[k] - knots[k - 1]
        step = min(max(t - knots[k - 1], 0.0), width)
        g += step * (slopes[k - 1] + (slopes[k] - slopes[k - 1]) * step / (2.0 * width))
    return value_map.least + math.exp(g + slopes[-1] * max(t - knots[-1], 0.0))


@kernel
def evaluate(
    X: np.ndarray,
    optimum: np.ndarray,
    width: np.ndarray,
    warp: Warp,
    seeds: np.ndarray,
    levels: np.ndarray,
    weights: np.ndarray,
    value_map: ValueMap,
    out: np.ndarray,
) -> None:
    """f for the rows of X. The seeds are mapped already."""
    z, squares, point = np.empty(len(width)), np.empty(len(width)), np.empty(seeds.shape[1])
    next_best = np.nextafter(value_map.least, math.inf)
    for row in range(len(X)):
        at_optimum = True
        for i in range(len(z)):
            z[i] = (X[row, i] - optimum[i]) / width[i]
            at_optimum = at_optimum and (X[row, i] == optimum[i] or warp.floor[i] == 0.0)
        _map_point(z, warp, squares, point)
        height = _height(point, seeds, levels, weights)
        if math.isnan(height):
            out[row] = math.nan
        else:
            out[row] = value_map.least if at_optimum else max(_value(height, value_map), next_best)
