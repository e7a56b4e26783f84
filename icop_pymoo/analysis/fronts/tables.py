"""What a study of several objectives has beside its traces."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd

from ...running.fronts.hypervolume import Scale, score
from .. import slices
from ..final_values import recommended_front
from ..records import ProblemRecord, RunRecord
from .indicators import igd_plus


def hypervolumes(runs: pd.DataFrame) -> pd.Series:
    """That of each run. It is 0 for one that never dominated the reference point."""
    return (0.0 - runs["final_f"]).clip(lower=0).fillna(0.0)


class FrontTables(ABC):
    """The fronts and their indicators. `Analysis` supplies the attributes."""

    multi_objective: bool
    records: dict[str, ProblemRecord]
    problems: pd.DataFrame
    runs: pd.DataFrame
    _runs: dict[tuple[str, str, int], RunRecord]
    _numbers: dict[tuple[str, str], list[int]]

    @abstractmethod
    def _run(self, problem: str, algorithm: str, run: int) -> RunRecord: ...

    def front(self, problem: str, algorithm: str, run: int) -> np.ndarray:
        """The objective values of all non-dominated feasible points that a run evaluated.

        They are unscaled, distinct, and sorted by the first objective.
        """
        archive = self._run(problem, algorithm, run).archive
        self.check_multi_objective("a front")
        return np.empty((0, self.records[problem].n_obj)) if archive is None else archive.front()

    def fronts(self, problem: str, algorithm: str) -> list[np.ndarray]:
        """The fronts of all runs of an algorithm on a problem."""
        numbers = self._numbers.get((problem, algorithm), [])
        return [self.front(problem, algorithm, run) for run in numbers]

    def scale(self, problem: str) -> Scale:
        """The `ideal` and `nadir` of a problem's objectives, which are scaled to 0 and 1."""
        slices.known("problem", [problem], list(self.records))
        self.check_multi_objective("a scale")
        if (scale := self.records[problem].scale) is None:
            raise ValueError(f"{problem!r} has no known front, and no run found a feasible point")
        return Scale(*np.array(scale))

    def indicators(self) -> pd.DataFrame:
        """One row per run of several objectives, on the scaled objectives.

        It has the `status`; the `hypervolume`; its `gap` to the exact one, and `igd_plus`, which
        are NaN where that or the front is unknown; and the `front_size`. Under noise all are
        of the points that looked non-dominated.
        """
        self.check_multi_objective("an indicator")
        table = self.runs[["problem", "algorithm", "run", "status"]].copy()
        table["hypervolume"] = hypervolumes(self.runs)
        table["gap"] = -table["problem"].map(self.problems["optimum"]) - table["hypervolume"]
        table["igd_plus"], table["front_size"] = np.nan, 0
        for row, (key, run) in enumerate(self._runs.items()):
            record, noisy = self.records[run.problem], run.recommended is not None
            front = recommended_front(run, record, run.n_eval) if noisy else self.front(*key)
            table.at[row, "igd_plus"] = igd_plus(record, front)
            table.at[row, "front_size"] = len(front)
        return table

    def best_known(self, problem: str) -> float:
        """What stands for an unknown optimum: the best run's value, or a sampled front's."""
        record = self.records[problem]
        best = self.runs.loc[self.runs["problem"] == problem, ["best_f", "final_f"]].min().min()
        if record.front is not None and record.scale is not None:
            best = np.fmin(best, score(record.scale.apply(np.array(record.front))))
        return float(np.fmin(best, 0.0) if self.multi_objective else best)

    def check_multi_objective(self, what: str) -> None:
        """Refuse what only a study of several objectives has."""
        if not self.multi_objective:
            raise ValueError(f"{what} needs several objectives, and this study has one; see best_f")
