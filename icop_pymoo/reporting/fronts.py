"""Plots of the objective space."""

from collections.abc import Sequence
from itertools import chain
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._util import checks
from ..analysis.fronts.indicators import median_surface, section
from ..analysis.records import ProblemRecord
from ..analysis.tables import Analysis, study_of
from ..analysis.words import listing
from ..problems.icop.pareto.fronts import EXPONENTS, REFERENCE
from ..problems.icop.pareto.multi_objective import MultiObjectiveICOP
from ..problems.noisy import noise_free
from ..spaces.registry import space_of
from .style import COLOURS, axes, label, legend, line_style, problem_title

_TRUE: Any = {"color": "0.15", "zorder": 1.5}


def plot_attainment(
    results: Analysis,
    problem: str,
    *,
    objectives: tuple[int, int] = (0, 1),
    at: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each algorithm's median attainment surface, beside the true front if that is known.

    At least half of the algorithm's runs found a point that dominates any point of its line. With
    more than two objectives, the plot is a section through those surfaces.

    Args:
        results: A study of several objectives.
        problem: The name of a problem in that study.
        objectives: The two along the axes, counted from 0.
        at: The values of the other objectives in the section, in order. By default it cuts the
            middle of the true front, or of the runs' fronts if they attain nothing there.
    """
    ideal, nadir = results.scale(problem)
    record = study_of(results).problems[problem]
    shown = _two_of(objectives, record.n_obj)
    hidden = [k for k in range(record.n_obj) if k not in shown]
    fronts = {name: results.fronts(problem, name) for name in results.algorithms}
    levels = _levels(record, fronts, shown) if hidden and at is None else np.zeros(record.n_obj)
    if at is not None:
        given = checks.finite_array("at", np.atleast_1d(at), 1)
        if len(given) != len(hidden):
            raise ValueError(f"at needs {len(hidden)} values: one for each objective not shown")
        levels[hidden] = given
    surfaces = {
        name: median_surface([section(front, shown, levels) for front in own])
        for name, own in fronts.items()
        if own
    }
    ax, (low, high) = axes(ax, (5.6, 4.6)), _view(ideal[shown], nadir[shown], surfaces.values())
    lines = _draw_true_front(record, shown, levels, ax)
    for name, corners in surfaces.items():
        style = {**line_style(results.algorithms.index(name)), "linewidth": 1.3}
        if len(corners):  # The surface goes on upwards and to the right.
            far = np.maximum(high, corners.max(axis=0))
            corners = np.vstack([[corners[0, 0], far[1]], corners, [far[0], corners[-1, 1]]])
        lines[name] = ax.step(*corners.T, where="post", **style)[0]
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    remarks = [f"F[{shown[0]}]"]
    if hidden:
        where = ", ".join(f"F[{k}]={levels[k]:.3g}" for k in hidden)
        remarks.append(fill(f"Section at {where}", 40))
    if absent := [label(name, 20) for name, corners in surfaces.items() if not len(corners)]:
        remarks.append(fill(f"Nothing attained by {listing(absent)}", 40))
    ax.set_xlabel("\n".join(remarks))
    ax.set_ylabel(f"F[{shown[1]}]")
    problem_title(ax, problem)
    ax.grid(alpha=0.3)
    legend(ax, list(lines.values()), list(lines), loc="best")
    return ax


def _two_of(objectives: Any, n_obj: int) -> list[int]:
    given = checks.one_or_several(objectives, 2)
    shown = [checks.integer("each of objectives", k, 0, n_obj - 1) for k in given]
    if len(shown) != 2 or shown[0] == shown[1]:
        raise ValueError(f"objectives must name two different ones, not {checks.brief(objectives)}")
    return shown


def _levels(
    record: ProblemRecord, fronts: dict[str, list[np.ndarray]], shown: list[int]
) -> np.ndarray:
    """Where to cut: through the known front, unless no algorithm attains anything there."""
    candidates = []
    if record.front_shape is not None:
        candidates.append(np.full(record.n_obj, record.n_obj ** -EXPONENTS[record.front_shape]))
    elif record.front is not None:
        candidates.append(_middle(np.array(record.front), shown))
    found = np.vstack([np.empty((0, record.n_obj)), *chain(*fronts.values())])
    if len(found):
        candidates += [_middle(found, shown), found.max(axis=0)]

    def attained(levels: np.ndarray) -> bool:
        sections = ([section(front, shown, levels) for front in own] for own in fronts.values())
        return any(len(median_surface(each)) for each in sections)

    fallback = candidates[0] if candidates else np.zeros(record.n_obj)
    return next(filter(attained, candidates), fallback)


def _middle(points: np.ndarray, shown: list[int]) -> np.ndarray:
    """One quantile of all objectives, such that each that is hidden leaves half of the points."""
    ranks = np.delete(points.argsort(axis=0).argsort(axis=0), shown, axis=1)
    rank = np.quantile(ranks.max(axis=1, initial=0), 0.5 ** ranks.shape[1], method="higher")
    return np.sort(points, axis=0)[rank]


def _view(ideal: np.ndarray, nadir: np.ndarray, surfaces: Any) -> tuple[np.ndarray, np.ndarray]:
    """From the ideal to the reference point, or as far as it takes to show each surface."""
    unit, low, high = nadir - ideal, np.zeros(2), np.full(2, REFERENCE)
    for scaled in ((corners - ideal) / unit for corners in surfaces if len(corners)):
        low = np.minimum(low, scaled.min(axis=0))
        high = np.maximum(high, 1.15 * scaled[scaled.max(axis=1).argmin()])
    return ideal + unit * (low - 0.03 * (high - low)), ideal + unit * high


def _draw_true_front(
    record: ProblemRecord, shown: Sequence[int], levels: np.ndarray, ax: Axes
) -> dict[str, Any]:
    if record.front_shape is not None:
        q = EXPONENTS[record.front_shape]
        left = max(1 - (np.delete(levels, shown).clip(min=0) ** (1 / q)).sum(), 0)
        share = np.sin(np.linspace(0, np.pi / 2, 200)) ** 2
        (line,) = ax.plot((left * share) ** q, (left * (1 - share)) ** q, "--", lw=1, **_TRUE)
        return {"true front": line}
    if record.front is None:
        return {}
    points = section(np.array(record.front), shown, levels)
    return {"true front, sampled": ax.plot(*points.T, ".", ms=2, **_TRUE)[0]}


def plot_objectives(
    problem: MultiObjectiveICOP,
    *,
    objectives: tuple[int, int] = (0, 1),
    n_samples: int = 10_000,
    seed: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw two objectives of uniform points, with the decoys and the front.

    With more than two objectives this is a projection, in which the front fills an area.
    """
    if not isinstance(problem := noise_free(problem), MultiObjectiveICOP):
        raise TypeError(f"plot_objectives needs a MultiObjectiveICOP, not {checks.brief(problem)}")
    shown = _two_of(objectives, problem.n_obj)
    size = checks.integer("n_samples", n_samples, 1, checks.MAX_SAMPLES)
    checks.array_size("n_samples * n_var", size * problem.n_var)
    X = space_of(problem).sample(size, checks.problem_generator(seed).spawn(1)[0])
    ax = axes(ax, (5.0, 4.6))
    layers: dict[str, tuple[np.ndarray, Any]] = {
        "uniform points": (problem.evaluate(X), {"s": 3, "c": COLOURS[0], "alpha": 0.3, "lw": 0}),
        "the front": (problem.pareto_front(), {"s": 3, "c": COLOURS[1], "lw": 0}),
        "decoys": (problem.evaluate(problem.positions), {"s": 22, "c": "white", "ec": "black"}),
    }
    handles = [ax.scatter(*F[:, shown].T, **style) for F, style in layers.values()]
    ax.set(xlabel=f"F[{shown[0]}]", ylabel=f"F[{shown[1]}]")
    ax.set_title(f"A {problem.front} front of {problem.n_obj} objectives")
    free = "lower left" if problem.n_obj == 2 and problem.front != "convex" else "upper right"
    legend(ax, handles, list(layers), loc=free, markerscale=1.6)
    return ax
