"""Samples of the unit cube or of bit strings, and the distances within them."""

from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .. import _checks
from .._compile import in_chunks
from ..landscape import _correlation as _kernels
from ..problems._bits import pack


class Points:
    """Real vectors with Euclidean distance, or booleans with Hamming distance / n."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X

    @classmethod
    def uniform(cls, n_var: int, size: int, seed: int, binary: bool = False) -> Self:
        """Independent uniform points."""
        _checks.array_size("n_samples * n_var", size * n_var)
        rng = np.random.default_rng(seed)
        shape = size, n_var
        return cls(rng.integers(0, 2, shape, dtype=bool) if binary else rng.random(shape))

    @classmethod
    def even(cls, n_var: int, size: int, seed: int) -> Self:
        """Scrambled Sobol points, which fill the cube more evenly than independent ones."""
        from scipy.stats import qmc  # slow to import

        _checks.array_size("n_samples * n_var", size * n_var)
        points = qmc.Sobol(n_var, rng=seed).random_base2((size - 1).bit_length())
        return cls(np.ascontiguousarray(points[:size]))

    @classmethod
    def for_measuring(cls, n_var: int, size: int, seed: int, binary: bool) -> Self:
        """Points whose `parts` are independent, and on real vectors each evenly spread."""
        if binary:
            return cls.uniform(n_var, size, seed, binary)
        _checks.array_size("n_samples * n_var", size * n_var)
        cuts = parts(size)
        seeds = np.random.SeedSequence(seed).generate_state(len(cuts), np.uint64).tolist()
        pairs = zip(cuts, seeds, strict=True)
        return cls(np.vstack([cls.even(n_var, cut.stop - cut.start, s).X for cut, s in pairs]))

    @cached_property
    def dispersion(self) -> float:
        """The mean distance between two of the points. O(m**2) time for real vectors."""
        m, n_var = self.X.shape
        pairs = m * (m - 1) / 2
        if self.X.dtype == bool:
            ones = self.X.sum(axis=0, dtype=float)
            return float((ones * (m - ones)).sum() / (pairs * n_var))
        sums = np.empty(m)
        in_chunks(lambda a, b: _kernels.euclidean_row_sums(self.X, a, b, sums), m, m * n_var)
        return float(sums.sum() / pairs)

    def distance_to(self, optima: np.ndarray) -> np.ndarray:
        """From each point to the nearest row of `optima`."""
        if self.X.dtype == bool:
            return _kernels.nearest_hamming(self.packed, pack(optima != 0)) / self.X.shape[1]
        if len(optima) == 1:
            return cdist(optima, self.X)[0]
        return KDTree(optima).query(self.X)[0]

    @cached_property
    def packed(self) -> np.ndarray:
        """Bit strings, as the kernels take them."""
        return pack(self.X)


def parts(size: int) -> list[slice]:
    """The equal parts of a sample over which standard errors are taken."""
    count = min(max(size // 100, 4), 16)
    return [slice(size * i // count, size * (i + 1) // count) for i in range(count)]


@lru_cache(maxsize=4)
def shared_sample(n_var: int, size: int, seed: int, binary: bool) -> Points:
    """`Points.for_measuring`, kept so that a suite's problems share the cost of its dispersion."""
    return Points.for_measuring(n_var, size, seed, binary)
