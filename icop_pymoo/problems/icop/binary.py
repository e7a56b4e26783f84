"""ICOPs over bit strings."""

from typing import Any, Self

from numpy.typing import ArrayLike

from ..._util import checks
from ...spaces.bits import is_bits
from ..bits import _bits
from ..bits.base import BitProblem, length
from .real_only import refuses_real_options
from .seeds import Seeded, distinct_draws


class BinaryICOP(Seeded, BitProblem):
    """An `ICOP` over bit strings, with Hamming distance: the number of bits that differ.

    Args:
        positions: The seeds, one distinct bit string per row.
        values: The value of each seed. F is their weighted mean, and is minimised.
        power: Any positive number.

    Examples:
        >>> problem = BinaryICOP([[0, 0, 0], [1, 1, 1]], [0.0, 10.0])
        >>> problem.evaluate([[0, 0, 0], [0, 0, 1]]).ravel().tolist()
        [0.0, 2.0]
    """

    def __init__(self, positions: ArrayLike, values: ArrayLike, *, power: float = 2.0) -> None:
        seeds = checks.finite_array("positions", positions, 2)
        if not is_bits(seeds):
            raise ValueError("positions must hold only bits (0 or 1); for real vectors use ICOP")
        super().__init__(seeds.shape[1])
        self._set_seeds(seeds.astype(bool), values, power)
        self._objective = _bits.objective(
            _bits.INTERPOLATED, self._values, self._positions, power=self._power
        )

    @classmethod
    @refuses_real_options("bit strings")
    def random(
        cls, n_var: int, n_seeds: int, *, seed: int | None = None, power: float = 2.0
    ) -> Self:
        """A problem whose seeds are distinct uniform strings, with values uniform in [0, 1]."""
        n_var = length(n_var)
        n_seeds = checks.integer("n_seeds", n_seeds, 1, min(checks.MAX_SEEDS, 1 << n_var))
        checks.array_size("n_seeds * n_var", n_seeds * n_var)
        rng = checks.problem_generator(seed)
        seeds = distinct_draws(lambda: rng.random(n_var) < 0.5, n_seeds)
        return cls(seeds, rng.random(n_seeds), power=power)

    def settings(self) -> dict[str, Any]:
        return {**self._seed_settings(), "positions": self._positions.astype(int).tolist()}
