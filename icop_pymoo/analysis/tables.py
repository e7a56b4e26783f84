"""The results of a study."""

import json
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import _checks, _files
from .._files import PathLike
from ..problems.optimum import DEFAULT_PRECISION
from ..running import points
from ..running.run import REASONS
from ..studies import store
from ..studies.plan import Key, Plan, bbob_block
from ..studies.store import Contents, RunRow
from . import export, ioh_export, metrics, statistics, verdict
from .metrics import Trace
from .penalties import typical_gain
from .statistics import Overall
from .targets import observed_targets

_COLUMNS = {
    **dict.fromkeys(["problem", "algorithm"], str),
    **dict.fromkeys(["run", "seed", "n_eval"], "int64"),
    **dict.fromkeys(["best_f", "hit_evaluation"], float),
    "status": str,
    "error": object,
}
_STATUSES = ("hit", "budget", "stopped", "failed")


class Results:
    """What `compare` found.

    Attributes:
        runs: One row per run: `problem`, `algorithm`, `run`, `seed`, `n_eval`, `best_f`,
            `hit_evaluation` (NaN without a hit), `status`, `error` (a failed run's traceback),
            `beats_optimum`, and the `reason` that it ended. A hit's `n_eval` includes the rest of
            the batch that held it.
        problems: One row per problem: `n_var`, `binary`, `budget`, `optimum` (NaN if unknown),
            and the `fdc` and `dm` that it carries.
        algorithms: Their names.
        seed: The study's seed.
        precision: How far above the optimum a hit may be, and how near two values are a tie.
        versions: The sets of library versions with which runs were made.
        n_planned: The runs that the whole study has; a partial one has fewer so far.
    """

    def __init__(
        self,
        rows: list[tuple[Any, ...]],
        facts: dict[str, dict[str, Any]],
        planned: dict[tuple[str, str], int],
        settings: dict[str, Any],
        texts: dict[str, str],
    ) -> None:
        self.seed: int = settings.get("seed", 0)
        self.precision: float = settings.get("precision", 0.0)
        self.algorithms = list(dict.fromkeys(algorithm for _, algorithm in planned))
        self.n_planned = sum(planned.values())
        self.facts = facts
        self.problems = pd.DataFrame(
            [{**each, **each["features"]} for each in facts.values()],
            pd.Index(list(facts), name="problem"),
            ["n_var", "binary", "budget", "optimum", "fdc", "dm"],
        ).astype(dict.fromkeys(["optimum", "fdc", "dm"], float))
        by_problem = {name: i for i, name in enumerate(facts)}
        by_algorithm = {name: i for i, name in enumerate(self.algorithms)}
        kept = [RunRow(*row) for row in rows if row[2] < planned.get(row[:2], 0)]
        kept.sort(key=lambda row: (by_problem[row.problem], by_algorithm[row.algorithm], row.run))
        self._rows: dict[Key, RunRow] = {row[:3]: row for row in kept}
        self.versions = [json.loads(texts[key]) for key in sorted({row.versions for row in kept})]
        table = pd.DataFrame([row[: len(_COLUMNS)] for row in kept], columns=list(_COLUMNS))
        self.runs = table.astype(_COLUMNS)
        stated = {name: each.get("beaten", each["optimum"]) for name, each in facts.items()}
        optimum = np.array([stated[row.problem] for row in kept], dtype=float)
        self.runs["beats_optimum"] = metrics.beats(self.runs["best_f"], optimum, self.precision)
        reasons = [row.reason or REASONS.get(row.status) for row in kept]
        self.runs["reason"] = pd.Series(reasons, dtype=object)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a study's file. The study may be partial, and may still be running."""
        contents = store.read(path)
        with _files.damaged(path):
            return cls.from_contents(contents)

    @classmethod
    def from_contents(cls, contents: Contents, plan: Plan | None = None) -> Self:
        """All that a store holds, or the part of it that a plan asks for."""
        rows: list[Any] = list(contents.runs.values())
        settings = {name: json.loads(value) for name, value in contents.settings.values()}
        texts = {row.id: row.json for row in contents.texts.values()}
        if plan is not None:
            facts = {name: planned.facts for name, planned in plan.problems.items()}
            return cls(rows, facts, dict.fromkeys(plan.pairs(), plan.runs), settings, texts)
        facts = {name: json.loads(row.facts) for name, row in contents.problems.items()}
        for name, row in contents.problems.items():
            if "block" not in facts[name]:  # Version 1 has it only in the fingerprint.
                old = json.loads(texts[row.fingerprint])
                is_bbob = old.get("class") == "BBOB" and "function" in old
                facts[name]["block"] = bbob_block(old["function"]) if is_bbob else None
        return cls(rows, facts, {k: row.runs for k, row in contents.pairs.items()}, settings, texts)

    def __repr__(self) -> str:
        sizes = len(self.problems), len(self.algorithms), len(self.runs)
        return "<Results: {} problems, {} algorithms, {} runs>".format(*sizes)

    def trace(self, problem: str, algorithm: str, run: int) -> Trace:
        """The evaluations (from 1) at which a run's best value improved, and those values."""
        evaluations, values = self._row(problem, algorithm, run).trace
        return evaluations.copy(), values.copy()

    def best_x(self, problem: str, algorithm: str, run: int) -> Any:
        """The point that gave a run's `best_f`; None if the run failed or found no feasible one."""
        row = self._row(problem, algorithm, run)
        if row.best_x is None and row.best_f is not None:
            why = "is not plain data" if row.seconds else "was not kept by version 1 of the file"
            raise ValueError(
                f"the best point of run {run} of {algorithm!r} on {problem!r} {why}; to get it, "
                f"run the algorithm with pymoo's minimize and seed={row.seed}"
            )
        return None if row.best_x is None else points.decode(row.best_x)

    def timings(self) -> pd.DataFrame:
        """The `seconds` that each run took, without compiling; NaN where they were not kept."""
        seconds = np.array([row.seconds for row in self._rows.values()], dtype=float)
        keys = pd.DataFrame(list(self._rows), columns=["problem", "algorithm", "run"])
        return keys.assign(seconds=seconds)

    def _row(self, problem: str, algorithm: str, run: int) -> RunRow:
        if (problem, algorithm, run) not in self._rows:
            raise ValueError(f"there is no run {run!r} of {algorithm!r} on {problem!r}; see .runs")
        return self._rows[problem, algorithm, run]

    def traces(self, problem: str, algorithm: str) -> list[Trace]:
        """The traces of all runs of an algorithm on a problem."""
        return [
            self.trace(problem, algorithm, run)
            for run in self._numbers.get((problem, algorithm), [])
        ]

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], list[int]]:
        numbers: dict[tuple[str, str], list[int]] = {}
        for problem, algorithm, run in self._rows:
            numbers.setdefault((problem, algorithm), []).append(run)
        return numbers

    def targets(self, problem: str) -> np.ndarray:
        """The values of F over which the ECDF and the area are taken, hardest first."""
        if problem not in self.facts:
            raise ValueError(f"no problem {problem!r}; there are {verdict.listing(self.facts)}")
        facts = self.facts[problem]
        if facts["targets"] is not None:
            return np.array(facts["targets"])
        traces = self._all_traces(problem)
        return observed_targets(facts["optimum"], self.precisions[problem], facts["binary"], traces)

    @cached_property
    def precisions(self) -> dict[str, float]:
        """How near two values are a tie, by problem.

        That is `precision`. But without a known optimum, the default could not be checked
        beforehand. If it spans all that a typical run gains, it is scaled down by that gain.
        """
        precisions = dict.fromkeys(self.facts, self.precision)
        for name, facts in self.facts.items():
            if facts["optimum"] is None and self.precision == DEFAULT_PRECISION:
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
        columns = ["problem", "algorithm", "runs", "hit", "out_of_budget", "stopped", "failed"]
        columns += ["success_rate", "ert", "ert_low", "ert_high", "aocc"]
        columns += ["best_f", "median_f", "worst_f", "mean_run_rank", "rank"]
        return pd.DataFrame(list(self._summary_rows()), columns=columns)

    def _summary_rows(self) -> Iterator[tuple[Any, ...]]:
        for problem, runs in self.runs.groupby("problem", sort=False):
            facts, targets = self.facts[problem], self.targets(problem)
            run_rank = metrics.ranks(runs, self.precisions[problem])
            cost, status = metrics.spent(runs, facts["budget"]), runs["status"].to_numpy()
            labels, final = runs["algorithm"].to_numpy(), runs["best_f"].fillna(np.inf).to_numpy()
            for algorithm, rank in statistics.algorithm_ranks(runs, run_rank).items():
                own = labels == algorithm
                hit = status[own] == "hit"
                success = (hit.mean(), *metrics.ert(cost[own], hit))
                times = [metrics.runtimes(t, targets) for t in self.traces(problem, algorithm)]
                yield (
                    *(problem, algorithm, own.sum()),
                    *[(status[own] == each).sum() for each in _STATUSES],
                    *([math.nan] * 4 if facts["optimum"] is None else success),
                    metrics.area(np.array(times), facts["budget"]),
                    *(final[own].min(), metrics.median(final[own]), final[own].max()),
                    *(run_rank[own].mean(), rank),
                )

    def ecdf(self, problem: str | None = None) -> pd.DataFrame:
        """The share of (run, target) pairs reached by each evaluation, with a column per algorithm.

        Every problem on which all algorithms have runs weighs the same. Past its budget, a problem
        keeps the share that it had reached.
        """
        names = list(self.facts) if problem is None else [problem]
        targets = {name: self.targets(name) for name in names}
        shown = [a for a in self.algorithms if problem is None or (problem, a) in self._numbers]
        names = [p for p in names if all((p, a) in self._numbers for a in shown)]
        if not (names and shown):
            raise ValueError("no problem has runs of every algorithm yet; name one that has runs")
        budgets = [self.facts[name]["budget"] for name in names]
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
        return self._statistics[0].copy()

    def overall(self) -> Overall:
        """Ranks and tests across problems. A block is a problem, or one of BBOB's functions."""
        return self._statistics[1]

    @cached_property
    def _statistics(self) -> tuple[pd.DataFrame, Overall]:
        runs, precisions = self.runs, self.precisions
        blocks = {name: each.get("block") or name for name, each in self.facts.items()}
        tests = statistics.per_problem(runs, precisions)
        return tests, statistics.across_problems(runs, tests, self.algorithms, precisions, blocks)

    def verdict(self) -> str:
        """Which algorithms are better, in plain words."""
        return " ".join(verdict.verdict(self))

    def notes(self) -> list[str]:
        """Caveats: failed, stopped or missing runs, doubtful optima, mixed versions, few runs."""
        return verdict.notes(self)

    def report(self, path: PathLike, features: pd.DataFrame | None = None) -> None:
        """Write one self-contained HTML page.

        Args:
            path: The file to write.
            features: A table with `fdc` and `dm` by problem, such as `suite.features()`, for the
                map of where each algorithm wins. By default, what the problems carry.
        """
        from ..reporting.report import write_report

        write_report(self, path, features)

    def to_csv(self, path: PathLike, *, table: str = "runs") -> None:
        """Write "runs", "summary" or "tests". A name that would be a formula gets a leading '."""
        tables = {"runs": lambda: self.runs, "summary": self.summary, "tests": self.tests}
        export.write_csv(tables[_checks.choice("table", table, tables)](), path)

    def to_latex(self, path: PathLike) -> None:
        """Write a table of ERT and hits, or of median values where no run hit. Needs booktabs."""
        export.write_latex(self.summary(), self.algorithms, path)

    def to_ioh(self, folder: PathLike) -> None:
        """Write IOHprofiler files into a new or empty folder. Failed runs are left out."""
        ioh_export.write(self, folder)
