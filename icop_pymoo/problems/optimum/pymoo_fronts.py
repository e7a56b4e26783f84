"""The fronts of pymoo's problems, where it lacks, downloads or misstates them."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ..icop.pareto.fronts import FRONT_POINTS, lattice
from .statements import ask

# Where f (1 + sin(3 pi f)) exceeds its values at all lower f. DTLZ7's front lies over these.
_DTLZ7_RANGES = (0.0, 0.2514118360889171), (0.6316265307000614, 0.8594008566447239)


def pymoo_front(problem: Any, cls: type) -> Any:
    """The front of a problem that is of pymoo's class `cls`, or None."""
    if cls.__name__ in _COMPUTED:
        return _COMPUTED[cls.__name__](problem.n_obj)
    front = partial(ask, problem, "_calc_pareto_front")
    if cls.__name__.startswith("ZDT"):  # The usual 100 are too few for IGD+. ZDT5 has just 31.
        return front(31 if cls.__name__ == "ZDT5" else FRONT_POINTS)
    parameters = inspect.signature(problem._calc_pareto_front).parameters
    if "ref_dirs" not in parameters and not cls.__name__.startswith("ScaledDTLZ"):
        return front()
    with suppress(Exception):  # It may need directions, at least above three objectives.
        return front()
    return front(lattice(problem.n_obj, FRONT_POINTS // 4))


def _plane(n_obj: int) -> np.ndarray:
    return lattice(n_obj, FRONT_POINTS) / 2


def _sphere(n_obj: int) -> np.ndarray:
    directions = lattice(n_obj, FRONT_POINTS)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _curve(n_obj: int) -> np.ndarray | None:
    if n_obj > 3:  # The curve is then only a part of the front.
        return None
    angles = np.linspace(0, np.pi / 2, FRONT_POINTS)
    across = np.cos(angles) / np.sqrt(n_obj - 1)
    return np.column_stack([*[across] * (n_obj - 1), np.sin(angles)])


def _regions(n_obj: int) -> np.ndarray | None:
    steps = round(FRONT_POINTS ** (1 / (n_obj - 1)) / 2)
    if steps < 2:  # They are too many for a sample.
        return None
    axis = np.concatenate([np.linspace(*ends, steps) for ends in _DTLZ7_RANGES])
    f = np.array(list(product(axis, repeat=n_obj - 1)))
    return np.column_stack([f, 2 * n_obj - (f * (1 + np.sin(3 * np.pi * f))).sum(axis=1)])


def _c3_planes(n_obj: int) -> np.ndarray:
    """Where the tightest of the constraints sum(f) + f_i >= 1 holds with equality."""
    directions = lattice(n_obj, FRONT_POINTS)
    return directions / (1 + directions.min(axis=1, keepdims=True))


_COMPUTED: dict[str, Callable[[int], np.ndarray | None]] = {
    **dict.fromkeys(("DTLZ1", "DC2DTLZ1"), _plane),
    **dict.fromkeys(("DTLZ2", "DTLZ3", "DTLZ4", "DC2DTLZ3"), _sphere),
    **dict.fromkeys(("DTLZ5", "DTLZ6"), _curve),
    "DTLZ7": _regions,
    **{f"WFG{i}": lambda m: _sphere(m) * np.arange(2, 2 * m + 1, 2) for i in range(4, 10)},
    "InvertedDTLZ1": lambda n_obj: 0.5 - _plane(n_obj),
    "C3DTLZ1": _c3_planes,
    # They inherit a front that their constraints mostly forbid.
    **dict.fromkeys(("DC1DTLZ1", "DC1DTLZ3", "DC3DTLZ1", "DC3DTLZ3"), lambda n_obj: None),
}
