"""ICOPs over permutations, by random keys: each item has a gene, and they are sorted by it."""

import numpy as np

from ...landscape.base import Landscape
from ...problems.icop.permutation import PermutationICOP, check_size, interpolated
from ...spaces._kendall import pair_bits
from ...spaces.permutations import Permutations
from ...spaces.points import Points
from .base import Encoding, Seeds


class PermutationEncoding(Encoding):
    """Genes for a `PermutationICOP`. The landscape changes in steps, so it has no gradient."""

    space = Permutations
    default_seeds = 10
    de_variant, de_crossover = "DE/best/1/bin", 0.6
    max_variables = 200

    @classmethod
    def seeds_for(cls, n_var: int) -> int:
        return cls.default_seeds if n_var > 4 else 2

    def _check(self) -> None:
        check_size(self.n_var, self.n_seeds)

    def _problem(self, seeds: Seeds) -> PermutationICOP:
        return PermutationICOP(_orders(seeds.positions), seeds.values, power=self.power)

    def _landscape(self, seeds: Seeds, points: Points) -> Landscape:
        orders = _orders(seeds.positions)
        f = interpolated(points.X, pair_bits(orders), seeds.values, self.power)
        return Landscape(points, f, orders[:1])


def _orders(keys: np.ndarray) -> np.ndarray:
    """A permutation for each row. A repeated one has neighbours swapped until it is new."""
    orders = np.argsort(keys, axis=1, kind="stable").astype(np.int64)
    seen: set[bytes] = set()
    rng = np.random.default_rng(0)
    for order in orders:
        while (key := order.tobytes()) in seen:
            i = rng.integers(len(order) - 1)
            order[[i, i + 1]] = order[[i + 1, i]]
        seen.add(key)
    return orders
