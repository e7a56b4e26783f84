"""The seed solutions that define an ICOP in any space, and their weights."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._numba.compiling import for_kernel
from ..._util import checks

MAX_WEIGHT = 1e30  # and its inverse is the least, so that sums of weights cannot overflow
# Those by which a study can group its problems, as far as a kind of ICOP has them.
_SETTINGS = ("power", "metric", "front", "condition", "ruggedness", "fade", "background")


class HasSeeds:
    """A problem's seeds and power, as read-only attributes."""

    _positions: np.ndarray
    _values: np.ndarray
    _power: float

    @property
    def positions(self) -> np.ndarray:
        """The seed solutions, one per row."""
        return checks.read_only(self._positions)

    @property
    def values(self) -> np.ndarray:
        """The value at each seed. With several objectives, a row, as if `front` were linear."""
        return checks.read_only(self._values)

    @property
    def power(self) -> float:
        """The exponent of the distance in the weights `1 / d(x, seed)**power`."""
        return self._power

    def _labels(self) -> dict[str, Any]:
        found = {name: getattr(self, name, None) for name in _SETTINGS}
        settings = {name: value for name, value in found.items() if isinstance(value, str | float)}
        return {"settings": {"n_seeds": len(self._positions), **settings}}


class Seeded(HasSeeds):
    """Checked, read-only seeds, and the optimum that follows from them."""

    def _set_seeds(self, positions: np.ndarray, values: Any, power: Any) -> None:
        self._positions = positions
        self._values = checks.finite_array("values", values, 1)
        self._power = checks.positive("power", power)
        checks.integer("the number of seeds", len(positions), 1, checks.MAX_SEEDS)
        if len(self._values) != len(positions):
            raise ValueError(
                f"positions has {len(positions)} rows but values has {len(self._values)} "
                "entries; give one value for each seed"
            )
        if np.abs(self._values).max() > checks.MAX_MAGNITUDE:
            raise ValueError(f"values must lie within ±{checks.MAX_MAGNITUDE:g}; rescale them")
        check_distinct(positions)

    def _seed_settings(self) -> dict[str, Any]:
        return {
            "positions": self._positions.tolist(),
            "values": self._values.tolist(),
            "power": self._power,
        }

    def _calc_pareto_front(self) -> float:
        return self._values.min()

    def _calc_pareto_set(self) -> np.ndarray:
        return self._positions[self._values == self._values.min()]


def checked_counts(n_var: Any, n_seeds: Any) -> tuple[int, int]:
    """The size of the table of real seeds that is to be drawn."""
    n_var = checks.integer("n_var", n_var, 1, checks.MAX_REAL_VARIABLES)
    n_seeds = checks.integer("n_seeds", n_seeds, 1, checks.MAX_SEEDS)
    checks.array_size("n_seeds * n_var", n_seeds * n_var)
    return n_var, n_seeds


def checked_weights(weights: ArrayLike, n_seeds: int) -> np.ndarray:
    """A positive weight for each seed."""
    array = checks.finite_array("weights", weights, 1)
    if len(array) != n_seeds:
        raise ValueError(f"weights has {len(array)} entries for {n_seeds} seeds; give one for each")
    for extreme in (array.min(), array.max()):
        checks.number("each of weights", extreme, 1 / MAX_WEIGHT, MAX_WEIGHT)
    return array


def drawn_weights(weighted: Any, n_seeds: int, rng: np.random.Generator) -> np.ndarray | None:
    """Log-uniform from 0.1 to 10. They are drawn even if unwanted, to keep later draws the same."""
    weights = 10 ** rng.uniform(-1, 1, n_seeds)
    return weights if weighted is not None and checks.flag("weighted", weighted) else None


def with_background(
    values: np.ndarray, weights: np.ndarray, background: float
) -> tuple[np.ndarray, np.ndarray]:
    """The values and weights as the kernels take them: the background's come last."""
    if not background:
        return for_kernel(values), for_kernel(weights)
    return np.append(values, values.max()), np.append(weights, background)


def check_inside(name: str, points: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> None:
    """Refuse seeds, or the vertices of pieces, outside the box."""
    if len(outside := np.argwhere((points < lower) | (points > upper))):
        raise ValueError(
            f"row {outside[0, 0]} of {name} lies outside the box; move it, or give wider bounds "
            "as xl and xu (0 and 1 by default)"
        )


def check_distinct(positions: np.ndarray) -> None:
    first: dict[bytes, int] = {}
    for row, position in enumerate(positions + 0):  # Adding 0 turns -0.0 into 0.0.
        earlier = first.setdefault(position.tobytes(), row)
        if earlier != row:
            raise ValueError(
                f"rows {earlier} and {row} of positions are duplicate seeds; remove one of them"
            )


def distinct_draws(draw: Callable[[], np.ndarray], count: int) -> list[np.ndarray]:
    """Draw until there are `count` different points."""
    points: dict[bytes, np.ndarray] = {}
    while len(points) < count:
        point = draw()
        points[point.tobytes()] = point
    return list(points.values())
