"""A study's runs as tables: summaries and tests."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from operator import attrgetter
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._util import checks
from ..problems.base import LABELS
from ..problems.optimum.known import DEFAULT_PRECISION
from ..running import points
from ..running.run import REASONS
from ..running.trace import Trace
from ..spaces.bits import Bits
from . import metrics, slices
from .final_values import final_value, least_violation
from .fronts.indicators import rescaled
from .fronts.tables import FrontTables
from .records import ProblemRecord, RunRecord, StudyRecord
from .statistics import comparisons
from .statistics.comparisons import Overall
from .targets import ranked_targets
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


class Analysis(FrontTables):
    """The figures of a study. `Results` adds its file, its verdict and its exports."""

    def __init__(self, study: StudyRecord) -> None:
        self._study = study
        self.seed, self.precision = study.seed, study.precision
        self.title, self.cut = study.title, study.cut
        self.algorithms = list(dict.fromkeys(algorithm for _, algorithm in study.planned))
        self.n_planned = sum(study.planned.values())
        self.records = study.problems
        self.multi_objective = any(record.n_obj > 1 for record in study.problems.values())
        # A hit's gap in the hypervolume is far too wide for a tie.
        self.tie = (
            min(self.precision, DEFAULT_PRECISION) if self.multi_objective else self.precision
        )
        self.problems = _problem_table(study.problems, study.precision)
        by_problem = {name: i for i, name in enumerate(study.problems)}
        by_algorithm = {name: i for i, name in enumerate(self.algorithms)}
        runs = study.planned_runs()
        runs.sort(key=lambda r: (by_problem[r.problem], by_algorithm[r.algorithm], r.run))
        noisy = [name for name, record in study.problems.items() if record.sd]
        older = self._with_older_runs = {
            r.problem for r in runs if r.violations is None and r.n_eval
        }
        # Older files do not say what a run would hand back. All runs of a problem are judged alike.
        self.noisy = [name for name in noisy if name not in older]
        if len(self.noisy) < len(noisy):
            runs = [r._replace(recommended=None) if r.problem in older else r for r in runs]
        self._runs = {(r.problem, r.algorithm, r.run): r for r in runs}
        self._numbers = {}
        for problem, algorithm, run in self._runs:
            self._numbers.setdefault((problem, algorithm), []).append(run)
        self.versions = _joined_versions({run.versions for run in runs})
        self.runs = self._run_table(runs)

    def _run_table(self, runs: list[RunRecord]) -> pd.DataFrame:
        rows = list(map(attrgetter(*_RUN_COLUMNS), runs))
        table = pd.DataFrame(rows, columns=list(_RUN_COLUMNS)).astype(_RUN_COLUMNS)
        stated = {
            name: problem.optimum if problem.beaten is None else problem.beaten
            for name, problem in self.records.items()
        }
        optimum = np.array([stated[run.problem] for run in runs], dtype=float)
        finals = np.array([final_value(run, self.records[run.problem]) for run in runs], float)
        least = np.fmin(table["best_f"], finals)
        table["beats_optimum"] = metrics.beats(least, optimum, self.precision)
        reasons = [run.reason or REASONS.get(run.status) for run in runs]
        table["reason"] = pd.Series(reasons, dtype=object)
        table["violation"] = np.array([least_violation(run) for run in runs], dtype=float)
        table["final_f"] = finals
        return table

    def __repr__(self) -> str:
        return (
            f"<Results: {len(self.problems)} problems, {len(self.algorithms)} algorithms, "
            f"{len(self.runs)} runs>"
        )

    def select(
        self,
        problems: slices.Problems | None = None,
        algorithms: str | Iterable[str] | None = None,
        budget: slices.Budget | None = None,
    ) -> Self:
        """The results of a part of the study, with all their tests, plots and exports.

        Args:
            problems: Names, such as those of a `Suite`; a mask over `.problems`; or a function of
                one of its rows, such as `lambda p: p.n_var == 5`.
            algorithms: Names, in the order in which they are to be shown.
            budget: A smaller one, or a function of a row that gives it. Each run is cut there.
                That equals a study with this budget, unless an algorithm plans by its budget.
        """
        names, labels = list(self.records), self.algorithms
        if problems is not None:
            names = slices.chosen_problems(self.problems, problems)
        if algorithms is not None:
            labels = slices.known("algorithm", algorithms, labels)
        study = slices.part(self._study, names, labels)
        if budget is not None:
            study = slices.shortened(
                study, slices.budgets(self.problems.loc[list(study.problems)], budget)
            )
        return type(self)(study)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The same results with other names for some algorithms, as a paper is to print them."""
        checks.names("names", names)
        checks.names("algorithms", dict.fromkeys(names.values()))
        slices.known("algorithm", names, self.algorithms)
        return type(self)(
            slices.renamed(self._study, {a: names.get(a, a) for a in self.algorithms})
        )

    def rescaled(self, scales: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Self:
        """The same runs of several objectives, with an (ideal, nadir) of yours for some problems.

        No run is made again, and the study's file stays as it is.
        """
        self.check_multi_objective("a scale")
        checks.names("scales", scales)
        slices.known("problem", scales, list(self.records))
        return type(self)(rescaled(self._study, scales))

    def by(self, key: str) -> dict[Any, Self]:
        """The results for each value in a column of `.problems`, such as "n_var" or "group".

        Problems that have no value there come under a key such as "no group".
        """
        column = checks.choice("column of .problems", key, self.problems.columns)
        parts = {}
        for value, names in slices.grouped(self.problems, column).items():
            title = ", ".join(filter(None, [self.title, slices.title(column, value)]))
            study = slices.part(self._study, names, self.algorithms)
            parts[value] = type(self)(study._replace(title=title))
        return parts

    def trace(self, problem: str, algorithm: str, run: int) -> Trace:
        """The evaluations (from 1) at which a run's best value improved, and those values."""
        evaluations, values = self._run(problem, algorithm, run).trace
        return Trace(evaluations.copy(), values.copy())

    def best_x(self, problem: str, algorithm: str, run: int) -> Any:
        """The point that gave a run's `best_f`; None if it found no feasible one."""
        row = self._run(problem, algorithm, run)
        if self.multi_objective:
            raise ValueError(
                "a run of several objectives has a `front` and no best point. To get its points, "
                f"repeat it with pymoo's minimize and seed={row.seed}, and log them with "
                "problem.callback = lambda X, out: ..."
            )
        if row.best_x is None and row.best_f is not None:
            why = "is not plain data" if row.seconds else "was not kept by version 1 of the file"
            if self.cut and not row.seconds:
                why = "at this smaller budget was not kept"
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

    def _runs_of(self, problem: str, algorithm: str) -> list[RunRecord]:
        """All runs of an algorithm on a problem, as the analysis holds them."""
        numbers = self._numbers.get((problem, algorithm), [])
        return [self._runs[problem, algorithm, number] for number in numbers]

    def traces(self, problem: str, algorithm: str) -> list[Trace]:
        """The traces of all runs of an algorithm on a problem."""
        return [
            self.trace(problem, algorithm, run)
            for run in self._numbers.get((problem, algorithm), [])
        ]

    def runtimes(self, problem: str, algorithm: str, targets: np.ndarray) -> metrics.Runtimes:
        """When each of an algorithm's runs first reached each of these values of F."""
        record = self.records[problem]
        runs = self._runs_of(problem, algorithm)
        times = np.array([metrics.runtimes(run.trace, targets) for run in runs])
        times = times.reshape(len(runs), len(targets))
        if (hit_value := record.hit_value(self.precision)) is not None:
            for row, run in enumerate(runs):  # A hit must be confirmed, and a failed run has none.
                if record.repeat is not None or run.status == "failed":
                    times[row, targets <= hit_value] = run.hit_evaluation or np.inf
        lengths = [record.budget if run.status == "failed" else run.n_eval for run in runs]
        return metrics.Runtimes(times, np.array(lengths, dtype=float))

    def has_runs(self, problem: str, algorithm: str) -> bool:
        """Whether any run of the algorithm on the problem has ended."""
        return (problem, algorithm) in self._numbers

    def targets(self, problem: str) -> np.ndarray:
        """The values of F over which the ECDF and the area are taken, hardest first."""
        if problem not in self.records:
            raise ValueError(f"no problem {problem!r}; there are {listing(self.records)}")
        record = self.records[problem]
        if record.targets is not None:
            return np.array(record.targets)
        traces, hit_value = self._all_traces(problem), record.hit_value(self.precision)
        return ranked_targets(traces, record.budget, hit_value, self.precisions[problem])

    @cached_property
    def precisions(self) -> dict[str, float]:
        """How near two values are a tie, by problem.

        That is `tie`. But without a known optimum, the default could not be checked
        beforehand. If it spans all that a typical run gains, it is scaled down by that gain.
        """
        precisions = dict.fromkeys(self.records, self.tie)
        for name, record in self.records.items():
            if record.optimum is None and self.tie == DEFAULT_PRECISION:
                gain = metrics.typical_gain(self._all_traces(name))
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
            labels, final = runs["algorithm"].to_numpy(), runs["final_f"].fillna(np.inf).to_numpy()
            for algorithm, rank in comparisons.algorithm_ranks(runs, run_rank).items():
                own = labels == algorithm
                times = self.runtimes(problem, algorithm, targets).times
                row = {
                    "problem": problem,
                    "algorithm": algorithm,
                    "runs": own.sum(),
                    "aocc": metrics.area(times, record.budget),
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

    def tests(self) -> pd.DataFrame:
        """Mann-Whitney tests of each pair of algorithms `a`, `b` on each problem.

        `a12` is the chance that a run of a beats one of b. `p_holm` is corrected within the
        problem, and `better` names the winner where it is below 0.05. `enough_runs` is false where
        no outcome could have been significant.
        """
        return self._tests.copy()

    def overall(self) -> Overall:
        """Ranks and tests across problems. A block is a problem, or all that share a function."""
        return self._overall

    @cached_property
    def _tests(self) -> pd.DataFrame:
        return comparisons.per_problem(self.runs, self.precisions)

    @cached_property
    def _overall(self) -> Overall:
        return comparisons.across_problems(
            self.runs, self._tests, self.algorithms, self.precisions, self.records
        )


def compared_part(results: Analysis) -> Analysis:
    """The part of a study that is drawn: the problems on which every algorithm has runs."""
    compared = results.overall().ranks.index
    if compared.empty:
        raise ValueError("no problem has runs of every algorithm yet, so there is nothing to draw")
    # A copy of the whole would make all its tests again.
    return results if len(compared) == len(results.problems) else results.select(compared)


def _joined_versions(texts: set[str]) -> list[dict[str, str]]:
    """The sets of library versions. Those that agree on the libraries that they share are one."""
    sets: list[dict[str, str]] = []
    for versions in map(json.loads, sorted(texts)):
        agreeing = [each for each in sets if each | versions == versions | each]
        if agreeing:
            agreeing[0].update(versions)
        else:
            sets.append(versions)
    return sets


def _problem_table(problems: dict[str, ProblemRecord], precision: float) -> pd.DataFrame:
    rows = [
        {**record.features, **vars(record), "binary": record.space == Bits.name}
        for record in problems.values()
    ]
    columns = ["n_var", "space", "binary", "budget", "optimum", "fdc", "dm"]
    table = pd.DataFrame(rows, pd.Index(list(problems), name="problem"), columns)
    for label in LABELS:  # As objects, a number stays whole beside a missing one.
        values = [getattr(record, label) for record in problems.values()]
        table[label] = pd.Series(values, table.index, dtype=object)
    table["n_obj"] = [record.n_obj for record in problems.values()]
    table["precision"] = [
        np.nan if r.optimum is None else r.hit_gap(precision) for r in problems.values()
    ]
    return table.astype({"optimum": float, "fdc": float, "dm": float})
