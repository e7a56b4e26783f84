"""Powers of lanes. LLVM would call the C library once per lane, which is ten times slower."""

import math

import numpy as np

from ..._numba.compiling import inline
from ..._numba.lanes import Lanes, as_floats, as_words, fma, full, maximum, sqrt, where

# log2(m) = z * sum(_LOG[i] * z**(2 i)) with z = (m - 1) / (m + 1), and the Taylor series of 2**r.
# Both are listed from the highest order down, and cut where the terms fall below 1e-16.
_LOG = tuple(2 / math.log(2) / (2 * i + 1) for i in reversed(range(10)))
_EXP = tuple(math.log(2) ** i / math.factorial(i) for i in reversed(range(13)))
ROUNDER = 1.5 * 2.0**52  # Adding this leaves the nearest integer in a float's low bits.
_ONE = np.uint64(1023 << 52)  # the bits of 1.0: the exponent's bias, above 52 bits of fraction
_ROOT_HALF = np.float64(math.sqrt(0.5)).view(np.uint64)
_TWO_52 = np.float64(2.0**52).view(np.uint64)


@inline
def _log2(x: Lanes) -> Lanes:
    """x = 2**e * m, with m between the roots of 1/2 and 2."""
    biased = (as_words(x) + (_ONE - _ROOT_HALF)) >> 52
    m = as_floats(as_words(x) - (biased << 52) + _ONE)
    z = (m - 1.0) / (m + 1.0)
    series = full(0.0)
    for coefficient in _LOG:
        series = fma(series, z * z, coefficient)
    return fma(series, z, as_floats(biased | _TWO_52) - (2.0**52 + 1023))


@inline
def _exp2(y: Lanes) -> Lanes:
    """2**y = 2**k * 2**r for y <= 0, with k whole and |r| <= 1/2. Underflow gives zero."""
    bounded = maximum(y, -1021.0)  # The result is then a normal float, as the shift below needs.
    k = bounded + ROUNDER
    r = bounded - (k - ROUNDER)
    series = full(0.0)
    for coefficient in _EXP:
        series = fma(series, r, coefficient)
    return where(y < -1020.0, 0.0, as_floats(as_words(series) + (as_words(k) << 52)))


@inline
def power_of(x: Lanes, exponent: float) -> Lanes:
    """x**exponent, for normal floats x in (0, 1] and a positive exponent."""
    if exponent > 8.0 or 2.0 * exponent != int(2.0 * exponent):
        return _exp2(_log2(x) * exponent)
    # A small multiple of 1/2 takes only a root and a few products.
    result = full(1.0) if exponent == int(exponent) else sqrt(x)
    for _ in range(int(exponent)):
        result = result * x
    return result
