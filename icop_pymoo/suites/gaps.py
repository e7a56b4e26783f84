"""Choosing where in the FDC-DM plane the next problems should go."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

from ..generation.evolve import Evolved
from ..spaces.registry import space_named
from . import coverage
from .coverage import DM_EDGES, FDC_EDGES, Cell, cell_of
from .job import Request, SuiteJob, name_prefix
from .suite import Suite

# One attempt of exploring and polishing per try. The tolerances have the proportions of a cell,
# so the nearest landscape to a centre that is out of reach may still lie in its cell.
SEARCH = {"budget": 1000, "explore_share": 0.3, "tolerance": {"fdc": 0.05, "dm": 0.0175}}
_LOW = np.array([FDC_EDGES[0], DM_EDGES[0]])
_SIZE = np.array([FDC_EDGES[1], DM_EDGES[1]]) - _LOW
# The failures that put a cell out of reach. With varied shapes, a failure may be that one shape's.
_PATIENCE = {"given": 2, "varied": 5}


class Gaps:
    """The grid's state, for problems evolved with `arguments`. Positions are in cells."""

    def __init__(self, features: pd.DataFrame, arguments: dict[str, Any]) -> None:
        self._arguments, self._space = arguments, space_named(arguments["space"])
        self._patience = _PATIENCE[arguments.get("shapes", "given")]
        self._cells = coverage.cells(self._space)
        self._has_rows = len(self._cells) > coverage.BINS
        self._points: list[np.ndarray] = []
        self._problems: Counter[Cell] = Counter()
        for fdc, dm in coverage.places(features):
            self._add(fdc, dm)
        self.tries: Counter[Cell] = Counter()
        self._failures: Counter[Cell] = Counter()

    def occupied(self) -> list[Cell]:
        """The cells that hold a problem."""
        return sorted(+self._problems)

    def fill(self, job: SuiteJob, taken: Suite, n_new: int, seed: int) -> dict[str, Problem]:
        """Evolve problems in rounds. Each round depends only on the outcome of those before it."""
        new: dict[str, Problem] = {}
        turns = count()
        while len(new) < n_new:
            requests = {}
            for cell in self.choose(n_new - len(new)):
                while (name := self._name(cell)) in taken:
                    self.tries[cell] += 1
                arguments = {**self._arguments, "targets": self.targets(cell)}
                request = Request.seeded(name, arguments, seed, next(turns))
                requests[cell] = replace(request, acceptable=partial(self.lands_in, cell))
            made = job.evolve(list(requests.values()))
            for cell, request in requests.items():
                self.record(cell, made[request.name].features if request.name in made else None)
            new |= made
        return new

    def choose(self, count: int) -> list[Cell]:
        """Up to `count` cells of the most urgent kind, each as far as can be from all before it.

        Empty cells come first, then empty cells that failed before. When no empty cell is within
        reach, those with the fewest problems come next.
        """
        urgency = {
            cell: self._patience * self._problems[cell] + self._failures[cell]
            for cell in self._cells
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

    def targets(self, cell: Cell) -> dict[str, float]:
        """The cell's centre, as targets."""
        fdc, dm = (_LOW + (np.array(cell) + 0.5) * _SIZE).round(3).tolist()
        return {"fdc": fdc, "dm": dm} if self._has_rows else {"fdc": fdc}

    def lands_in(self, cell: Cell, result: Evolved) -> bool:
        """Whether a result lies in the cell, by two standard errors or a quarter of a cell."""
        measured = result.measured
        place = np.array([measured.fdc, measured.dm])
        margin = np.minimum(2 * np.array([measured.stderr.fdc, measured.stderr.dm]), 0.25 * _SIZE)
        corners = place - margin, place + margin
        return result.sound and all(cell_of(fdc, dm, self._space) == cell for fdc, dm in corners)

    def record(self, cell: Cell, features: dict[str, float] | None) -> None:
        """Note the outcome of a try: the new problem's features, or None."""
        self.tries[cell] += 1
        if features is None:
            self._failures[cell] += 1
        else:
            self._add(features["fdc"], features["dm"])
            self._failures[cell] = 0

    def _add(self, fdc: float, dm: float) -> None:
        column, row = (np.array([fdc, dm]) - _LOW) / _SIZE
        self._points.append(np.array([column, row if self._has_rows else 0.5]))
        self._problems[cell_of(fdc, dm, self._space)] += 1

    def _name(self, cell: Cell) -> str:
        goals = [f"{name}{goal:+g}" for name, goal in self.targets(cell).items()]
        number = [str(self.tries[cell] + 1)] if self.tries[cell] else []
        return "-".join([name_prefix(self._arguments), *goals, *number])
