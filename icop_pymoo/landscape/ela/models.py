"""The four regression models of `ela_meta`, on one set of points."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, solve_triangular

from ..._util import checks

MAX_VARIABLES = 50  # The largest model has 2 d**2 + d + 1 terms, and needs their square in memory.
_ROWS_AT_ONCE = 1024
# The normal equations lose digits if the other terms leave less of one's sum of squares than this.
_NEARLY_REDUNDANT = 1e-8


class Terms(NamedTuple):
    """Which of 1, x and x**2 are multiplied in each term, as columns of `Model.factors`."""

    first: np.ndarray
    second: np.ndarray


def terms_of(n_var: int, squares: bool, products: bool) -> Terms:
    """The constant; x, and x**2 if `squares`; and all pair products of those if `products`."""
    n_factors = 1 + n_var * (1 + squares)
    if not products:
        return Terms(np.zeros(n_factors, int), np.arange(n_factors))
    first, second = np.triu_indices(n_factors, 1)
    return Terms(np.append(0, first), np.append(0, second))


class Model:
    """Least squares on fixed points, by a pivoted Cholesky factor of the normal equations.

    Legendre's polynomials of the centred x stand for x and x**2. They span the same model, and keep
    the equations well conditioned. Once the factor is known, a fit never forms the terms. Points
    that do not fill their box can make terms nearly redundant; then the slower SVD does the fit.
    """

    def __init__(self, X: np.ndarray, squares: bool, products: bool) -> None:
        low, high = X.min(axis=0), X.max(axis=0)
        half = high / 2 - low / 2
        x = (X - (low / 2 + high / 2)) / np.where(half > 0, half, 1.0)
        self.factors = np.column_stack([np.ones(len(X)), x, *[1.5 * x**2 - 0.5] * squares])
        self.terms = terms_of(X.shape[1], squares, products)

    @cached_property
    def _cholesky(self) -> tuple[np.ndarray, np.ndarray, Terms] | None:
        """The upper factor for the terms at unit length, and their lengths and order in it."""
        (first, second), rows = self.terms, np.ascontiguousarray(self.factors.T)
        gram = np.zeros((len(first), len(first)))
        for start in range(0, len(self.factors), _ROWS_AT_ONCE):
            part = rows[:, start : start + _ROWS_AT_ONCE]
            columns = part[first] * part[second]
            gram += columns @ columns.T
        lengths = np.sqrt(gram.diagonal()) + 1e-150
        gram /= lengths
        gram /= lengths[:, None]
        factor, order, rank, _ = lapack.dpstrf(gram.T, tol=_NEARLY_REDUNDANT, overwrite_a=True)
        if rank < len(first):
            return None
        return factor, lengths[order - 1], Terms(first[order - 1], second[order - 1])

    def residuals(self, f: np.ndarray) -> np.ndarray:
        """What the fit leaves of f."""
        if self._cholesky is None:
            checks.array_size("points * terms of the model", len(f) * len(self.terms.first))
            columns = self.factors[:, self.terms.first] * self.factors[:, self.terms.second]
            return f - columns @ np.linalg.lstsq(columns, f)[0]
        factor, lengths, terms = self._cholesky
        moments = ((self.factors.T * f) @ self.factors)[terms] / lengths
        halfway = solve_triangular(factor, moments, trans="T", check_finite=False)
        coefficients = np.zeros((self.factors.shape[1],) * 2)
        coefficients[terms] = solve_triangular(factor, halfway, check_finite=False) / lengths
        return f - np.einsum("ij,ij->i", self.factors @ coefficients, self.factors)

    @property
    def adjustment(self) -> float:
        """The adjusted R**2 is 1 - adjustment * (1 - R**2)."""
        return (len(self.factors) - 1) / (len(self.factors) - len(self.terms.first))
