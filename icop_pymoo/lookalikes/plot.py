"""The plot of a copy's values against the original's."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from .._util import checks
from ..reporting.style import COLOURS, axes
from .result import Lookalike

_MOST_POINTS = 3000  # that are drawn
_LOGARITHMIC_FROM = 30  # the ratio of the highest value to the median, both taken from the least
_MARGIN = 100  # Values are shifted to be positive, with the least this many times below the median.
_FINE_TICKS_BELOW = 100  # the ratio of a logarithmic axis's ends, below which 2 and 5 get ticks


def plot_lookalike(result: Lookalike, *, ax: Axes | None = None) -> Axes:
    """Scatter the copy's values against the original's, on the points that `agreement` is from.

    A perfect copy lies on the diagonal. Where a few high values would squeeze the others into a
    corner, the axes are logarithmic in the height above the least value shown.
    """
    if not isinstance(result, Lookalike):
        given = checks.brief(result)
        raise TypeError(f"plot_lookalike takes the result of fit_icop or lookalike, not {given}")
    rows = result.held_out[:: math.ceil(len(result.held_out) / _MOST_POINTS)]
    original, copy = result.f[rows], result.problem.evaluate(result.X[rows])[:, 0]
    ax, unit = axes(ax, (5.2, 5.0)), "f"
    least = min(original.min(), copy.min())
    median = np.sort(original)[len(rows) // 2] - least
    if original.max() - least > _LOGARITHMIC_FROM * median > 0:
        if least <= 0:
            shift = median / _MARGIN - least
            original, copy, unit = original + shift, copy + shift, f"f + {shift:.6g}"
        ax.set(xscale="log", yscale="log")
        for axis in (ax.xaxis, ax.yaxis):
            if original.max() < _FINE_TICKS_BELOW * original.min():
                axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
    ends = min(original.min(), copy.min()), max(original.max(), copy.max())
    ax.plot(ends, ends, color="0.6", linewidth=1, zorder=1)
    ax.scatter(original, copy, s=12, alpha=0.6, color=COLOURS[0], linewidths=0, zorder=2)
    ax.set(xlabel=f"The original's {unit}", ylabel=f"The copy's {unit}")
    n_points = len(result.held_out)
    ax.set_title(f"Rank correlation {result.agreement:.3f} on {n_points:,} held-out points")
    return ax
