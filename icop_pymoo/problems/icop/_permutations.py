"""Equation (1) on permutations: that on bit strings, for their pair bits."""

import numpy as np

from ..._numba.compiling import kernel
from ..._numba.lanes import WIDTH
from ...spaces._hamming import hamming
from ...spaces._kendall import write_pair_bits
from ._idw import interpolate


@kernel
def evaluate(
    P: np.ndarray, seeds: np.ndarray, values: np.ndarray, power: float, out: np.ndarray
) -> None:
    """Equation (1) for the rows of P, which must be permutations. The seeds are pair bits."""
    place, words = np.full(P.shape[1] + WIDTH, np.inf), np.empty((1, seeds.shape[1]), np.uint16)
    distances = np.empty(len(seeds))
    for row in range(len(P)):
        write_pair_bits(P[row], place, words[0])
        for j in range(len(seeds)):
            distances[j] = hamming(words, 0, seeds, j)
        out[row] = interpolate(distances, values, power)
