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

_MAX_LISTED_BITS = 20_000_000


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

    def _calc_pareto_front(self) -> float:
        return 0.0 - self._values.max()

    def _calc_pareto_set(self) -> np.ndarray | None:
        n = self.n_var
        levels = np.flatnonzero(self._values == self._values.max()).tolist()
        if any(min(ones, n - ones) > 20 for ones in levels):
            return None
        if (count := sum(math.comb(n, ones) for ones in levels)) * n > _MAX_LISTED_BITS:
            return None
        optima = np.zeros((count, n), dtype=bool)
        choices = (chosen for ones in levels for chosen in combinations(range(n), ones))
        for row, chosen in enumerate(choices):
            optima[row, list(chosen)] = True
        return optima ^ self._mask


def _checked(transformation: dict[str, Any]) -> dict[str, Any]:
    checks.keywords("this problem", transformation, ("mask", "permutation", "seed"))
    return transformation


def _ones(n_var: int) -> tuple[int, np.ndarray]:
    n = length(n_var)
    return n, np.arange(n + 1)


class OneMax(Unitation):
    """The number of ones. `mask`, `permutation` and `seed` are as for `Unitation`."""

    _parameters = ("n_var",)

    def __init__(self, n_var: int, **transformation: Any) -> None:
        _, ones = _ones(n_var)
        super().__init__(ones, **_checked(transformation))


class _WithGap(Unitation):
    _parameters: tuple[str, ...] = ("n_var", "k")
    _k: int

    @property
    def k(self) -> int:
        """The width of the hard region."""
        return self._k

    def _check(self, n_var: int, k: int) -> tuple[int, int, np.ndarray]:
        n, ones = _ones(n_var)
        self._k = checks.integer(f"k (in 1..n_var = {n})", k, 1, n)
        return n, self._k, ones


class Jump(_WithGap):
    """OneMax with a gap of k - 1 levels of low fitness just before the optimum.

    The fitness is `ones + k`, except in the gap `n - k < ones < n`, where it is `n - ones`
    (Droste, Jansen and Wegener 2002, as in Doerr 2019). `mask`, `permutation` and `seed` are as
    for `Unitation`.

    Examples:
        >>> Jump(5, 3).values.tolist()
        [3.0, 4.0, 5.0, 2.0, 1.0, 8.0]
    """

    def __init__(self, n_var: int, k: int, **transformation: Any) -> None:
        n, k, ones = self._check(n_var, k)
        super().__init__(
            np.where((n - k < ones) & (ones < n), n - ones, ones + k), **_checked(transformation)
        )


class OffsetJump(_WithGap):
    """Jump with its gap moved `offset` levels away from the optimum.

    The fitness is `ones + k`, except in the gap `end - k < ones < end`, where it is `end - ones`,
    with `end = n - offset`. An offset of 0 is `Jump`, and one of n/4 - k is Witt's JumpOffset
    (FOGA 2021). `mask`, `permutation` and `seed` are as for `Unitation`.
    """

    _parameters = ("n_var", "k", "offset")

    def __init__(self, n_var: int, k: int, offset: int, **transformation: Any) -> None:
        n, k, ones = self._check(n_var, k)
        self._offset = checks.integer("offset", offset, 0, n - k)
        end = n - self._offset
        super().__init__(
            np.where((end - k < ones) & (ones < end), end - ones, ones + k),
            **_checked(transformation),
        )

    @property
    def offset(self) -> int:
        """The levels between the far side of the gap and the optimum."""
        return self._offset


class Cliff(_WithGap):
    """OneMax with a drop k levels before the optimum, after which it climbs again.

    The fitness is `ones` up to n - k ones, and `ones - k + 1/2` beyond (Jägersküpper and Storch
    2007, who have k = n/3). `mask`, `permutation` and `seed` are as for `Unitation`.
    """

    def __init__(self, n_var: int, k: int, **transformation: Any) -> None:
        n, k, ones = self._check(n_var, k)
        super().__init__(np.where(ones <= n - k, ones, ones - k + 0.5), **_checked(transformation))


class Plateau(_WithGap):
    """OneMax, but flat from n - k ones up to the optimum (Antipov and Doerr 2018).

    `mask`, `permutation` and `seed` are as for `Unitation`.
    """

    def __init__(self, n_var: int, k: int, **transformation: Any) -> None:
        n, k, ones = self._check(n_var, k)
        super().__init__(np.where(ones < n, np.minimum(ones, n - k), n), **_checked(transformation))


class Trap(Unitation):
    """The number of zeros, except that all ones has n + 1.

    This is the Trap of Droste, Jansen and Wegener (2002) with zeros and ones exchanged. `mask`,
    `permutation` and `seed` are as for `Unitation`.
    """

    _parameters = ("n_var",)

    def __init__(self, n_var: int, **transformation: Any) -> None:
        n, ones = _ones(n_var)
        super().__init__(np.where(ones < n, n - ones, n + 1), **_checked(transformation))
