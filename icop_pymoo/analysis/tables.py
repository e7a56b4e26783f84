"""A study's runs as tables: summaries and tests."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._util import checks
from ..problems.base import LABELS
from ..running import points
from ..running.fronts.hypervolume import Scale, score
from ..running.record import REASONS, Key, Run
from ..running.trace import Trace
from . import metrics, slices
from .final_values import final_values, least_violations, recommended_front
from .fronts.indicators import check_has_fronts, igd_plus, rescaled
from .statistics import comparisons
from .statistics.comparisons import Overall
from .study_record import StudyRecord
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
_PROBLEM_COLUMNS = (
    "n_var",
    "space",
    "budget",
    "optimum",
    "fdc",
    "dm",
    *LABELS,
    "n_obj",
    "precision",
)
_COUNT_COLUMNS = {"hit": "hit", "budget": "out_of_budget", "stopped": "stopped", "failed": "failed"}
_SUMMARY_COLUMNS = ["problem", "algorithm", "runs", *_COUNT_COLUMNS.values()]
_SUMMARY_COLUMNS += ["success_rate", "ert", "ert_low", "ert_high", "aocc"]
_SUMMARY_COLUMNS += ["best_f", "median_f", "worst_f", "mean_run_rank", "rank"]


class Analysis:
    """The figures of a study. `Results` adds its file, its verdict and its exports."""

    def __init__(self, study: StudyRecord) -> None:
        self._study = study
        self.seed, self.precision = study.seed, study.precision
        self.title, self.algorithms = study.title, list(study.algorithms)
        self.n_planned = sum(study.planned.values())
        self.multi_objective = study.kind.has_fronts
        self.problems = _problem_table(study)
        runs = list(study.judged_runs.values())
        self.versions = _joined_versions({run.versions for run in runs})
        self.runs = self._run_table(runs)

    def _run_table(self, runs: list[Run]) -> pd.DataFrame:
        rows = list(map(attrgetter(*_RUN_COLUMNS), runs))
        table = pd.DataFrame(rows, columns=list(_RUN_COLUMNS))
        seedless = table["seed"].hasnans  # as runs from another program are
        table = table.astype(_RUN_COLUMNS | {"seed": "Int64"} if seedless else _RUN_COLUMNS)
        problems = self._study.problems
        stated = {
            name: problem.optimum if problem.beaten is None else problem.beaten
            for name, problem in problems.items()
        }
        optimum = np.array([stated[run.problem] for run in runs], dtype=float)
        finals, violations = table["best_f"].to_numpy(copy=True), np.zeros(len(runs))
        for row in np.flatnonzero(np.isnan(finals)).tolist():
            violations[row] = least_violations(runs[row], np.array(runs[row].n_eval))
        for row, run in enumerate(runs):
            if run.recommended is not None:
                (final,) = final_values(run, problems[run.problem], np.array([run.n_eval]))
                finals[row] = np.nan if final == np.inf else final
        least = np.fmin(table["best_f"], finals)
        table["beats_optimum"] = metrics.beats(least, optimum, self.precision)
        reasons = [run.reason or REASONS.get(run.status) for run in runs]
        table["reason"] = pd.Series(reasons, dtype=object)
        table["violation"] = violations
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
            budget: A smaller budget, or a function of a row that gives it. Each run is cut there.
                That equals a study with this budget, unless an algorithm plans by its budget.
        """
        names, labels = list(self._study.problems), self.algorithms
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
        """The same results with some algorithms renamed. `names` maps old names to new names."""
        checks.names("names", names)
        checks.names("algorithms", dict.fromkeys(names.values()))
        slices.known("algorithm", names, self.algorithms)
        return type(self)(
            slices.renamed(self._study, {a: names.get(a, a) for a in self.algorithms})
        )

    def rescaled(self, scales: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Self:
        """The same multi-objective runs, rescaled. `scales` maps problem names to (ideal, nadir).

        No run is made again, and the study's file stays as it is.
        """
        check_has_fronts(self._study, "a scale")
        checks.names("scales", scales)
        slices.known("problem", scales, self._study.problems)
        return type(self)(rescaled(self._study, scales))

    def by(self, key: str) -> dict[Any, Self]:
        """The results for each value of a label or setting of the problems.

        `key` is any column of `.problems`, such as "n_var", "group", "condition" or Jump's "k".
        Problems that have no value there come under a key such as "no group".
        """
        unlisted = [name for name, each in self._study.problems.items() if each.settings is None]
        if unlisted and str(key).strip().lower() not in _PROBLEM_COLUMNS:
            raise ValueError(
                f"the study's file does not list the settings of {listing(unlisted)}, so it cannot "
                f"be split by {checks.brief(key)}. Repeat the compare call, which adds them and "
                f"keeps the runs, or choose from: {', '.join(_PROBLEM_COLUMNS)}"
            )
        column = checks.choice("label or setting", key, self.problems.columns)
        parts = {}
        for value, names in slices.grouped(self.problems, column).items():
            title = ", ".join(filter(None, [self.title, slices.title(column, value)]))
            study = slices.part(self._study, names, self.algorithms)
            parts[value] = type(self)(replace(study, title=title))
        return parts

    def trace(self, problem: str, algorithm: str, run: int) -> Trace:
        """The evaluations (from 1) at which a run's best value improved, and those values."""
        evaluations, values = self._study.run(problem, algorithm, run).trace
        return Trace(evaluations.copy(), values.copy())

    def best_x(self, problem: str, algorithm: str, run: int) -> Any:
        """The point that gave a run's `best_f`; None if it found no feasible one."""
        found = self._study.run(problem, algorithm, run)
        repeat = f"repeat the run with pymoo's minimize and seed={found.seed}"
        if self._study.kind.has_fronts:
            raise ValueError(
                f"a run of several objectives has a `front` and no best point. To get its points, "
                f"{repeat}, and log them with problem.callback = lambda X, out: ..."
            )
        if found.best_x is None and found.has_points:
            why = "is not plain data" if found.seconds else "was not kept by version 1 of the file"
            if self._study.cut and not found.seconds:
                why = "at this smaller budget was not kept"
            raise ValueError(
                f"the best point of run {run} of {algorithm!r} on {problem!r} {why}; to get the "
                f"point, {repeat}"
            )
        return None if found.best_x is None else points.decode(found.best_x)

    def timings(self) -> pd.DataFrame:
        """The `seconds` that each run took, without compiling; NaN where they were not kept."""
        runs = self._study.judged_runs
        seconds = np.array([run.seconds for run in runs.values()], dtype=float)
        return pd.DataFrame(list(runs), columns=list(Key._fields)).assign(seconds=seconds)

    def traces(self, problem: str, algorithm: str) -> list[Trace]:
        """The traces of all runs of an algorithm on a problem."""
        return [self.trace(*run.key) for run in self._study.runs_of(problem, algorithm)]

    def targets(self, problem: str) -> np.ndarray:
        """The values of F over which the ECDF and `aocc` are taken, hardest first."""
        study = self._study
        slices.known("problem", [problem], study.problems)
        record = study.problems[problem]
        if record.targets is not None:
            return np.array(record.targets)
        traces = [run.trace for run in study.runs_on(problem)]
        hit_value = record.hit_value(study.precision)
        return metrics.ranked_targets(traces, record.budget, hit_value, study.ties[problem])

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
        slices.known("problem", [problem], self._study.problems)
        check_has_fronts(self._study, "a scale")
        if (scale := self._study.problems[problem].scale) is None:
            raise ValueError(
                f"{problem!r} has no scale, since its front is unknown and no run found a feasible "
                "point; give it one with `rescaled`"
            )
        return Scale(*np.array(scale))

    def indicators(self) -> pd.DataFrame:
        """The indicators of each multi-objective run, one run per row, on the scaled objectives.

        The columns are the run's `status`, its `hypervolume`, the `gap` to the exact hypervolume,
        `igd_plus` and `front_size`. The gap is NaN if the exact hypervolume is unknown, and IGD+ if
        the front is unknown. Under noise, all describe the points that looked non-dominated.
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

    def summary(self) -> pd.DataFrame:
        """One row per problem and algorithm.

        | Columns | Meaning |
        |---|---|
        | `runs`, `hit`, `out_of_budget`, `stopped`, `failed` | The runs, and how they ended |
        | `success_rate` | The share of runs that hit. NaN if the optimum is unknown, as ERT is |
        | `ert`, `ert_low`, `ert_high` | The expected running time, and its 95% bootstrap interval |
        | `aocc` | The area over the convergence curve |
        | `best_f`, `median_f`, `worst_f` | Final values. With no feasible point, a run's is inf |
        | `mean_run_rank` | The mean rank of these runs among all runs on the problem |
        | `rank` | The algorithm's rank by that mean, as `overall` and the plots use it. 1 is best |
        """
        return pd.DataFrame(list(self._summary_rows()), columns=_SUMMARY_COLUMNS)

    def _summary_rows(self) -> Iterator[dict[str, Any]]:
        for problem, runs in self.runs.groupby("problem", sort=False):
            record, targets = self._study.problems[problem], self.targets(problem)
            run_rank = metrics.Standing.of(runs).ranks(self._study.ties[problem])
            cost, status = metrics.spent(runs, record.budget), runs["status"].to_numpy()
            labels, final = runs["algorithm"].to_numpy(), runs["final_f"].fillna(np.inf).to_numpy()
            for algorithm, rank in comparisons.algorithm_ranks(runs, run_rank).items():
                own = labels == algorithm
                times = self._study.runtimes(problem, algorithm, targets).times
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
                    row.update(success_rate=hit.mean(), ert=metrics.ert(cost[own], hit))
                    row["ert_low"], row["ert_high"] = metrics.ert_interval(cost[own], hit)
                yield row

    def tests(self) -> pd.DataFrame:
        """Mann-Whitney tests of each pair of algorithms `a`, `b` on each problem.

        `a12` is the chance that a run of a beats one of b. `p_holm` is corrected within the
        problem, and `better` names the winner where it is below 0.05. `enough_runs` is false where
        no outcome could have been significant.
        """
        return self._tests.copy()

    def overall(self) -> Overall:
        """Tests across problems: `.mean_ranks`, `.ranks`, `.friedman_p` and Wilcoxon's `.pairs`."""
        return self._overall

    @cached_property
    def _tests(self) -> pd.DataFrame:
        return comparisons.per_problem(self.runs, self._study.ties)

    @cached_property
    def _overall(self) -> Overall:
        return comparisons.across_problems(
            self.runs, self._tests, self.algorithms, self._study.ties, self._study.problems
        )


def study_of(results: Analysis) -> StudyRecord:
    """What lies behind its tables, for the library's own plots, notes and exports."""
    return results._study


def hypervolumes(runs: pd.DataFrame) -> pd.Series:
    """That of each run. It is 0 for one that never dominated the reference point."""
    return (0.0 - runs["final_f"]).clip(lower=0).fillna(0.0)


def best_known(results: Analysis, problem: str) -> float:
    """What stands for an unknown optimum: the best run's value, or a sampled front's."""
    record, runs = results._study.problems[problem], results.runs
    best = runs.loc[runs["problem"] == problem, ["best_f", "final_f"]].min().min()
    if record.front is not None and record.scale is not None:
        best = np.fmin(best, score(record.scale.apply(np.array(record.front))))
    return float(np.fmin(best, 0.0) if results._study.kind.has_fronts else best)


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


def _problem_table(study: StudyRecord) -> pd.DataFrame:
    """The columns that all studies have, and then any further measures and settings."""
    rows = []
    for record in study.problems.values():
        row = (record.settings or {}) | {str(k): v for k, v in record.features.items()}
        row |= {name: getattr(record, name, record.features.get(name)) for name in _PROBLEM_COLUMNS}
        row["precision"] = None if record.optimum is None else record.hit_gap(study.precision)
        rows.append(row)
    index, columns = pd.Index(list(study.problems), name="problem"), {}
    for name in dict.fromkeys(chain(_PROBLEM_COLUMNS, *rows)):
        values = [row.get(name, np.nan) for row in rows]
        # As objects, a number stays whole beside a missing one, and exact beside a float.
        has_huge = any(isinstance(value, int) and abs(value) > 2**53 for value in values)
        as_objects = name in LABELS or has_huge or not all(name in row for row in rows)
        columns[name] = pd.Series(values, index, dtype=object if as_objects else None)
    floats = dict.fromkeys(("optimum", "fdc", "dm", "precision"), float)
    return pd.DataFrame(columns, index).astype(floats)
