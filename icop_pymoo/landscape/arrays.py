"""A user's arrays, checked, as a landscape."""

import numpy as np
from numpy.typing import ArrayLike

from .._util import checks
from ..spaces.base import Space
from ..spaces.bits import Bits
from ..spaces.box import Box
from ..spaces.registry import space_named
from .base import Landscape


def landscape_of(
    X: ArrayLike, f: ArrayLike, space: str | None, least: int, optima: ArrayLike | None = None
) -> Landscape:
    """The points as they are given. Without a `space`, booleans are bits and all else is real."""
    table, column = checks.finite_array("X", X, 2), np.asarray(f)
    values = checks.finite_array("f", column[:, 0] if column.shape[1:] == (1,) else column, 1)
    if len(values) != len(table):
        raise ValueError(
            f"X has {len(table)} rows but f has {len(values)} values; give one per row"
        )
    if len(table) < least:
        raise ValueError(f"this measure needs at least {least} points, not {len(table)}")
    by_dtype = Bits if np.asarray(X).dtype == bool else Box
    found = (by_dtype if space is None else space_named(space))(table.shape[1], 0, 1)
    where = None if optima is None else checked_optima(optima, found)
    found.check_measurable("X")  # Any finite bounds pass: the points are not scaled by them.
    return Landscape(found.points(found.checked("X", table)), values, where)


def checked_optima(optima: ArrayLike, space: Space) -> np.ndarray:
    """Optima as a table, with one row for each."""
    table = checks.finite_array("optima", np.atleast_2d(np.asarray(optima)), 2)
    if table.shape[1] != space.n_var:
        raise ValueError(
            f"optima needs one row of {space.n_var} variables each, not shape {table.shape}"
        )
    return space.checked("optima", table)
