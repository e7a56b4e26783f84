"""L-BFGS-B on named arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from .model import Arrays


class Free(NamedTuple):
    """An array that may change: its start, the size of a typical step, and its bounds.

    An entry whose step is 0 stays as it is.
    """

    start: Any
    step: Any
    least: Any = -np.inf
    most: Any = np.inf


def descend(
    loss: Callable[[Arrays], tuple[float, Arrays]], free: dict[str, Free], steps: int
) -> tuple[Arrays, float]:
    """The arrays after about `steps` calls of the loss, and their loss."""
    shapes = {name: np.shape(each.start) for name, each in free.items()}
    ends = np.cumsum([np.size(each.start) for each in free.values()])

    def flat(field: str) -> np.ndarray:
        parts = (np.full(shapes[name], getattr(each, field), float) for name, each in free.items())
        return np.concatenate([part.ravel() for part in parts])

    start, step, least, most = map(flat, Free._fields)
    unit = np.where(step > 0, step, 1)

    def named(x: np.ndarray) -> Arrays:
        parts = np.split(np.clip(start + x * step, least, most), ends[:-1])
        return {name: part.reshape(shapes[name]) for name, part in zip(free, parts, strict=True)}

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(named(x))
        return value, step * np.concatenate([np.ravel(gradient[name]) for name in free])

    result = minimize(
        objective,
        np.zeros(len(start)),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds((least - start) / unit, (most - start) / unit),
        options={"maxfun": steps, "maxiter": steps, "maxcor": 20, "ftol": 1e-6, "gtol": 0},
    )
    return named(result.x), result.fun
