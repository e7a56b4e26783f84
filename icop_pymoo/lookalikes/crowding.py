"""The places that points visit, however often a search comes back to them."""

import numpy as np

_CELLS = 16  # along each variable. A search that converges soon stays within one or two.


def first_in_each_cell(unit: np.ndarray) -> np.ndarray:
    """The rows, in their order, that are the first in a cell of a grid on the unit cube."""
    return np.sort(np.unique(np.round(_CELLS * unit), axis=0, return_index=True)[1])
