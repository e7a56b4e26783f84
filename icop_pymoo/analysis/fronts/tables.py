"""What a study of several objectives has beside its traces."""

import numpy as np
import pandas as pd

from ...running.fronts.hypervolume import Scale
from .. import slices
from ..final_values import recommended_front
from ..study_record import StudyRecord
from .indicators import igd_plus


def check_has_fronts(study: StudyRecord, what: str) -> None:
    """Refuse what only a study of several objectives has."""
    if not study.kind.has_fronts:
        raise ValueError(f"{what} needs several objectives, and this study has one; see best_f")


def hypervolumes(runs: pd.DataFrame) -> pd.Series:
    """That of each run. It is 0 for one that never dominated the reference point."""
    return (0.0 - runs["final_f"]).clip(lower=0).fillna(0.0)


class FrontTables:
    """The fronts and their indicators. `Analysis` supplies the attributes."""

    problems: pd.DataFrame
    runs: pd.DataFrame
    _study: StudyRecord

    def front(self, problem: str, algorithm: str, run: int) -> np.ndarray:
        """The objective values of all non-dominated feasible points that a run evaluated.

        They are unscaled, distinct, and sorted by the first objective.
        """
        archive = self._study.run(problem, algorithm, run).archive
        check_has_fronts(self._study, "a front")
        n_obj = self._study.problems[problem].n_obj
        return np.empty((0, n_obj)) if archive is None else archive.front()

    def fronts(self, problem: str, algorithm: str) -> list[np.ndarray]:
        """The fronts of all runs of an algorithm on a problem."""
        return [self.front(*run.key) for run in self._study.runs_of(problem, algorithm)]

    def scale(self, problem: str) -> Scale:
        """The `ideal` and `nadir` of a problem's objectives, which are scaled to 0 and 1."""
        slices.known("problem", [problem], list(self._study.problems))
        check_has_fronts(self._study, "a scale")
        if (scale := self._study.problems[problem].scale) is None:
            raise ValueError(f"{problem!r} has no known front, and no run found a feasible point")
        return Scale(*np.array(scale))

    def indicators(self) -> pd.DataFrame:
        """One row per run of several objectives, on the scaled objectives.

        The columns are the run's `status`, its `hypervolume`, the `gap` to the exact hypervolume,
        `igd_plus` and `front_size`. The gap is NaN if the exact hypervolume is unknown, and IGD+
        if the front is. Under noise, all describe the points that looked non-dominated.
        """
        check_has_fronts(self._study, "an indicator")
        table = self.runs[["problem", "algorithm", "run", "status"]].copy()
        table["hypervolume"] = hypervolumes(self.runs)
        table["gap"] = -table["problem"].map(self.problems["optimum"]) - table["hypervolume"]
        table["igd_plus"], table["front_size"] = np.nan, 0
        for row, (key, run) in enumerate(self._study.judged_runs.items()):
            record, noisy = self._study.problems[run.problem], run.recommended is not None
            front = recommended_front(run, record, run.n_eval) if noisy else self.front(*key)
            table.at[row, "igd_plus"] = igd_plus(record, front)
            table.at[row, "front_size"] = len(front)
        return table
