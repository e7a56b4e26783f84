"""Hamming distance. A bit string is packed into 16-bit words, low bit first."""

import math

import numpy as np

from .._numba.compiling import inline, kernel
from .._numba.lanes import WIDTH, popcount


def pack(bits: np.ndarray) -> np.ndarray:
    """Rows of booleans as rows of words. Spare bits are zero."""
    packed = np.zeros((len(bits), 2 * n_words(bits.shape[1])), dtype=np.uint8)
    as_bytes = np.packbits(bits, axis=1, bitorder="little")
    packed[:, : as_bytes.shape[1]] = as_bytes
    return packed.view(np.uint16)


def unpack(words: np.ndarray, n_var: int) -> np.ndarray:
    """The inverse of `pack`."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=n_var, bitorder="little").view(bool)


def n_words(n_var: int) -> int:
    """The words that hold `n_var` bits."""
    return math.ceil(n_var / WIDTH)


@inline
def bit(X: np.ndarray, row: int, position: int) -> int:
    """One bit of a packed string."""
    return (X[row, position >> 4] >> (position & 15)) & 1


@inline
def hamming(X: np.ndarray, i: int, Y: np.ndarray, j: int) -> int:
    """The number of bits in which X[i] and Y[j] differ."""
    total = 0
    for word in range(X.shape[1]):
        total += popcount(X[i, word] ^ Y[j, word])
    return total


@kernel
def nearest_hamming(X: np.ndarray, optima: np.ndarray) -> np.ndarray:
    """The Hamming distance from each packed string to the nearest of the optima."""
    out = np.full(len(X), np.inf)
    for i in range(len(X)):
        for j in range(len(optima)):
            out[i] = min(out[i], hamming(X, i, optima, j))
    return out
