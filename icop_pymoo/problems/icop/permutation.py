"""ICOPs over permutations.

Equation (1) with Kendall's distance, in plain numpy:

>>> def kendall(x, y):
...     place_x, place_y = np.argsort(x), np.argsort(y)
...     return np.sum((place_x[:, None] < place_x) & (place_y[:, None] > place_y))
>>> def f(x, seeds, values, power):
...     distances = np.array([kendall(x, seed) for seed in seeds])
...     if distances.min() == 0:
...         return values[distances.argmin()]
...     weights = 1 / distances**power
...     return weights @ values / weights.sum()

The kernel in `_idw.py` must give the same:

>>> icop = PermutationICOP.random(n_var=20, n_seeds=10, seed=1)
>>> X = np.vstack([np.random.default_rng(1).random((100, 20)).argsort(), icop.positions])
>>> plain = [f(x, icop.positions, icop.values, icop.power) for x in X]
>>> np.allclose(icop.evaluate(X)[:, 0], plain, rtol=1e-13, atol=0)
True
"""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._numba.compiling import for_kernel, in_chunks
from ..._util import checks
from ...spaces._kendall import pair_bits
from ...spaces.permutations import Permutations
from ..base import BenchmarkProblem, inherits
from ..targets import N_TARGETS, easiest_target
from . import _idw
from .real_only import refuses_real_options
from .seeds import Seeded, distinct_draws


class PermutationICOP(Seeded, BenchmarkProblem):
    """An `ICOP` over permutations, with Kendall's distance.

    That is the number of pairs of items that two orders put differently. A row lists the items 0 to
    n - 1 in order, as in pymoo. A point costs O(n_seeds * n_var**2 / 16).

    Args:
        positions: The seeds, one distinct permutation per row.
        values: The value of each seed. F is their weighted mean, and is minimised.
        power: Any positive number.

    Examples:
        >>> problem = PermutationICOP([[0, 1, 2], [2, 1, 0]], [0.0, 10.0])
        >>> problem.evaluate([[0, 1, 2], [1, 0, 2]]).ravel().tolist()
        [0.0, 2.0]
    """

    space = Permutations.name

    def __init__(self, positions: ArrayLike, values: ArrayLike, *, power: float = 2.0) -> None:
        table = checks.finite_array("positions", positions, 2)
        n_var = check_size(table.shape[1], len(table))
        super().__init__(n_var=n_var, n_obj=1, xl=0, xu=n_var - 1, vtype=int)
        self._set_seeds(Permutations(n_var).checked("positions", table), values, power)
        self._pair_bits = pair_bits(self._positions)

    @classmethod
    @refuses_real_options("permutations")
    def random(
        cls, n_var: int, n_seeds: int, *, seed: int | None = None, power: float = 2.0
    ) -> Self:
        """A problem whose seeds are distinct uniform orders, with values uniform in [0, 1]."""
        n_seeds = checks.integer("n_seeds", n_seeds, 1, checks.MAX_SEEDS)
        n_var = check_size(n_var, n_seeds)
        rng = checks.problem_generator(seed)
        seeds = distinct_draws(lambda: rng.permutation(n_var), n_seeds)
        return cls(seeds, rng.random(n_seeds), power=power)

    def settings(self) -> dict[str, Any]:
        return self._seed_settings()

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        try:  # The kernel uses the items as indices, unchecked.
            P = Permutations(self.n_var).checked("X", np.atleast_2d(self._points(X)))
        except ValueError as error:
            raise ValueError(f"{error}. To optimise {self.name()}, use PermutationGA") from None
        out["F"] = interpolated(P, self._pair_bits, self._values, self._power)

    def _targets(self, optimum: float, precision: float) -> np.ndarray | None:
        """Steps of equal size, since the values next to the optimum are well above it."""
        if not inherits(self, PermutationICOP, ["_evaluate"]):
            return None
        height = easiest_target(self) - optimum
        return np.unique(optimum + precision + np.linspace(0, height, N_TARGETS))


def interpolated(P: np.ndarray, seeds: np.ndarray, values: np.ndarray, power: float) -> np.ndarray:
    """Equation (1) at checked permutations, for seeds that are given as pair bits."""
    seeds, values = for_kernel(seeds, np.uint16), for_kernel(values)
    f = np.empty(len(P))

    def fill(start: int, stop: int) -> None:
        _idw.on_permutations(P[start:stop], seeds, values, power, f[start:stop])

    in_chunks(fill, len(P), 4 * seeds.size)
    return f


def check_size(n_var: Any, n_seeds: int) -> int:
    """The checked number of items, which must have room for so many distinct seeds."""
    n_var = checks.integer("n_var", n_var, 2, checks.MAX_ITEMS)
    n_orders = math.factorial(min(n_var, 20))  # 20! is far more seeds than are allowed.
    if n_seeds > n_orders:
        raise ValueError(f"{n_var} items have {n_orders} orders, too few; lower n_seeds")
    checks.array_size("n_seeds * n_var**2 / 32", n_seeds * n_var**2 // 32)
    return n_var
