"""Maps of suites: in the FDC-DM plane, or in the space of the ELA features."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from ..analysis.words import count, listing
from ..landscape.ela.distance import position
from ..landscape.ela.features import NAMES
from ..suites import coverage
from ..suites.coverage import DM_EDGES, FDC_EDGES
from ..suites.suite import Suite
from .style import axes, label, legend, marker_style

_EMPTY = "0.9"
_ABOVE = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3, "frameon": False}


def plane(ax: Axes) -> Axes:
    """Set the axes to the coverage grid."""
    ax.set(xlim=FDC_EDGES[[0, -1]], ylim=DM_EDGES[[0, -1]])
    ax.set(xlabel="FDC (deceptive to easy)", ylabel="DM (scattered to one funnel)")
    return ax


def plot_coverage(
    suites: Suite | pd.DataFrame | Mapping[str, Suite | pd.DataFrame],
    *,
    measures: str = coverage.FDC_DM,
    ax: Axes | None = None,
) -> Axes:
    """Draw suites in the FDC-DM plane, with the cells that none of them covers in grey.

    Problems without a place, because their optimum is unknown, are listed below the map.

    Args:
        suites: A suite, or several by name. A table from `Suite.features()` serves as well.
        measures: "ela" draws the space of the ELA features instead, projected on the first two
            principal components of the problems shown. Tables must then have those features.
    """
    named: Mapping[str, Any] = (
        {"suite": suites} if isinstance(suites, Suite | pd.DataFrame) else suites
    )
    if not named or not all(isinstance(each, Mapping | pd.DataFrame) for each in named.values()):
        raise TypeError("plot_coverage takes a Suite, or a mapping of names to suites")
    further = ["ela"] if coverage.is_ela(measures) else []
    tables = {
        name: each if isinstance(each, pd.DataFrame) else Suite(each).features(measures=further)
        for name, each in named.items()
    }
    if further:
        return _draw_ela_map(tables, axes(ax, (7.5, 5.6)))
    everything = pd.concat([table for table in tables.values() if len(table)] or tables.values())
    space, filled = coverage.space_of_table(everything), coverage.occupied(everything)
    ax = plane(axes(ax, (7.5, 5.6)))
    cells, heights = coverage.cells(space), coverage.dm_edges(space)
    for column, row in cells:
        size = FDC_EDGES[column + 1] - FDC_EDGES[column], heights[row + 1] - heights[row]
        colour = "white" if (column, row) in filled else _EMPTY
        corner = FDC_EDGES[column], heights[row]
        ax.add_patch(Rectangle(corner, *size, facecolor=colour, edgecolor="0.8", lw=0.5))
    handles: list[Any] = []
    names = []
    for index, (name, table) in enumerate(tables.items()):
        dm = table["dm"].astype(float).clip(*DM_EDGES[[0, -1]])
        handles.append(ax.scatter(table["fdc"], dm, clip_on=False, **marker_style(index)))
        names.append(f"{name}: {count(len(coverage.occupied(table)), 'cell')}")
    handles.append(Patch(facecolor=_EMPTY, edgecolor="0.8"))
    names.append(f"empty: {len(cells) - len(filled)} of {len(cells)}")
    legend(ax, handles, names, **_ABOVE)
    notes = [f"{space.caveat}.", "Only FDC counts."] if space.homogeneous else []
    if lost := coverage.unplaced(everything):
        notes.append(
            f"Unplaced (no known optimum, flat or not measurable): {label(listing(lost), 70)}"
        )
    ax.set_xlabel("\n".join([ax.get_xlabel(), *notes]))
    return ax


def _draw_ela_map(tables: Mapping[str, pd.DataFrame], ax: Axes) -> Axes:
    """Draw the problems on the first two principal components of their scaled features."""
    places = {name: _ela_places(table) for name, table in tables.items()}
    placed = {name: table.dropna() for name, table in places.items()}
    everything = np.vstack(list(placed.values()))
    if not len(everything):
        raise ValueError("no problem has ELA features: all are flat, or not over real vectors")
    centre = everything.mean(axis=0)
    variances, vectors = np.linalg.eigh((everything - centre).T @ (everything - centre))
    components, shares = vectors.T[:-3:-1], variances[:-3:-1] / (variances.sum() or 1.0)
    titles = []
    for number, (component, share) in enumerate(zip(components, shares, strict=True), 1):
        leading = np.argsort(-abs(component))[:2]
        component *= np.sign(component[leading[0]])
        terms = " ".join(f"{component[i]:+.2f} {_short(NAMES[i])}" for i in leading)
        titles.append(f"Component {number} ({abs(share):.0%} of the variance)\n{terms} …")
    handles = [
        ax.scatter(*components @ (table.to_numpy() - centre).T, **marker_style(index))
        for index, table in enumerate(placed.values())
    ]
    names = [f"{name}: {count(len(table), 'problem')}" for name, table in placed.items()]
    legend(ax, handles, names, **_ABOVE)
    if lost := [p for name, table in places.items() for p in table.index.drop(placed[name].index)]:
        titles[0] += f"\nUnplaced (flat or not measurable): {label(listing(lost), 70)}"
    ax.set(xlabel=titles[0], ylabel=titles[1])
    ax.set_aspect("equal", adjustable="datalim")
    ax.grid(alpha=0.3)
    return ax


def _ela_places(table: pd.DataFrame) -> pd.DataFrame:
    """Each problem is scaled for its own dimension."""
    rows = [position(row, row["n_var"]) for row in table.to_dict("records")]
    return pd.DataFrame(rows, table.index, NAMES, dtype=float)


def _short(name: str) -> str:
    return name.partition(".")[2].removesuffix(".adj_r2")
