"""Plots of a study's results."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..analysis import metrics
from ..analysis.ecdf import ecdf
from ..analysis.tables import Analysis, best_known, study_of
from ..running.trace import HUGE
from .coverage import plane
from .style import axes, label, legend, line_style, problem_title

_LEGEND_INSIDE = 6  # algorithms, up to which the legend fits inside the axes
_CURVE_POINTS = 150  # enough for a smooth line
_LEAST_HEIGHT = 1e-16  # on a log axis, if the precision is 0: about the rounding of 1
# A value is cut off if it lies this many spans of the targets above them, as a penalty does.
_FAR, _FAR_ON_LOG_AXIS = 100, 1e8


def plot_ecdf(
    results: Analysis,
    problem: str | None = None,
    *,
    per_dimension: bool = False,
    restarts: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw the share of (run, target) pairs reached over time, on one problem or on all.

    A dotted line marks each budget. Past its budget a problem adds nothing, or with `restarts` only
    simulated runs. The options are those of `Results.ecdf`.
    """
    table, ax = ecdf(results, problem, per_dimension, restarts), axes(ax)
    lines = [
        ax.step(table.index, table[name], where="post", **line_style(index))[0]
        for index, name in enumerate(results.algorithms)
        if name in table
    ]
    shown = results.problems.loc[results.overall().ranks.index if problem is None else [problem]]
    budgets = sorted(set(shown["budget"] / (shown["n_var"] if per_dimension else 1)))
    ends = [ax.axvline(budget, color="0.3", linestyle=":", linewidth=1) for budget in budgets]
    ax.set(xscale="log", ylim=(0, 1.02), ylabel="Share of targets reached")
    ax.set_xlabel(table.index.name.capitalize() + (", with simulated restarts" if restarts else ""))
    ax.set_title(label(problem or results.title))
    ax.grid(alpha=0.3)
    beside = {"bbox_to_anchor": (1, 1)} if len(lines) > _LEGEND_INSIDE else {}
    legend(ax, [*lines, ends[0]], [*table, "a budget ends"], loc="upper left", **beside)
    return ax


def plot_convergence(results: Analysis, problem: str, *, ax: Axes | None = None) -> Axes:
    """Draw the median best value over time, in a band from the lower to the upper quartile.

    A run that has ended keeps its last value. Where the optimum is known, the axis shows the
    height above it, down to the study's precision. Values far above all targets are cut off.

    With several objectives it shows the gap to the exact hypervolume, or else to the best known.
    Above the dotted line no point dominates the reference point yet, and the least distance from
    doing so is added to the gap.
    """
    targets, study, ax = results.targets(problem), study_of(results), axes(ax)
    record, kind = study.problems[problem], study.kind
    grid = np.unique(np.geomspace(1, record.budget, _CURVE_POINTS).round())
    known, lines, zero, drawn = record.optimum is not None, {}, {}, [np.empty(0)]
    logarithmic = known and not record.values_in_steps
    base, least = record.optimum or 0.0, study.tie or _LEAST_HEIGHT
    if kind.has_fronts:
        logarithmic, base = True, base if known else best_known(results, problem)
        if base < 0:
            zero["hypervolume 0"] = ax.axhline(-base, color="0.3", linestyle=":", linewidth=1)
    for index, algorithm in enumerate(results.algorithms):
        curves = [metrics.best_so_far(run.trace, grid) for run in study.runs_of(problem, algorithm)]
        if not curves:
            continue
        bands = np.sort(curves, axis=0) - base
        bands = bands.clip(min=least) if logarithmic else bands
        low, high = np.quantile(bands, [0.25, 0.75], axis=0, method="inverted_cdf")
        quartiles = np.array([low, metrics.median(bands), high])
        low, middle, high = np.where(abs(quartiles) < HUGE, quartiles, np.nan)
        band = ~np.isnan(low + high)
        drawn += [low[band], middle, high[band]]
        style = line_style(index)
        lines[algorithm] = ax.step(grid, middle, where="post", **style)[0]
        ax.fill_between(grid, low, high, step="post", color=style["color"], alpha=0.15, lw=0)
    ax.set(xscale="log", xlim=(1, max(10, record.budget)))
    ax.set(xlabel="Evaluations", ylabel=kind.height if known else kind.height_without_optimum)
    values = np.concatenate(drawn)
    if len(values := values[~np.isnan(values)]):
        _fit_view(ax, values, targets - base, logarithmic)
    if kind.has_fronts:
        ax.set_xlim(right=1.2 * max(10, record.budget))  # so that a last step shows
        _fit_gaps(ax, np.ravel([line.get_ydata() for line in lines.values()]), least, values, -base)
    if (results.runs["best_f"][results.runs["problem"] == problem] <= -HUGE).any():
        ax.set_xlabel(f"Evaluations (values below {-HUGE:g} are not drawn)")
    problem_title(ax, problem)
    ax.grid(alpha=0.3)
    legend(ax, [*lines.values(), *zero.values()], [*lines, *zero], loc="lower left")
    return ax


def _fit_gaps(ax: Axes, medians: np.ndarray, least: float, drawn: np.ndarray, whole: float) -> None:
    """Keep the axis near the medians. The best run's own gap is 0, and would take up all of it."""
    if len(gaps := medians[medians > least]):
        low, high = ax.get_ylim()
        ax.set_ylim(max(low, gaps.min() / 4), min(high, 2 * max(drawn.max(), whole)))


def _fit_view(ax: Axes, values: np.ndarray, targets: np.ndarray, logarithmic: bool) -> None:
    """Scale the axis to the values, but for those so far above the targets that they hide all."""
    if logarithmic:
        ax.set_yscale("log")
    if not np.isfinite(targets).all() or len(targets) < 2:
        return
    far = targets[0] + np.ptp(targets) * (_FAR_ON_LOG_AXIS if logarithmic else _FAR)
    ordinary = values[values <= far]
    if 0 < len(ordinary) < len(values) and np.ptp(ordinary) > 0:
        low, high = ordinary.min(), ordinary.max()
        margin = 0.05 * (high - low)
        ax.set_ylim((low / 2, high * 2) if logarithmic else (low - margin, high + margin))


def placed_ranks(
    results: Analysis, features: pd.DataFrame | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The features and the ranks of the problems that have both."""
    table = results.problems if features is None else features
    if not isinstance(table, pd.DataFrame) or not {"fdc", "dm"} <= set(table):
        raise TypeError("features must be a table with fdc and dm, such as suite.features()")
    if len(results.problems) and not table.index.isin(results.problems.index).any():
        raise ValueError("features names none of the study's problems; index it by their names")
    ranks = results.overall().ranks
    places = table[["fdc", "dm"]].reindex(ranks.index).dropna()
    return places, ranks.loc[places.index]


def plot_rank_map(
    results: Analysis,
    algorithm: str,
    features: pd.DataFrame | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw each problem in the FDC-DM plane, coloured by the algorithm's rank on it.

    `features` is as for `Results.report`.
    """
    if algorithm not in results.algorithms:
        raise ValueError(f"no algorithm {algorithm!r}; there are {', '.join(results.algorithms)}")
    places, ranks = placed_ranks(results, features)
    if places.empty:
        raise ValueError("the problems carry no features; pass features=suite.features()")
    ax, k = plane(axes(ax)), len(results.algorithms)
    style = {"cmap": "RdYlBu_r", "vmin": 1, "vmax": max(k, 2), "edgecolors": "0.3", "lw": 0.5}
    dots = ax.scatter(places["fdc"], places["dm"], c=ranks[algorithm], clip_on=False, **style)  # type: ignore[arg-type]
    bar = ax.figure.colorbar(dots, ax=ax, ticks=range(1, k + 1), label="Rank (1 is best)")
    bar.ax.invert_yaxis()
    ax.set_title(label(algorithm))
    return ax
