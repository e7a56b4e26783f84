"""Kendall's distance: the number of pairs of items that two permutations put differently.

Give each pair of items a bit that says which comes first. Kendall's distance is then the Hamming
distance between those bit strings.
"""

import numpy as np

from .._numba.compiling import inline, kernel
from .._numba.lanes import WIDTH, load, to_bits
from ._hamming import hamming


@inline
def write_pair_bits(permutation: np.ndarray, place: np.ndarray, words: np.ndarray) -> None:
    """For each pair of items a < b, a bit that is set if b comes before a.

    `place` is room for each item's place, followed by sixteen infinities.
    """
    n_items = len(permutation)
    for i in range(n_items):
        place[permutation[i]] = i
    word = 0
    for a in range(n_items - 1):
        for b in range(a + 1, n_items, WIDTH):
            words[word] = to_bits(load(place, b) < place[a])
            word += 1


@kernel
def pair_bits(P: np.ndarray) -> np.ndarray:
    """The packed pair bits of each row."""
    n_words = 0
    for n_later in range(P.shape[1]):  # Each item's pairs begin a new word.
        n_words += (n_later + WIDTH - 1) // WIDTH
    place = np.full(P.shape[1] + WIDTH, np.inf)
    words = np.empty((len(P), n_words), np.uint16)
    for row in range(len(P)):
        write_pair_bits(P[row], place, words[row])
    return words


@kernel
def nearest_kendall(P: np.ndarray, optima: np.ndarray, out: np.ndarray) -> None:
    """The distance from each row of P to the nearest of the optima, given as pair bits."""
    place, words = np.full(P.shape[1] + WIDTH, np.inf), np.empty((1, optima.shape[1]), np.uint16)
    for row in range(len(P)):
        write_pair_bits(P[row], place, words[0])
        out[row] = np.inf
        for j in range(len(optima)):
            out[row] = min(out[row], hamming(words, 0, optima, j))


@kernel
def kendall_sums(places: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    """The sum of the distances between all m permutations, split up by item.

    `places[a, i]` is the place of item a in permutation i. If k permutations put b before a, then
    k (m - k) pairs of them disagree on that. out[a] is the sum of this over all b < a.
    """
    m = places.shape[1]
    for a in range(start, stop):
        out[a] = 0.0
        for b in range(a):
            k = 0
            for i in range(m):
                k += places[b, i] < places[a, i]
            out[a] += k * (m - k)
