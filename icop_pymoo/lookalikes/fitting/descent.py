"""L-BFGS-B on named arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from .model import Arrays

# It keeps 20 corrections, twice scipy's default, and ends at a relative gain below a millionth.
_OPTIONS = {"maxcor": 20, "ftol": 1e-6, "gtol": 0}


class Free(NamedTuple):
    """An array that may change: its start, the size of a typical step, and its bounds.

    An entry whose step is 0 stays as it is.
    """

    start: Any
    step: Any
    least: Any = -np.inf
    most: Any = np.inf


def descend(
    loss: Callable[[Arrays], tuple[float, Arrays]], free: dict[str, Free], calls: int
) -> tuple[Arrays, float]:
    """The arrays and their loss after about so many calls of `loss`, which gives a gradient too."""
    shapes = {name: np.shape(each.start) for name, each in free.items()}
    ends = np.cumsum([0, *(np.size(each.start) for each in free.values())])
    slices = dict(zip(free, map(slice, ends[:-1], ends[1:]), strict=True))
    table = [np.reshape(np.broadcast_arrays(*each), (len(each), -1)) for each in free.values()]
    start, step, least, most = np.hstack(table, dtype=float)

    def named(x: np.ndarray) -> Arrays:
        entries = (start + x * step).clip(least, most)
        return {name: entries[slices[name]].reshape(shapes[name]) for name in free}

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(named(x))
        return value, step * np.concatenate([gradient[name] for name in free], axis=None)

    unit = np.where(step > 0, step, 1)
    bounds = Bounds((least - start) / unit, (most - start) / unit)
    x0, options = np.zeros(len(start)), _OPTIONS | {"maxfun": calls, "maxiter": calls}
    result = minimize(objective, x0, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return named(result.x), result.fun
