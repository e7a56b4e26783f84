"""A study's runs as tables: summaries, ECDFs and tests."""

import json
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from ..problems.optimum import DEFAULT_PRECISION
from ..running import points
from ..running.run import REASONS
from ..running.trace import Trace
from ..spaces.bits import Bits
from . import metrics, statistics
from .penalties import typical_gain
from .records import ProblemRecord, RunRecord, StudyRecord
from .statistics import Overall
from .targets import observed_targets
from .words import listing

_RUN_COLUMNS = {
    "problem": str,
    "algorithm": str,
    "run": "int64",
    "seed": "int64",
    "n_eval": "int64",
    "best_f": float,
    "hit_evaluation": float,
    "status": str,
    "error": object,
}
_COUNT_COLUMNS = {"hit": "hit", "budget": "out_of_budget", "stopped": "stopped", "failed": "failed"}
_SUMMARY_COLUMNS = ["problem", "algorithm", "runs", *_COUNT_COLUMNS.values()]
_SUMMARY_COLUMNS += ["success_rate", "ert", "ert_low", "ert_high", "aocc"]
_SUMMARY_COLUMNS += ["best_f", "median_f", "worst_f", "mean_run_rank", "rank"]


class Analysis:
    """The figures of a study. `Results` adds its file, its verdict and its exports."""

    def __init__(self, study: StudyRecord) -> None:
        self.seed, self.precision = study.seed, study.precision
        self.algorithms = list(dict.fromkeys(algorithm for _, algorithm in study.planned))
        self.n_planned = sum(study.planned.values())
        self.records = study.problems
        self.problems = _problem_table(study.problems)
        by_problem = {name: i for i, name in enumerate(study.problems)}
        by_algorithm = {name: i for i, name in enumerate(self.algorithms)}
        runs = [r for r in study.runs if r.run < study.planned.get((r.problem, r.algorithm), 0)]
        runs.sort(key=lambda r: (by_problem[r.problem], by_algorithm[r.algorithm], r.run))
        self._runs = {(r.problem, r.algorithm, r.run): r for r in runs}
        self.versions = [json.loads(text) for text in sorted({run.versions for run in runs})]
        self.runs = self._run_table(runs)

    def _run_table(self, runs: list[RunRecord]) -> pd.DataFrame:
        rows = list(map(attrgetter(*_RUN_COLUMNS), runs))
        table = pd.DataFrame(rows, columns=list(_RUN_COLUMNS)).astype(_RUN_COLUMNS)
        stated = {
            name: problem.optimum if problem.beaten is None else problem.beaten
            for name, problem in self.records.items()
        }
        optimum = np.array([stated[run.problem] for run in runs], dtype=float)
        table["beats_optimum"] = metrics.beats(table["best_f"], optimum, self.precision)
        reasons = [run.reason or REASONS.get(run.status) for run in runs]
        table["reason"] = pd.Series(reasons, dtype=object)
        return table

    def __repr__(self) -> str:
        return (
            f"<Results: {len(self.problems)} problems, {len(self.algorithms)} algorithms, "
            f"{len(self.runs)} runs>"
        )

    def trace(self, problem: str, algorithm: str, run: int) -> Trace:
        """The evaluations (from 1) at which a run's best value improved, and those values."""
        evaluations, values = self._run(problem, algorithm, run).trace
        return Trace(evaluations.copy(), values.copy())

    def best_x(self, problem: str, algorithm: str, run: int) -> Any:
        """The point that gave a run's `best_f`; None if the run failed or found no feasible one."""
        row = self._run(problem, algorithm, run)
        if row.best_x is None and row.best_f is not None:
            why = "is not plain data" if row.seconds else "was not kept by version 1 of the file"
            raise ValueError(
                f"the best point of run {run} of {algorithm!r} on {problem!r} {why}; to get it, "
                f"run the algorithm with pymoo's minimize and seed={row.seed}"
            )
        return None if row.best_x is None else points.decode(row.best_x)

    def timings(self) -> pd.DataFrame:
        """The `seconds` that each run took, without compiling; NaN where they were not kept."""
        seconds = np.array([row.seconds for row in self._runs.values()], dtype=float)
        keys = pd.DataFrame(list(self._runs), columns=["problem", "algorithm", "run"])
        return keys.assign(seconds=seconds)

    def _run(self, problem: str, algorithm: str, run: int) -> RunRecord:
        if (problem, algorithm, run) not in self._runs:
            raise ValueError(f"there is no run {run!r} of {algorithm!r} on {problem!r}; see .runs")
        return self._runs[problem, algorithm, run]

    def traces(self, problem: str, algorithm: str) -> list[Trace]:
        """The traces of all runs of an algorithm on a problem."""
        return [
            self.trace(problem, algorithm, run)
            for run in self._numbers.get((problem, algorithm), [])
        ]

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], list[int]]:
        numbers: dict[tuple[str, str], list[int]] = {}
        for problem, algorithm, run in self._runs:
            numbers.setdefault((problem, algorithm), []).append(run)
        return numbers

    def targets(self, problem: str) -> np.ndarray:
        """The values of F over which the ECDF and the area are taken, hardest first."""
        if problem not in self.records:
            raise ValueError(f"no problem {problem!r}; there are {listing(self.records)}")
        record = self.records[problem]
        if record.targets is not None:
            return np.array(record.targets)
        precision, traces = self.precisions[problem], self._all_traces(problem)
        return observed_targets(record.optimum, precision, record.values_in_steps, traces)

    @cached_property
    def precisions(self) -> dict[str, float]:
        """How near two values are a tie, by problem.

        That is `precision`. But without a known optimum, the default could not be checked
        beforehand. If it spans all that a typical run gains, it is scaled down by that gain.
        """
        precisions = dict.fromkeys(self.records, self.precision)
        for name, record in self.records.items():
            if record.optimum is None and self.precision == DEFAULT_PRECISION:
                gain = typical_gain(self._all_traces(name))
                precisions[name] *= gain if gain <= DEFAULT_PRECISION else 1
        return precisions

    def _all_traces(self, problem: str) -> list[Trace]:
        return [trace for name in self.algorithms for trace in self.traces(problem, name)]

    def summary(self) -> pd.DataFrame:
        """One row per problem and algorithm.

        The columns are the number of `runs`, and of those that `hit`, ran `out_of_budget`,
        `stopped` or `failed`; `success_rate`; `ert` with its 95% bootstrap interval (both NaN if
        the optimum is unknown); `aocc`, the area over the convergence curve; the best, median and
        worst final value, which is infinite for a run with no feasible point; `mean_run_rank`,
        among all runs on the problem; and the algorithm's `rank` there, which follows from that
        and is what `overall` and the plots use. 1 is best.
        """
        return pd.DataFrame(list(self._summary_rows()), columns=_SUMMARY_COLUMNS)

    def _summary_rows(self) -> Iterator[dict[str, Any]]:
        for problem, runs in self.runs.groupby("problem", sort=False):
            record, targets = self.records[problem], self.targets(problem)
            run_rank = metrics.ranks(runs, self.precisions[problem])
            cost, status = metrics.spent(runs, record.budget), runs["status"].to_numpy()
            labels, final = runs["algorithm"].to_numpy(), runs["best_f"].fillna(np.inf).to_numpy()
            for algorithm, rank in statistics.algorithm_ranks(runs, run_rank).items():
                own = labels == algorithm
                times = [metrics.runtimes(t, targets) for t in self.traces(problem, algorithm)]
                row = {
                    "problem": problem,
                    "algorithm": algorithm,
                    "runs": own.sum(),
                    "aocc": metrics.area(np.array(times), record.budget),
                    "best_f": final[own].min(),
                    "median_f": metrics.median(final[own]),
                    "worst_f": final[own].max(),
                    "mean_run_rank": run_rank[own].mean(),
                    "rank": rank,
                }
                for each, column in _COUNT_COLUMNS.items():
                    row[column] = (status[own] == each).sum()
                if record.optimum is not None:
                    hit = status[own] == "hit"
                    ert, low, high = metrics.ert(cost[own], hit)
                    row.update(success_rate=hit.mean(), ert=ert, ert_low=low, ert_high=high)
                yield row

    def ecdf(self, problem: str | None = None) -> pd.DataFrame:
        """The share of (run, target) pairs reached by each evaluation, with a column per algorithm.

        Every problem on which all algorithms have runs weighs the same. Past its budget, a problem
        keeps the share that it had reached.
        """
        names = list(self.records) if problem is None else [problem]
        targets = {name: self.targets(name) for name in names}
        shown = [a for a in self.algorithms if problem is None or (problem, a) in self._numbers]
        names = [p for p in names if all((p, a) in self._numbers for a in shown)]
        if not (names and shown):
            raise ValueError("no problem has runs of every algorithm yet; name one that has runs")
        budgets = [self.records[name].budget for name in names]
        grid = np.union1d(np.geomspace(1, max(budgets), 300).round().astype(np.int64), budgets)
        shares = {algorithm: np.zeros(len(grid)) for algorithm in shown}
        for name in names:
            for algorithm, share in shares.items():
                times = [metrics.runtimes(t, targets[name]) for t in self.traces(name, algorithm)]
                ordered = np.sort(times, axis=None)
                share += np.searchsorted(ordered, grid, side="right") / len(ordered) / len(names)
        return pd.DataFrame(shares, pd.Index(grid, name="evaluations"))

    def tests(self) -> pd.DataFrame:
        """Mann-Whitney tests of each pair of algorithms `a`, `b` on each problem.

        `a12` is the chance that a run of a beats one of b. `p_holm` is corrected within the
        problem, and `better` names the winner where it is below 0.05. `enough_runs` is false where
        no outcome could have been significant.
        """
        return self._tests.copy()

    def overall(self) -> Overall:
        """Ranks and tests across problems. A block is a problem, or a function of BBOB or PBO."""
        return self._overall

    @cached_property
    def _tests(self) -> pd.DataFrame:
        return statistics.per_problem(self.runs, self.precisions)

    @cached_property
    def _overall(self) -> Overall:
        blocks = {name: record.block or name for name, record in self.records.items()}
        return statistics.across_problems(
            self.runs, self._tests, self.algorithms, self.precisions, blocks
        )


def _problem_table(problems: dict[str, ProblemRecord]) -> pd.DataFrame:
    rows = [
        {**record.features, **vars(record), "binary": record.space == Bits.name}
        for record in problems.values()
    ]
    columns = ["n_var", "space", "binary", "budget", "optimum", "fdc", "dm"]
    table = pd.DataFrame(rows, pd.Index(list(problems), name="problem"), columns)
    return table.astype({"optimum": float, "fdc": float, "dm": float})
