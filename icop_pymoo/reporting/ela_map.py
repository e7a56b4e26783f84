"""A projection of the space of the ELA features."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..analysis.words import count, listing
from ..landscape.ela.distance import position
from ..landscape.ela.features import NAMES
from .style import label, legend, marker_style


def draw_ela_map(tables: Mapping[str, pd.DataFrame], ax: Axes) -> Axes:
    """Draw the problems on the first two principal components of their scaled features."""
    places = {name: _places(table) for name, table in tables.items()}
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
    legend(ax, handles, names, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    if lost := [p for name, table in places.items() for p in table.index.drop(placed[name].index)]:
        titles[0] += f"\nUnplaced (flat or not measurable): {label(listing(lost), 70)}"
    ax.set(xlabel=titles[0], ylabel=titles[1])
    ax.set_aspect("equal", adjustable="datalim")
    ax.grid(alpha=0.3)
    return ax


def _places(table: pd.DataFrame) -> pd.DataFrame:
    """Each problem is scaled for its own dimension."""
    rows = [position(row, row["n_var"]) for row in table.to_dict("records")]
    return pd.DataFrame(rows, table.index, NAMES, dtype=float)


def _short(name: str) -> str:
    return name.partition(".")[2].removesuffix(".adj_r2")
