"""The places that points visit, however often a search comes back to them."""

import numpy as np
from scipy.spatial import KDTree

_CELLS = 16  # along each variable. A search that converges soon stays within one or two.
_MOST_POINTS = 2000  # that are compared with a uniform sample
# Points crowd if few of them are the nearest point to some random place in the cube: fewer than
# this share of the number that a uniform sample has.
_CROWDED = 0.6


def first_in_each_cell(unit: np.ndarray) -> np.ndarray:
    """The rows, in their order, that are the first in a cell of a grid on the unit cube."""
    return np.sort(np.unique(np.round(_CELLS * unit), axis=0, return_index=True)[1])


def outer_points(unit: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """If the points crowd in a part of the unit cube, the rows nearest to random places in it."""
    rows = rng.permutation(len(unit))[:_MOST_POINTS]
    places, uniform = rng.random((2, len(rows), unit.shape[1]))
    nearest, usual = (np.unique(KDTree(each).query(places)[1]) for each in (unit[rows], uniform))
    return rng.permutation(rows[nearest]) if len(nearest) < _CROWDED * len(usual) else None
