"""Equation (1) with a shaped distance and a weight per seed. `shape.py` has it in plain numpy.

A point is rotated once, to y, and its ripples' sine and cosine are taken once. With t for a seed's
y, z = y - t, and sin(pi k z) follows from the formula for a difference of angles. That cancels
near a seed, so there the distance is taken from x - s itself.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.compiling import inline, kernel
from ..._numba.lanes import WIDTH, Lanes, fma, full, load, minimum, store
from ...spaces._vectors import empty_block, gather
from ._power import ROUNDER, power_of

# The Taylor series of sin(pi u) / u and cos(pi u) in u**2, from the highest order down.
_TAYLOR = [(-1) ** (i // 2) * math.pi**i / math.factorial(i) for i in range(23)]
_SIN, _COS = tuple(reversed(_TAYLOR[1::2])), tuple(reversed(_TAYLOR[::2]))
_NEAR = 1e-6  # Below this r, the difference of two rotated points has too few digits.
_FAR, _LEAST_SUM = 1e20, 1e-150  # Past this r or below this sum, logarithms keep f in range.


class Geometry(NamedTuple):
    """A shape's distance, as the kernels take it."""

    lower: np.ndarray
    inverse_width: np.ndarray
    rotation: np.ndarray  # It has no rows if there is none.
    stretch: np.ndarray  # lambda - 1
    amplitude: float  # a
    frequency: float  # k
    fade: float  # c


@inline
def map_points(
    X: np.ndarray, start: int, geometry: Geometry, block: np.ndarray, mapped: np.ndarray
) -> None:
    """For sixteen points, fill three rows of `mapped` per axis: y, sin(pi k y) and cos(pi k y).

    The last two may both have the wrong sign, which squaring removes.
    """
    n_var = X.shape[1]
    gather(X, start, block)
    for i in range(n_var):
        unit = (load(block, i * WIDTH) - geometry.lower[i]) * geometry.inverse_width[i]
        store(block, i * WIDTH, unit)
    for i in range(n_var):
        y = load(block, i * WIDTH)
        if len(geometry.rotation):
            y = full(0.0)
            for m in range(n_var):
                y = fma(load(block, m * WIDTH), geometry.rotation[i, m], y)
        sine = cosine = full(0.0)
        if geometry.amplitude:
            turns = y * geometry.frequency
            u = turns - ((turns + ROUNDER) - ROUNDER)
            for coefficient in _SIN:
                sine = fma(sine, u * u, coefficient)
            for coefficient in _COS:
                cosine = fma(cosine, u * u, coefficient)
            sine = sine * u
        store(mapped, 3 * i * WIDTH, y)
        store(mapped, (3 * i + 1) * WIDTH, sine)
        store(mapped, (3 * i + 2) * WIDTH, cosine)


@kernel
def map_seeds(S: np.ndarray, geometry: Geometry) -> np.ndarray:
    """For each seed and axis: t, and the sine and cosine of pi k t times the root of a."""
    n_seeds, n_var = S.shape
    block, mapped = empty_block(n_var), empty_block(3 * n_var)
    T, root = np.empty((n_seeds, n_var, 3)), math.sqrt(geometry.amplitude)
    for start in range(0, n_seeds, WIDTH):
        map_points(S, start, geometry, block, mapped)
        for lane in range(min(WIDTH, n_seeds - start)):
            for i in range(n_var):
                T[start + lane, i, 0] = mapped[3 * i, lane]
                T[start + lane, i, 1] = mapped[3 * i + 1, lane] * root
                T[start + lane, i, 2] = mapped[3 * i + 2, lane] * root
    return T


@inline
def ripple(mapped: np.ndarray, T: np.ndarray, j: int, i: int) -> Lanes:
    """sqrt(a) sin(pi k z_i), from the sixteen points to seed j."""
    sine, cosine = load(mapped, (3 * i + 1) * WIDTH), load(mapped, (3 * i + 2) * WIDTH)
    return fma(sine, T[j, i, 2], cosine * -T[j, i, 1])


@inline
def sums(mapped: np.ndarray, T: np.ndarray, j: int, geometry: Geometry) -> tuple[Lanes, Lanes]:
    """r and e, from the sixteen points to seed j."""
    r = e = full(0.0)
    for i in range(T.shape[1]):
        z = load(mapped, 3 * i * WIDTH) - T[j, i, 0]
        h = z * z
        if geometry.amplitude:
            wave = ripple(mapped, T, j, i)
            h = fma(wave, wave, h)
        r, e = r + h, fma(h, geometry.stretch[i], e)
    return r, e


@inline
def log_square(x: np.ndarray, seed: np.ndarray, geometry: Geometry) -> float:
    """log(d**2), from x - s. The sums are taken in units of its largest entry."""
    unit = r = e = 0.0
    for i in range(len(x)):
        step = abs(x[i] - seed[i]) * geometry.inverse_width[i]
        if not step < math.inf:
            return math.nan
        unit = max(unit, step)
    if unit == 0.0:
        return -math.inf
    for i in range(len(x)):
        z = (x[i] - seed[i]) * geometry.inverse_width[i] / unit
        if len(geometry.rotation):
            z = 0.0
            for m in range(len(x)):
                step = (x[m] - seed[m]) * geometry.inverse_width[m] / unit
                z += geometry.rotation[i, m] * step
        angle = math.pi * geometry.frequency * z * min(unit, 1e100)  # capped, to stay finite
        wave = math.sin(angle) / unit
        h = z * z + geometry.amplitude * wave * wave
        r, e = r + h, e + geometry.stretch[i] * h
    return 2.0 * math.log(unit) + math.log(r + e / (1.0 + geometry.fade * e * unit * unit))


@inline
def _interpolate(logs: np.ndarray, values: np.ndarray, weights: np.ndarray, power: float) -> float:
    """f at one point, from log(d**2) of each seed, which is overwritten. Safe at any scale."""
    low, high, top = values[0], values[0], -math.inf
    for j in range(len(values)):
        if logs[j] == -math.inf:
            return values[j]
        logs[j] = math.log(weights[j]) - power / 2.0 * logs[j]
        low, high, top = min(low, values[j]), max(high, values[j]), max(top, logs[j])
    above = total = 0.0
    for j in range(len(values)):
        total += math.exp(logs[j] - top)
        if values[j] > low:
            above += math.exp(logs[j] - top + math.log(values[j] - low))
    if math.isnan(total):
        return math.nan
    return min(max(low + above / total, np.nextafter(low, high)), high)


@kernel
def evaluate(
    X: np.ndarray,
    S: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    power: float,
    geometry: Geometry,
    out: np.ndarray,
) -> None:
    """f for the rows of X. A value and a weight past those of the seeds S are the background's."""
    (n_seeds, n_var), n_terms = S.shape, len(values)
    low, high = values.min(), values.max()
    heights, floor = values - low, np.nextafter(low, high)
    T, block, mapped = map_seeds(S, geometry), empty_block(n_var), empty_block(3 * n_var)
    radii, squares, logs = empty_block(n_terms), empty_block(n_terms), np.empty(n_terms)
    radii[:], squares[:] = 1.0, 1.0  # The background is at distance 1 from every point.
    numerators, means, least = np.empty(WIDTH), np.empty(WIDTH), np.empty(WIDTH)
    for start in range(0, len(X), WIDTH):
        map_points(X, start, geometry, block, mapped)
        least_r = nearest = full(math.inf)
        for j in range(n_seeds):
            r, e = sums(mapped, T, j, geometry)
            square = r + (e / fma(e, geometry.fade, 1.0) if geometry.fade else e)
            store(radii, j * WIDTH, r)
            store(squares, j * WIDTH, square)
            least_r, nearest = minimum(least_r, r), minimum(nearest, square)
        if n_terms > n_seeds:
            nearest = minimum(nearest, 1.0)
        above = total = full(0.0)
        for j in range(n_terms):
            weight = nearest / load(squares, j * WIDTH)
            if power != 2.0:
                weight = power_of(weight, power / 2.0)
            above = fma(weight, weights[j] * heights[j], above)
            total = fma(weight, weights[j], total)
        store(numerators, 0, above)
        store(means, 0, above / total)
        store(least, 0, least_r)
        for lane in range(min(WIDTH, len(X) - start)):
            i, in_range = start + lane, least[lane] < _FAR
            if in_range and least[lane] > _NEAR and numerators[lane] > _LEAST_SUM:
                out[i] = min(max(low + means[lane], floor), high)
                continue
            for j in range(n_terms):
                if j == n_seeds or (in_range and radii[j, lane] > _NEAR):
                    logs[j] = math.log(squares[j, lane])
                else:
                    logs[j] = log_square(X[i], S[j], geometry)
            out[i] = _interpolate(logs, values, weights, power)
