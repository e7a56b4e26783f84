"""Permutations, with Kendall's distance. A row lists the items 0 to n - 1 in order."""

import math
from functools import partial
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from .._numba.compiling import in_chunks
from .._util import checks
from ._kendall import kendall_sums, nearest_kendall, pair_bits
from .base import Space, declared_name, vtype_kind
from .bits import Bits
from .integers import Integers, is_whole
from .mixed import Mixed
from .points import Points


class Orderings(Points):
    """Permutations, with Kendall's distance as a share of all pairs of items.

    Examples:
        >>> Orderings(np.array([[0, 1, 2], [1, 0, 2], [2, 1, 0]])).distance_to([[0, 1, 2]]) * 3
        array([0., 1., 3.])
    """

    distance_label = "Kendall's distance / pairs of items"

    def distance_to(self, optima: Any) -> np.ndarray:
        words = pair_bits(np.array(optima, dtype=np.int64, order="C"))
        distances = np.empty(len(self.X))

        def fill(start: int, stop: int) -> None:
            nearest_kendall(self.X[start:stop], words, distances[start:stop])

        in_chunks(fill, len(self.X), 4 * words.size)
        return distances / self._n_item_pairs

    @staticmethod
    def _uniform(n_var: int, size: int, seed: int) -> np.ndarray:
        return Permutations(n_var).sample(size, np.random.default_rng(seed))

    def _mean_distance(self, n_pairs: float) -> float:
        places = np.ascontiguousarray(self.X.argsort(axis=1).T, dtype=np.int16)
        sums = np.empty(len(places))
        in_chunks(partial(kendall_sums, places, out=sums), len(places), places.size // 4)
        return float(sums.sum() / (n_pairs * self._n_item_pairs))

    @property
    def _n_item_pairs(self) -> int:
        return max(1, math.comb(self.X.shape[1], 2))


class Permutations(Space):
    """The orders of `n_var` items, whatever bounds a problem declares."""

    name = family = "permutation"
    noun = "permutations"
    optimiser = "PermutationGA (permutation-ga)"
    several_optimiser = "NSGA2 with pymoo's sampling, crossover and mutation for permutations"
    pymoo_problems = frozenset(  # They declare integers, and the flow shop wrong bounds.
        {
            "pymoo.problems.single.flowshop_scheduling.FlowshopScheduling",
            "pymoo.problems.single.traveling_salesman.TravelingSalesman",
        }
    )
    size_label = "perm"
    dtype = np.int64
    points = Orderings
    discrete = homogeneous = True
    caveat = "On permutations DM's range shrinks with n"

    def __init__(self, n_var: int, lower: Any = None, upper: Any = None) -> None:
        super().__init__(n_var, 0, n_var - 1)

    @classmethod
    def recognises(cls, problem: Problem) -> bool:
        return Integers.recognises(problem) and cls.is_pymoos(problem)

    @classmethod
    def may_be(cls, problem: Problem, found: Space) -> bool:
        # pymoo has no way to declare permutations, so most such problems say int, or nothing.
        if isinstance(found, cls | Bits | Mixed) or declared_name(problem) is not None:
            return isinstance(found, cls)
        from_zero = np.all((found.lower == 0) | np.isinf(found.lower))
        has_room = np.all(found.upper >= found.n_var - 1)
        return vtype_kind(problem) in "iuO" and bool(from_zero and has_room)

    def holds(self, X: np.ndarray) -> np.ndarray:
        if X.shape[-1:] != (self.n_var,):
            return np.zeros(X.shape[:-1], dtype=bool)
        return (np.sort(X, axis=-1) == np.arange(self.n_var)).all(axis=-1)

    def checked(self, name: str, table: np.ndarray) -> np.ndarray:
        valid = self.holds(table)
        if not valid.all():
            row = int(np.argmin(valid))
            raise ValueError(
                f"row {row} of {name} is no permutation: {self._fault(table[row])}. A row must "
                f"list each of the items 0 to {self.n_var - 1} once"
            )
        return self.typed(table)

    def unsuitable(self, X: np.ndarray) -> str | None:
        if self.holds(X).all():
            return None
        return "asks for other points" if is_whole(X).all() else "is real-valued"

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        rows = np.tile(np.arange(self.n_var, dtype=np.int64), (size, 1))
        return rng.permuted(rows, axis=1, out=rows)

    def check_measurable(self, name: str) -> None:
        checks.integer(f"the number of items of {name}", self.n_var, 1, checks.MAX_ITEMS)

    def neighbour(self, x: np.ndarray) -> np.ndarray:
        return np.concatenate([x[:2][::-1], x[2:]])

    def other_forms(self, x: np.ndarray) -> np.ndarray:
        """A tour may start anywhere, and run either way."""
        rotations = np.array([np.roll(x, shift) for shift in range(self.n_var)])
        return np.vstack([rotations[1:], rotations[:, ::-1]])

    def _fault(self, row: np.ndarray) -> str:
        if self.holds(row - 1):
            return "it counts from 1, so subtract 1"
        not_items = row[~np.isin(row, np.arange(self.n_var))]
        if len(not_items):
            return f"it holds {float(not_items[0]):.12g}"
        return f"it holds {np.bincount(row.astype(int)).argmax()} more than once"
