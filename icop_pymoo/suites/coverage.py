"""The grid over the FDC-DM plane on which coverage is counted."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

BINS = 10
FDC_EDGES = np.linspace(-1.0, 1.0, BINS + 1).round(2)
DM_EDGES = np.linspace(-0.3, 0.4, BINS + 1).round(2)

Cell = tuple[int, int]  # its bins of FDC and of DM; bit strings use DM bin 0 alone


def bins(values: ArrayLike, edges: np.ndarray) -> np.ndarray:
    """The bin of each value. Values off the grid count in the nearest."""
    return np.digitize(np.asarray(values, dtype=float), edges[1:-1])


def is_binary_table(features: pd.DataFrame) -> bool:
    """Whether a table of features is of bit strings. A mix has no one grid, and is refused."""
    spaces = set(features["space"]) if "space" in features else set()
    if len(spaces) > 1:
        raise ValueError(
            "this suite mixes real and binary problems, whose coverage is counted on different "
            "grids; split it with Suite.filter"
        )
    return spaces == {"binary"}


def occupied(features: pd.DataFrame) -> set[Cell]:
    """The cells that hold a problem. A problem without an FDC is unplaced."""
    placed = features.dropna(subset=["fdc", "dm"])
    columns = bins(placed["fdc"], FDC_EDGES)
    rows = 0 * columns if is_binary_table(features) else bins(placed["dm"], DM_EDGES)
    return set(zip(columns.tolist(), rows.tolist(), strict=True))


def unplaced(features: pd.DataFrame) -> list[str]:
    """The problems without an FDC: the optimum is unknown or wrong, or f is flat or unmeasured."""
    return list(features.index[features["fdc"].isna()])
