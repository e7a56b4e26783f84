"""LeadingOnes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _bits
from .base import MaskedProblem


class LeadingOnes(MaskedProblem):
    """The number of ones before the first zero (Rudolph 1997). F is minus that.

    Args:
        n_var: The number of bits.
        mask: Bits to flip first, which moves the optimum.
        permutation: The order in which the bits are then read.
        seed: Draws a random mask and permutation.

    Examples:
        >>> float(LeadingOnes(4).fitness([1, 1, 0, 1]))
        2.0
    """

    def __init__(
        self,
        n_var: int,
        *,
        mask: ArrayLike | None = None,
        permutation: ArrayLike | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(n_var, mask, permutation, seed)
        table = -np.arange(self.n_var + 1)
        self._objective = _bits.objective(
            _bits.LEADING_ONES, table, self._mask[None], self._permutation
        )

    def settings(self) -> dict[str, Any]:
        return {"n_var": self.n_var, **self._transformation()}

    def _calc_pareto_front(self) -> float:
        return -self.n_var

    def _calc_pareto_set(self) -> np.ndarray:
        return ~self._mask
