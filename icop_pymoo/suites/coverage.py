"""The FDC-DM grid on which coverage is counted. IL follows FDC too closely to be a third axis."""

from typing import TYPE_CHECKING

import numpy as np

from .._util import checks
from ..spaces.base import Space
from ..spaces.box import Box
from ..spaces.registry import SPACES

if TYPE_CHECKING:  # Workers load this module, and start sooner without pandas.
    import pandas as pd

FDC_DM = "fdc-dm"
BINS = 10
FDC_EDGES = np.linspace(-1.0, 1.0, BINS + 1).round(2)
DM_EDGES = np.linspace(-0.3, 0.4, BINS + 1).round(2)

Cell = tuple[int, int]  # its bins of FDC and of DM


def is_ela(measures: object) -> bool:
    """Whether a user's `measures` names the space of the ELA features, and not the grid."""
    return checks.choice("value of measures", measures, (FDC_DM, "ela")) == "ela"


def space_of_table(features: "pd.DataFrame") -> type[Space]:
    """The space whose grid a table of features is counted on. A mix has none, and is refused."""
    families = sorted({SPACES[name].family for name in features.get("space", ())})
    if len(families) > 1:
        raise ValueError(
            f"this suite mixes {' and '.join(reversed(families))} problems, whose coverage is "
            "counted apart; split it with Suite.filter"
        )
    return SPACES[families[0]] if families else Box


def dm_edges(space: type[Space]) -> np.ndarray:
    """The edges of the grid's rows. Where DM has little range, there is just one row."""
    return DM_EDGES[[0, -1]] if space.homogeneous else DM_EDGES


def cells(space: type[Space]) -> list[Cell]:
    return [(column, row) for column in range(BINS) for row in range(len(dm_edges(space)) - 1)]


def cell_of(fdc: float, dm: float, space: type[Space]) -> Cell:
    """Values off the grid count in the nearest cell."""
    return int(np.digitize(fdc, FDC_EDGES[1:-1])), int(np.digitize(dm, dm_edges(space)[1:-1]))


def places(features: "pd.DataFrame") -> list[tuple[float, float]]:
    """The FDC and DM of the problems that have both."""
    return list(features[["fdc", "dm"]].dropna().itertuples(index=False, name=None))


def occupied(features: "pd.DataFrame") -> set[Cell]:
    """The cells that hold a problem."""
    space = space_of_table(features)
    return {cell_of(fdc, dm, space) for fdc, dm in places(features)}


def unplaced(features: "pd.DataFrame") -> list[str]:
    """The problems without an FDC: the optimum is unknown or wrong, or f is flat or unmeasured."""
    return list(features.index[features["fdc"].isna()])
