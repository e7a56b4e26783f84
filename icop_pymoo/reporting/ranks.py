"""Plots of the algorithms' mean ranks."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._util import checks
from ..analysis.statistics.budget_ranks import ranks_by_budget
from ..analysis.statistics.comparisons import DECIMALS, Overall, critical_difference
from ..analysis.tables import Analysis
from ..analysis.verdict import problems_compared
from .style import axes, label, legend, line_style

Apart = Callable[[str, str], bool]  # whether a test tells two algorithms apart
_NAME: Any = {"textcoords": "offset points", "va": "center", "size": "small"}


def plot_ranks(results: Analysis, *, ax: Axes | None = None) -> Axes:
    """Draw each algorithm's mean rank. A bar joins algorithms that no test tells apart."""
    overall = results.overall()
    order, k = overall.mean_ranks, len(results.algorithms)
    ax = axes(ax, (6.4, 1.2 + 0.4 * k))
    for row, (name, rank) in enumerate(order.items()):
        ax.plot(rank, row, "o", markersize=9, color=_style(results, name)["color"])
        ax.annotate(f"{rank:.2f}", (rank, row), (9, -3), textcoords="offset points", size="small")
    bars = list(_joined(list(order.index), _by_wilcoxon(overall)))
    for number, rows in enumerate(bars):
        x = 0.9 - 0.02 * k * number
        ax.plot([x, x], rows, color="0.3", linewidth=3, solid_capstyle="round")
    ax.set_yticks(range(k), [label(name, 32) for name in order.index])
    ax.set_xlim(0.85 - 0.02 * k * len(bars), k + 0.4)
    ax.set(ylim=(k - 0.5, -0.5), xticks=range(1, k + 1))
    ax.set_xlabel(f"Mean rank over {problems_compared(results)} (1 is best)")
    ax.grid(alpha=0.3)
    return ax


def diagram_size(results: Analysis) -> tuple[float, float]:
    """The inches that suit `plot_critical_difference`."""
    longest = max(len(label(name, 28)) for name in results.algorithms)
    return max(6.4, 4.4 + 0.14 * longest), 1.5 + 0.17 * len(results.algorithms)


def plot_critical_difference(
    results: Analysis, *, test: str = "wilcoxon", ax: Axes | None = None
) -> Axes:
    """Draw Demšar's diagram: mean ranks on one axis, with bars that join what no test tells apart.

    Args:
        results: A study of at least two algorithms.
        test: "wilcoxon" joins by the tests of `overall`, as the verdict does. "nemenyi" joins those
            whose mean ranks differ by less than the critical difference, which is drawn too.
    """
    test = checks.choice("test", test, ["wilcoxon", "nemenyi"])
    overall, k = results.overall(), len(results.algorithms)
    if k < 2 or overall.ranks.empty:
        raise ValueError("the diagram needs two algorithms, and a problem with runs of all of them")
    ranks, ax = overall.mean_ranks, axes(ax, diagram_size(results))
    apart, method = _by_wilcoxon(overall), "Wilcoxon's test with Holm's correction"
    ax.plot([1, k], [0, 0], color="black", linewidth=1)
    for tick in range(1, k + 1, math.ceil(k / 12)):
        ax.plot([tick, tick], [0, 0.25], color="black", linewidth=1)
        ax.text(tick, 0.35, str(tick), ha="center", va="bottom", size="small")
    if test == "nemenyi":
        gap, method = critical_difference(k, overall.units.nunique()), "Nemenyi's test"
        apart = lambda a, b: abs(ranks[a] - ranks[b]) > gap  # noqa: E731
        ax.plot([1, 1 + min(gap, k - 1)], [1.45] * 2, "|-" if gap <= k - 1 else ":", color="black")
        ax.text(1, 1.65, f"CD = {gap:.2f}", va="bottom", size="small")
    elif not overall.enough_problems:
        method += ", which has too few problems"
    bars = list(_joined(list(ranks.index), apart))
    for number, (first, last) in enumerate(bars):
        ends = ranks.iloc[first] - 0.015 * k, ranks.iloc[last] + 0.015 * k
        ax.plot(ends, [-0.4 - 0.35 * number] * 2, color="black", linewidth=3, zorder=3)
    n_left, top, margin = math.ceil(k / 2), -0.8 - 0.35 * len(bars), 0.05 * (k - 1)
    for place, (name, rank) in enumerate(ranks.items()):
        if place < n_left:
            x, y, text = 1 - margin, top - place, f"{label(name, 28)} ({rank:.2f})"
            ax.annotate(text, (x, y), (-3, 0), ha="right", annotation_clip=False, **_NAME)
        else:
            x, y, text = k + margin, top - (k - 1 - place), f"({rank:.2f}) {label(name, 28)}"
            ax.annotate(text, (x, y), (3, 0), ha="left", annotation_clip=False, **_NAME)
        ax.plot([rank, rank, x], [0, y, y], linewidth=1.3, **_style(results, name))
    ax.set_xlim(1 - margin, k + margin)
    ax.set_ylim(top - n_left + 0.4, 2.5 if test == "nemenyi" else 1.2)
    ax.set(xticks=[], yticks=[], frame_on=False, title=label(results.title))
    caption = f"Mean rank over {problems_compared(results)}\nBars: not told apart by {method}"
    ax.set_xlabel(caption, size="small")
    return ax


def plot_ranks_by_budget(results: Analysis, *, ax: Axes | None = None) -> Axes:
    """Draw each algorithm's mean rank if the runs were cut at each budget.

    The strip on top has the leader's colour, significant or not, and is empty at a tie.
    """
    table, ax, k = ranks_by_budget(results), axes(ax), len(results.algorithms)
    x, marker = table.index.to_numpy(), "o" if len(table) == 1 else None
    lines = [ax.plot(x, table[a], marker=marker, **line_style(i))[0] for i, a in enumerate(table)]
    edges = np.concatenate([x[:1], np.sqrt(x[:-1] * x[1:]), x[-1:]])
    for start, end, (_, ranks) in zip(edges[:-1], edges[1:], table.iterrows(), strict=True):
        if len(leaders := ranks.index[ranks <= ranks.min() + 10.0**-DECIMALS]) == 1:
            ax.axvspan(start, end, 0.965, 1, color=_style(results, leaders[0])["color"], lw=0.3)
    ax.set(xscale="log", ylim=(k + 0.1, 0.9 - 0.04 * k), yticks=range(1, k + 1))
    ax.set(ylabel="Mean rank (1 is best)", title=label(results.title))
    ax.set_xlabel(f"Budget, in {table.index.name}".replace("in share", "as a share"))
    ax.margins(x=0)
    ax.grid(alpha=0.3)
    legend(ax, lines, list(table), loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _style(results: Analysis, algorithm: str) -> dict[str, Any]:
    return line_style(results.algorithms.index(algorithm))


def _by_wilcoxon(overall: Overall) -> Apart:
    differing = overall.pairs.dropna(subset="better")
    pairs = {frozenset(pair) for pair in zip(differing["a"], differing["b"], strict=True)}
    return lambda a, b: frozenset((a, b)) in pairs


def _joined(names: list[str], apart: Apart) -> Iterator[tuple[int, int]]:
    """The first and last place of each longest stretch in which no two are apart."""
    reach = 0
    for first in range(len(names)):
        last = first
        while last + 1 < len(names) and not any(
            apart(name, names[last + 1]) for name in names[first : last + 1]
        ):
            last += 1
        if last > max(first, reach):
            yield first, last
            reach = last
