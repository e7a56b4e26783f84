"""Bit strings, with Hamming distance."""

from functools import cached_property
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from ._hamming import nearest_hamming, pack
from .base import Space, vtype_kind
from .integers import Integers
from .points import Points


class BitStrings(Points):
    """Rows of booleans, with Hamming distance / n."""

    distance_label = "Hamming distance / n"

    @cached_property
    def packed(self) -> np.ndarray:
        """The strings, as the kernels take them."""
        return pack(self.X)

    def distance_to(self, optima: np.ndarray) -> np.ndarray:
        return nearest_hamming(self.packed, pack(optima != 0)) / self.X.shape[1]

    @staticmethod
    def _uniform(n_var: int, size: int, seed: int) -> np.ndarray:
        return np.random.default_rng(seed).integers(0, 2, (size, n_var), dtype=bool)

    def _mean_distance(self, n_pairs: float) -> float:
        m, n_var = self.X.shape
        ones = self.X.sum(axis=0, dtype=float)
        return float((ones * (m - ones)).sum() / (n_pairs * n_var))


class Bits(Integers):
    """Variables with `vtype=bool`, or integers from 0 to 1."""

    name = family = "binary"
    noun = "bit strings"
    optimiser = "BGA or CompactGA (cga)"
    several_optimiser = "NSGA2 with pymoo's sampling, crossover and mutation for bits"
    pymoo_problems = frozenset({"pymoo.problems.multi.zdt.ZDT5"})
    size_label = "n"
    dtype = bool
    points = BitStrings
    homogeneous = True
    caveat = "On bit strings DM's range shrinks with n, and Jump measures like OneMax"
    place, to_unit = Space.place, Space.to_unit  # Unlike other integers, bits are not scaled.

    def __init__(self, n_var: int, lower: Any = None, upper: Any = None) -> None:
        super().__init__(n_var, lower, upper)
        self.lower, self.upper = np.maximum(self.lower, 0), np.minimum(self.upper, 1)

    @classmethod
    def recognises(cls, problem: Problem) -> bool:
        if Integers.recognises(problem) or cls.is_pymoos(problem):
            return bool(np.all(problem.xl == 0) and np.all(problem.xu == 1))
        return vtype_kind(problem) == "b"

    @classmethod
    def may_be(cls, problem: Problem, found: Space) -> bool:
        unbounded_integers = isinstance(found, Integers) and np.isinf(found.upper).all()
        return isinstance(found, cls) or bool(unbounded_integers)

    def checked(self, name: str, table: np.ndarray) -> np.ndarray:
        if not is_bits(table):
            row = np.argmin([is_bits(string) for string in table])
            raise ValueError(f"{name} must be bit strings, but row {row} holds other than 0 and 1")
        return self.typed(table)

    def neighbour(self, x: np.ndarray) -> np.ndarray:
        return np.concatenate([~x[:1], x[1:]])

    def roughly_holds(self, X: np.ndarray) -> bool:
        return is_bits(X)


def is_bits(array: np.ndarray) -> bool:
    """Whether every entry is 0 or 1."""
    return array.dtype == bool or bool(((array == 0) | (array == 1)).all())
