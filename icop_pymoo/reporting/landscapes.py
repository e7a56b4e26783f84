"""Plots of one landscape, and of the search that made it."""

from itertools import combinations
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .._util import checks
from ..generation.evolve import Evolved
from ..landscape.features import check_has_landscape, sample_landscape
from ..landscape.measures.fdc import FDC
from ..problems.icop.box import BoxICOP
from ..problems.icop.pareto.multi_objective import MultiObjectiveICOP
from ..problems.noisy import noise_free
from ..problems.optimum.known import known_optimum
from ..spaces.box import Box
from ..spaces.registry import space_of
from .style import COLOURS, axes, legend, line_style

_OPTIMUM = {"marker": "*", "s": 220, "c": COLOURS[1], "edgecolors": "white", "zorder": 4}
_SEED: Any = {"c": "white", "edgecolors": "black", "zorder": 3, "clip_on": False}


def plot_landscape(
    problem: Problem,
    *,
    variables: tuple[int, int] = (0, 1),
    resolution: int = 200,
    ax: Axes | None = None,
) -> Axes:
    """Draw a landscape: a curve in one dimension, a map in two, else a slice through the optimum.

    An ICOP's seeds are marked, except in a slice, where they do not lie in the plane. Heavier
    seeds are larger, and the title names any shape. Of a `MultiObjectiveICOP` it draws the `excess`
    and the Pareto set, which above two dimensions is projected onto the slice.

    Args:
        problem: A bounded problem over real vectors. Without a known optimum, the slice goes
            through the centre of the box.
        variables: The two variables along the axes, counted from 0.
        resolution: The points along each axis.
    """
    check_has_landscape(problem, "plot_landscape")
    problem = noise_free(problem) if problem.n_obj > 1 else problem
    space = space_of(problem)
    if space.homogeneous or not isinstance(space, Box):
        raise ValueError(
            f"plot_landscape needs a real box, and {problem.name()} takes {space.noun}; on bit "
            "strings and permutations, use plot_fitness_distance"
        )
    if not problem.has_bounds():
        raise ValueError(f"plot_landscape needs a real box; give {problem.name()} xl and xu")
    n_var, several = problem.n_var, isinstance(problem, MultiObjectiveICOP)
    if several:
        middle = problem.pieces[len(problem.pieces) // 2].mean(axis=0, keepdims=True)
        optima, height, values = middle, "Excess over the front", problem.excess
    else:
        optima, height = known_optimum(problem).points, "f"
        values = lambda X: problem.evaluate(X, return_values_of=["F"])[:, 0]  # noqa: E731
    seeded = isinstance(problem, BoxICOP)
    resolution = checks.integer("resolution", resolution, 2, 2000)
    shown = [checks.integer("each of variables", k, 0, n_var - 1) for k in variables[:n_var]]
    if len(set(shown)) != min(n_var, 2):
        raise ValueError(
            f"variables must name two different variables, not {checks.brief(variables)}"
        )
    checks.array_size("resolution**2 * n_var", resolution**2 * n_var)
    centre = (problem.xl + problem.xu) / 2 if optima is None else optima[0]
    ticks = [np.linspace(problem.xl[k], problem.xu[k], resolution) for k in shown]
    if optima is not None:  # A narrow basin would fall between the grid's lines.
        ticks = [np.union1d(t, centre[k]) for t, k in zip(ticks, shown, strict=True)]
    if n_var == 1 and seeded:
        ticks = [np.union1d(ticks[0], problem.positions)]
    grid = np.meshgrid(*ticks)
    X = np.tile(centre, (grid[0].size, 1))
    X[:, shown] = np.column_stack([axis.ravel() for axis in grid])
    f = values(X).reshape(grid[0].shape)

    def place(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if n_var == 1:
            return points[:, 0], values(points)
        return points[:, shown[0]], points[:, shown[1]]

    ax = axes(ax, (5.6, 4.6))
    if n_var == 1:
        ax.plot(ticks[0], f, color=COLOURS[0])
    else:
        ax.figure.colorbar(ax.contourf(*grid, f, levels=30), ax=ax, label=height)
    ax.set(xlabel=f"x[{shown[0]}]", ylabel=height if n_var == 1 else f"x[{shown[1]}]")
    titles = _shape_in_words(problem) if seeded else []
    if n_var > 2:
        through = "a point of the Pareto set" if several else "the optimum"
        titles.insert(0, f"Slice through {'the centre' if optima is None else through}, {n_var}-D")
    elif seeded:
        sizes = 22 * np.sqrt(problem.weights / np.median(problem.weights)).clip(0.2, 5)
        ax.scatter(*place(problem.positions), s=sizes, **_SEED)  # type: ignore[misc]
    for piece in problem.pieces if several else ():
        edges = np.vstack([piece[[a, b]] for a, b in combinations(range(len(piece)), 2)])
        for x, y in zip(*(each.reshape(-1, 2) for each in place(edges)), strict=True):
            style: Any = {"lw": 2.5} if n_var <= 2 else {"lw": 1, "ls": ":"}
            ax.plot(x, y, color=COLOURS[1], zorder=4, **style)
    if optima is not None and (n_var > 2 or not several):
        ax.scatter(*place(optima[: 1 if n_var > 2 else None]), clip_on=False, **_OPTIMUM)  # type: ignore[arg-type]
    if titles:
        ax.set_title("\n".join(titles))
    return ax


def _shape_in_words(problem: BoxICOP) -> list[str]:
    """One line, or none for a plain distance."""
    parts = [f"condition {problem.condition:g}"] if problem.condition > 1 else []
    if problem.ruggedness:
        parts.append(f"ruggedness {problem.ruggedness:g}")
    if parts and problem.n_var > 1:
        parts.append("rotated" if problem.rotated else "aligned")
    return [", ".join(parts).capitalize()] if parts else []


def plot_fitness_distance(
    problem: Problem,
    *,
    n_samples: int = 2048,
    seed: int = 0,
    optima: ArrayLike | Literal["best"] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Scatter f against the distance to the nearest optimum: the picture behind FDC.

    The options are those of `measure`.
    """
    landscape, _ = sample_landscape(problem, n_samples, seed, optima)
    if landscape.optima is None:
        raise ValueError(f"the optimum of {problem.name()} is unknown; give it as optima=")
    ax = axes(ax)
    ax.scatter(landscape.distance, landscape.f, s=6, alpha=0.4, color=COLOURS[0], linewidths=0)
    scale = landscape.points.distance_label
    goal, height = (
        ("nearest optimum", "f") if problem.n_obj == 1 else ("Pareto set", "Excess over the front")
    )
    ax.set(xlabel=f"Distance to the {goal} ({scale})", ylabel=height)
    ax.set_title(f"FDC {FDC().of(landscape):.2f} on these {n_samples:,} points")
    return ax


def plot_progress(result: Evolved, *, ax: Axes | None = None) -> Axes:
    """Draw the course of `evolve_icop`: each measure, its target (dotted), and the polishing."""
    ax, history = axes(ax), result.history
    handles: list[object] = []
    for index, (name, goal) in enumerate(result.targets.items()):
        handles += ax.plot(history.n_eval, history[name], **line_style(index))
        if not isinstance(goal, str):
            ax.axhline(goal, color=line_style(index)["color"], linestyle=":", linewidth=1)
    names = [f"{name} (target {goal})" for name, goal in result.targets.items()]
    if (polishing := history.phase == "polish").any():
        style = {"color": "0.92", "transform": ax.get_xaxis_transform(), "zorder": 0}
        handles.append(ax.fill_between(history.n_eval, 0, 1, where=polishing, **style))  # type: ignore[arg-type]
        names.append("polishing")
    legend(ax, handles, names)
    ax.set(xlabel="Evaluations", ylabel="Measure, as the search saw it")
    return ax
