"""Choosing where the next problems go: in the FDC-DM plane, or in the space of the ELA features."""

import warnings
from collections import Counter
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

from ..generation.evolve import Evolved
from ..landscape.ela.distance import position
from ..landscape.ela.measures import ELA, Novelty
from ..landscape.features import DEFAULT_SAMPLES, sample_designs
from ..spaces.registry import space_named
from . import coverage
from .coverage import DM_EDGES, FDC_EDGES, Cell, cell_of
from .job import Request, SuiteJob, name_prefix
from .suite import Suite

# One attempt of exploring and polishing per try. The tolerances have the proportions of a cell,
# so the nearest landscape to a centre that is out of reach may still lie in its cell.
GRID_SEARCH = {"budget": 1000, "explore_share": 0.3, "tolerance": {"fdc": 0.05, "dm": 0.0175}}
_LOW = np.array([FDC_EDGES[0], DM_EDGES[0]])
_SIZE = np.array([FDC_EDGES[1], DM_EDGES[1]]) - _LOW
# The failures that put a cell out of reach. With varied shapes, a failure may be that one shape's.
_PATIENCE = {"given": 2, "varied": 5}

# The search is short, since there is no target to meet: any distance from the others helps.
ELA_SEARCH = {"budget": 400, "explore_share": 0.1, "tolerance": 0.05}
_CANDIDATES = 4  # for each new problem
# The distance to aim for: one feature's whole range over BBOB. Some features have no bound, so
# without it every new problem would only stretch one of those further.
_FAR = 1.0


class GridGaps:
    """The grid's state, for problems evolved with `arguments`. Positions are in cells."""

    def __init__(self, features: pd.DataFrame, arguments: dict[str, Any]) -> None:
        self._arguments, self._space = arguments, space_named(arguments["space"])
        self._patience = _PATIENCE[arguments.get("shapes", "given")]
        self._has_rows = not self._space.homogeneous
        self._points: list[np.ndarray] = []
        self._problems: Counter[Cell] = Counter()
        for fdc, dm in coverage.places(features):
            self._add(fdc, dm)
        self._tries: Counter[Cell] = Counter()
        self._failures: Counter[Cell] = Counter()

    def occupied(self) -> list[Cell]:
        """The cells that hold a problem."""
        return sorted(+self._problems)

    def fill(self, job: SuiteJob, taken: Suite, n_new: int, seed: int) -> dict[str, Problem]:
        """Evolve problems in rounds. Each round depends only on the outcome of those before it."""
        new: dict[str, Problem] = {}
        turns = count()
        while len(new) < n_new:
            requests, cells = [], {}
            for cell in self._choose(n_new - len(new)):
                while (name := self._name(cell)) in taken:
                    self._tries[cell] += 1
                arguments = {**self._arguments, "targets": self._centre(cell)}
                requests.append(Request.seeded(name, arguments, seed, next(turns)))
                cells[name] = cell
            made = job.evolve(requests, partial(self._lands_in_its_cell, cells))
            for name, cell in cells.items():
                self._tries[cell] += 1
                if name in made:
                    self._add(made[name].features["fdc"], made[name].features["dm"])
                    self._failures[cell] = 0
                else:
                    self._failures[cell] += 1
            new |= made
        return new

    def _choose(self, count: int) -> list[Cell]:
        """Up to `count` cells of the most urgent kind, each as far as can be from all before it.

        Empty cells come first, then empty cells that failed before. When no empty cell is within
        reach, those with the fewest problems come next.
        """
        urgency = {
            cell: self._patience * self._problems[cell] + self._failures[cell]
            for cell in coverage.cells(self._space)
            if self._failures[cell] < self._patience
        }
        if not urgency:
            raise ValueError("no cell of the grid can be reached; raise n_seeds or budget")
        least = min(urgency.values())
        cells = [cell for cell in urgency if urgency[cell] == least]
        centres = np.array(cells) + 0.5
        room = np.full(len(cells), np.inf)
        for point in self._points:
            room = np.minimum(room, np.linalg.norm(centres - point, axis=1))
        chosen = []
        for _ in range(min(count, len(cells))):
            best = int(np.argmax(room))
            chosen.append(cells[best])
            room = np.minimum(room, np.linalg.norm(centres - centres[best], axis=1))
            room[best] = -1.0
        return chosen

    def _centre(self, cell: Cell) -> dict[str, float]:
        fdc, dm = (_LOW + (np.array(cell) + 0.5) * _SIZE).round(3).tolist()
        return {"fdc": fdc, "dm": dm} if self._has_rows else {"fdc": fdc}

    def _lands_in_its_cell(self, cells: dict[str, Cell], name: str, result: Evolved) -> bool:
        """A result must lie inside by two standard errors, or by a quarter of a cell."""
        measured, cell = result.measured, cells[name]
        place = np.array([measured.fdc, measured.dm])
        margin = np.minimum(2 * np.array([measured.stderr.fdc, measured.stderr.dm]), 0.25 * _SIZE)
        corners = place - margin, place + margin
        return result.sound and all(cell_of(fdc, dm, self._space) == cell for fdc, dm in corners)

    def _add(self, fdc: float, dm: float) -> None:
        column, row = (np.array([fdc, dm]) - _LOW) / _SIZE
        self._points.append(np.array([column, row if self._has_rows else 0.5]))
        self._problems[cell_of(fdc, dm, self._space)] += 1

    def _name(self, cell: Cell) -> str:
        goals = [f"{name}{goal:+g}" for name, goal in self._centre(cell).items()]
        number = [str(self._tries[cell] + 1)] if self._tries[cell] else []
        return "-".join([name_prefix(self._arguments), *goals, *number])


class ElaGaps:
    """The places of the problems so far, in the space of the ELA features."""

    def __init__(self, problems: Suite, arguments: dict[str, Any]) -> None:
        self._arguments, self._n_var = arguments, arguments["n_var"]
        self._places: dict[str, np.ndarray] = {}
        for name, problem in problems.items():
            try:
                place = position(_ela_features(problem), self._n_var)
                if not np.isfinite(place).all():
                    raise ValueError("it is flat")
                self._places[name] = place
            except Exception as error:
                warnings.warn(f"{name!r} is unplaced: cannot measure it: {error}", stacklevel=4)

    def occupied(self) -> list[Any]:
        """What a resumed job must find again. It is rounded, as the last digits may move."""
        return [place.round(3).tolist() for place in self._places.values()]

    def fill(self, job: SuiteJob, taken: Suite, n_new: int, seed: int) -> dict[str, Problem]:
        """For each new problem, evolve a few away from all before it, and keep the farthest."""
        new: dict[str, Problem] = {}
        numbered = (f"{name_prefix(self._arguments)}-ela-{number}" for number in count(1))
        names = (name for name in numbered if name not in taken)
        for number, name in zip(range(n_new), names, strict=False):
            others = list(self._places.values()) or [np.zeros(len(ELA))]
            own = {**self._arguments, "targets": {Novelty(others, self._n_var): _FAR}}
            turns = range(number * _CANDIDATES, (number + 1) * _CANDIDATES)
            requests = [Request.seeded(f"{name} {turn}", own, seed, turn) for turn in turns]
            new[name] = job.evolve_best(name, requests, self._farthest)
            self._places[name] = position(new[name].features, self._n_var)
        return new

    def _farthest(self, results: list[Evolved]) -> Problem:
        best = max(results, key=lambda result: (result.sound, result.measured[Novelty.name]))
        best.problem.features |= _ela_features(best.problem)
        return best.problem


def _ela_features(problem: Problem) -> dict[str, float]:
    """As `measure` gives them, without the evaluations that the other measures would cost."""
    landscape = sample_designs(problem, DEFAULT_SAMPLES, seed=0)
    return {name: feature.of(landscape) for name, feature in ELA.items()}
