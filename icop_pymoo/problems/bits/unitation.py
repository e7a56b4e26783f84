"""Functions of the number of ones: Jump, OneMax and their relatives.

All are maximised in the literature, so pymoo's F is minus the fitness defined here.
"""

import math
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._util import checks
from . import _bits
from .base import MaskedProblem, length

_MAX_LISTED_BITS = 20_000_000  # in all the optima together, at one byte each
_MAX_LISTED_FLIPS = 20  # Further from both ends, a level has more strings than that limit allows.


class Unitation(MaskedProblem):
    """Any function of the number of ones in a bit string.

    Args:
        values: The fitness, to be maximised, of a string with 0, 1, ..., n ones.
        mask: Bits to flip before the ones are counted, which moves the optimum.
        permutation: A reordering of the bits. It cannot change a count of ones.
        seed: Draws a random mask and permutation.

    `pareto_set()` is None where the optima are too many to list (over 20 million bits in all).

    Examples:
        >>> two_max = Unitation([2, 1, 0, 1, 2])
        >>> two_max.pareto_set().astype(int).tolist()
        [[0, 0, 0, 0], [1, 1, 1, 1]]
    """

    _parameters: tuple[str, ...] = ()

    def __init__(
        self,
        values: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        permutation: ArrayLike | None = None,
        seed: int | None = None,
    ) -> None:
        self._values = checks.finite_array("values", values, 1)
        if len(self._values) < 2:
            raise ValueError("values needs n + 1 entries, one for each number of ones from 0 to n")
        super().__init__(len(self._values) - 1, mask, permutation, seed)
        self._objective = _bits.objective(_bits.UNITATION, 0.0 - self._values, self._mask[None])

    @property
    def values(self) -> np.ndarray:
        """The fitness of a string with 0, 1, ..., n ones."""
        return checks.read_only(self._values)

    def settings(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in self._parameters}
        return {**(named or {"values": self._values.tolist()}), **self._transformation()}

    def _labels(self) -> dict[str, Any]:
        return {"settings": {name: getattr(self, name) for name in self._parameters}}

    def _calc_pareto_front(self) -> float:
        return 0.0 - self._values.max()

    def _calc_pareto_set(self) -> np.ndarray | None:
        n = self.n_var
        levels = np.flatnonzero(self._values == self._values.max()).tolist()
        if any(min(ones, n - ones) > _MAX_LISTED_FLIPS for ones in levels):
            return None
        if (count := sum(math.comb(n, ones) for ones in levels)) * n > _MAX_LISTED_BITS:
            return None
        optima = np.zeros((count, n), dtype=bool)
        choices = (chosen for ones in levels for chosen in combinations(range(n), ones))
        for row, chosen in enumerate(choices):
            optima[row, list(chosen)] = True
        return optima ^ self._mask


class _Formula(Unitation):
    """A function whose fitness follows from n alone."""

    _parameters: tuple[str, ...] = ("n_var",)

    def __init__(
        self,
        n_var: int,
        *,
        mask: ArrayLike | None = None,
        permutation: ArrayLike | None = None,
        seed: int | None = None,
    ) -> None:
        n = length(n_var)
        values = self._formula(n, np.arange(n + 1))
        super().__init__(values, mask=mask, permutation=permutation, seed=seed)

    def _formula(self, n: int, ones: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class OneMax(_Formula):
    """The number of ones. `mask`, `permutation` and `seed` are as for `Unitation`."""

    def _formula(self, n: int, ones: np.ndarray) -> np.ndarray:
        return ones


class Trap(_Formula):
    """The number of zeros, except that all ones has n + 1.

    This is the Trap of Droste, Jansen and Wegener (2002) with zeros and ones exchanged. `mask`,
    `permutation` and `seed` are as for `Unitation`.
    """

    def _formula(self, n: int, ones: np.ndarray) -> np.ndarray:
        return np.where(ones < n, n - ones, n + 1)


class _WithGap(_Formula):
    _parameters: tuple[str, ...] = ("n_var", "k")

    def __init__(
        self,
        n_var: int,
        k: int,
        *,
        mask: ArrayLike | None = None,
        permutation: ArrayLike | None = None,
        seed: int | None = None,
    ) -> None:
        self._k = _checked_gap(n_var, k)
        super().__init__(n_var, mask=mask, permutation=permutation, seed=seed)

    @property
    def k(self) -> int:
        """The width of the hard region."""
        return self._k


def _checked_gap(n_var: int, k: int) -> int:
    n = length(n_var)
    return checks.integer(f"k (in 1..n_var = {n})", k, 1, n)


class Jump(_WithGap):
    """OneMax with a gap of k - 1 levels of low fitness just before the optimum.

    The fitness is `ones + k`, except in the gap `n - k < ones < n`, where it is `n - ones`
    (Droste, Jansen and Wegener 2002, as in Doerr 2019). `mask`, `permutation` and `seed` are as
    for `Unitation`.

    Examples:
        >>> Jump(5, 3).values.tolist()
        [3.0, 4.0, 5.0, 2.0, 1.0, 8.0]
    """

    def _formula(self, n: int, ones: np.ndarray) -> np.ndarray:
        return np.where((n - self._k < ones) & (ones < n), n - ones, ones + self._k)


class OffsetJump(_WithGap):
    """Jump with its gap moved `offset` levels away from the optimum.

    The fitness is `ones + k`, except in the gap `end - k < ones < end`, where it is `end - ones`,
    with `end = n - offset`. An offset of 0 is `Jump`, and one of n/4 - k is Witt's JumpOffset
    (FOGA 2021). `mask`, `permutation` and `seed` are as for `Unitation`.
    """

    _parameters = ("n_var", "k", "offset")

    def __init__(
        self,
        n_var: int,
        k: int,
        offset: int,
        *,
        mask: ArrayLike | None = None,
        permutation: ArrayLike | None = None,
        seed: int | None = None,
    ) -> None:
        self._k = _checked_gap(n_var, k)
        self._offset = checks.integer("offset", offset, 0, length(n_var) - self._k)
        super().__init__(n_var, k, mask=mask, permutation=permutation, seed=seed)

    @property
    def offset(self) -> int:
        """The levels between the far side of the gap and the optimum."""
        return self._offset

    def _formula(self, n: int, ones: np.ndarray) -> np.ndarray:
        end = n - self._offset
        return np.where((end - self._k < ones) & (ones < end), end - ones, ones + self._k)


class Cliff(_WithGap):
    """OneMax with a drop k levels before the optimum, after which it climbs again.

    The fitness is `ones` up to n - k ones, and `ones - k + 1/2` beyond (Jägersküpper and Storch
    2007, who have k = n/3). `mask`, `permutation` and `seed` are as for `Unitation`.
    """

    def _formula(self, n: int, ones: np.ndarray) -> np.ndarray:
        return np.where(ones <= n - self._k, ones, ones - self._k + 0.5)


class Plateau(_WithGap):
    """OneMax, but flat from n - k ones up to the optimum (Antipov and Doerr 2018).

    `mask`, `permutation` and `seed` are as for `Unitation`.
    """

    def _formula(self, n: int, ones: np.ndarray) -> np.ndarray:
        return np.where(ones < n, np.minimum(ones, n - self._k), n)
