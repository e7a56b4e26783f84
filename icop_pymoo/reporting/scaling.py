"""Plots of how performance changes with the dimension."""

import math
from collections.abc import Iterable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._util import checks
from ..analysis.ecdf import ecdf
from ..analysis.export.paper_tables import ert_table
from ..analysis.records import ProblemRecord
from ..analysis.tables import Analysis, compared_part, study_of
from ..analysis.words import listing
from .style import axes, label, legend, line_style

_ASIDE = 1.15  # the factor in the dimension over which triangles spread, so that none hides another
_MAX_TICKS = 10


def plot_scaling(
    results: Analysis,
    function: int | str | None = None,
    *,
    target: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw performance against the dimension: on one function, or on all problems.

    On one function it is ERT per dimension, over all instances, as COCO draws it. Where no run
    hit, a triangle marks the total evaluations spent, a lower bound on ERT. On all problems it is
    the share of targets reached within the budget.

    Args:
        results: A study in several dimensions.
        function: A value of `results.problems.function`, or a name such as "BBOB f3".
        target: With a function, the height above the optimum; by default the study's precision.
    """
    if function is None:
        if target is not None:
            raise ValueError("a target needs a function; without one, all targets count")
        return _plot_shares(results, ax)
    records = study_of(results).problems
    family = _family(records.values(), function)
    part = results.select([name for name, each in records.items() if each.family == family])
    table = ert_table(part, target, None, pool_instances=True, tested=False)
    ax = axes(ax)
    lines = draw_ert(results, table, ax)
    ax.set_title(f"{label(family)}, to within {table['target'].iloc[0]:g}")
    legend(ax, list(lines.values()), list(lines), loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def draw_ert(results: Analysis, table: pd.DataFrame, ax: Axes) -> dict[str, Line2D]:
    """Draw one function's rows of the ERT table. Returns what a legend needs."""
    lines = {}
    for index, name in enumerate(results.algorithms):
        rows = table[table["algorithm"] == name].groupby("n_var")[["spent", "hits"]].sum()
        n_var, hit, style = rows.index.to_numpy(), rows["hits"] > 0, line_style(index)
        heights = rows["spent"] / rows["hits"].clip(lower=1) / n_var
        (lines[name],) = ax.plot(n_var, heights.where(hit), marker="o", ms=4.5, **style)
        aside = _ASIDE ** ((index + 0.5) / len(results.algorithms) - 0.5)
        ax.plot(n_var[~hit] * aside, heights[~hit], "^", ms=5, color=style["color"], mfc="none")
    if (table["hits"] == 0).any():
        lines["no hit: a lower bound"] = Line2D([], [], marker="^", ls="", color="0.3", mfc="none")
    ax.set(yscale="log", ylabel="ERT / dimension")
    _dimension_axis(ax, sorted(set(table["n_var"])))
    return lines


def _plot_shares(results: Analysis, ax: Axes | None) -> Axes:
    parts = compared_part(results).by("n_var")
    reached = {n_var: ecdf(part, None, False, False).iloc[-1] for n_var, part in parts.items()}
    table = pd.DataFrame(reached).T
    ax = axes(ax)
    lines = [
        ax.plot(table.index, table[name], marker="o", ms=4.5, **line_style(index))[0]
        for index, name in enumerate(results.algorithms)
    ]
    ax.set(ylim=(0, 1.02), ylabel="Share of targets reached", title=label(results.title))
    _dimension_axis(ax, list(table.index))
    legend(ax, lines, results.algorithms, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _dimension_axis(ax: Axes, dimensions: list[int]) -> None:
    ax.set(xscale="log", xlabel="Dimension", xlim=(dimensions[0] / 1.2, dimensions[-1] * 1.2))
    ticks = dimensions[:: math.ceil(len(dimensions) / _MAX_TICKS)]
    ax.set_xticks(ticks, [f"{n:,}" for n in ticks])
    ax.set_xticks([], minor=True)
    ax.grid(alpha=0.3)


def _family(problems: Iterable[ProblemRecord], function: int | str) -> str:
    records = [each for each in problems if each.family is not None]
    families = [str(each.family) for each in records]
    matching = list({each.family: None for each in records if each.function == function})
    if function in families or len(matching) == 1:
        return str(function if function in families else matching[0])
    if not families:
        raise ValueError("no problem carries a `function`; leave it out, to draw all problems")
    raise ValueError(
        f"{'several functions are' if matching else 'no function is'} {checks.brief(function)}; "
        f"name one of {listing(map(str, matching or families))}"
    )
