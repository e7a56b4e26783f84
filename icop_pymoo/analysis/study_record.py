"""What the analysis is given: a study's problems and runs, and what follows directly from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..problems.optimum.known import DEFAULT_PRECISION
from ..running.record import Run
from . import metrics
from .kinds import ONE_OBJECTIVE, Kind, kind_of
from .records import ProblemRecord


@dataclass(frozen=True)
class StudyRecord:
    """A study, or a slice of one."""

    problems: dict[str, ProblemRecord]
    planned: dict[tuple[str, str], int]  # the number of runs of each problem and algorithm
    runs: list[Run]  # in any order. A store may hold more of them than are planned.
    seed: int
    precision: float
    title: str = ""  # which slice it is, if it came from `by`
    cut: bool = False  # whether runs were cut to a smaller budget than they had

    @cached_property
    def kind(self) -> Kind:
        """That of all its problems."""
        return next(map(kind_of, self.problems.values()), ONE_OBJECTIVE)

    @cached_property
    def algorithms(self) -> list[str]:
        """Their names, in order."""
        return list(dict.fromkeys(algorithm for _, algorithm in self.planned))

    @cached_property
    def planned_runs(self) -> list[Run]:
        """The runs that belong to the study."""
        return [r for r in self.runs if r.run < self.planned.get((r.problem, r.algorithm), 0)]

    @cached_property
    def with_older_runs(self) -> set[str]:
        """The problems with runs from a file that kept no violations and no recommendations."""
        return {run.problem for run in self.planned_runs if run.violations is None and run.n_eval}

    @cached_property
    def noisy(self) -> list[str]:
        """The noisy problems on which each run is judged by its recommendation."""
        older = self.with_older_runs
        return [name for name, record in self.problems.items() if record.sd and name not in older]

    @cached_property
    def judged_runs(self) -> dict[tuple[str, str, int], Run]:
        """The planned runs by problem, algorithm and number, and in that order.

        All runs on a problem are judged alike. So if one has no recommendation, none keeps its own.
        """
        problems = {name: place for place, name in enumerate(self.problems)}
        algorithms = {name: place for place, name in enumerate(self.algorithms)}
        judged: dict[tuple[str, str, int], Run] = {}
        for run in sorted(
            self.planned_runs, key=lambda r: (problems[r.problem], algorithms[r.algorithm], r.run)
        ):
            if run.recommended is not None and run.problem in self.with_older_runs:
                run = run._replace(recommended=None)
            judged[run.key] = run
        return judged

    @cached_property
    def _by_pair(self) -> dict[tuple[str, str], list[Run]]:
        pairs: dict[tuple[str, str], list[Run]] = {}
        for run in self.judged_runs.values():
            pairs.setdefault((run.problem, run.algorithm), []).append(run)
        return pairs

    def run(self, problem: str, algorithm: str, run: int) -> Run:
        """The run that a user names."""
        if (problem, algorithm, run) not in self.judged_runs:
            raise ValueError(f"there is no run {run!r} of {algorithm!r} on {problem!r}; see .runs")
        return self.judged_runs[problem, algorithm, run]

    def runs_of(self, problem: str, algorithm: str) -> list[Run]:
        """An algorithm's runs on a problem. There are none before the first has ended."""
        return self._by_pair.get((problem, algorithm), [])

    def runs_on(self, problem: str) -> list[Run]:
        """The runs of all algorithms on a problem."""
        return [run for algorithm in self.algorithms for run in self.runs_of(problem, algorithm)]

    def runtimes(self, problem: str, algorithm: str, targets: np.ndarray) -> metrics.Runtimes:
        """When each of an algorithm's runs first reached each of these values of F."""
        record, runs = self.problems[problem], self.runs_of(problem, algorithm)
        times = np.array([metrics.runtimes(run.trace, targets) for run in runs])
        times = times.reshape(len(runs), len(targets))
        if (hit_value := record.hit_value(self.precision)) is not None:
            for row, run in enumerate(runs):  # A hit must be confirmed, and a failed run has none.
                if record.repeat is not None or run.status == "failed":
                    times[row, targets <= hit_value] = run.hit_evaluation or np.inf
        lengths = [record.budget if run.status == "failed" else run.n_eval for run in runs]
        return metrics.Runtimes(times, np.array(lengths, dtype=float))

    @property
    def tie(self) -> float:
        """How near two final values are a tie, on a problem whose values are not tiny."""
        return self.kind.tie(self.precision)

    @cached_property
    def ties(self) -> dict[str, float]:
        """How near two final values are a tie, by problem.

        Without a known optimum, the default precision could not be checked beforehand. If the
        median run improved by less than that, the tolerance is scaled by that run's improvement.
        """
        ties = dict.fromkeys(self.problems, self.tie)
        for name, record in self.problems.items():
            if record.optimum is None and self.tie == DEFAULT_PRECISION:
                gain = metrics.typical_gain([run.trace for run in self.runs_on(name)])
                ties[name] *= gain if gain <= DEFAULT_PRECISION else 1
        return ties
