"""What `compare` returns."""

import os
from collections.abc import Iterable
from typing import Any, Self, TypedDict, Unpack

import pandas as pd

from .._util import checks, files
from .._util.files import PathLike
from ..analysis.ecdf import ecdf
from ..analysis.export import iohprofiler, latex, paper_tables, writing
from ..analysis.fronts.indicators import scaled_by_union
from ..analysis.notes import notes
from ..analysis.slices import Budget
from ..analysis.statistics.budget_ranks import ranks_by_budget
from ..analysis.tables import Analysis, study_of
from ..analysis.verdict import verdict
from .store import database
from .store.merging import merged

Budgets = Budget | Iterable[Budget] | None
Targets = float | Iterable[float] | None
_OPTIONS = {
    "errors": ("budgets", "statistic", "reference", "pool_instances", "indicator"),
    "ert": ("targets", "reference", "pool_instances"),
}


class TableOptions(TypedDict, total=False):
    """The arguments of `error_table` and `ert_table`."""

    budgets: Budgets
    targets: Targets
    statistic: str
    reference: str | None
    pool_instances: bool
    indicator: str | None


class Results(Analysis):
    """What `compare` found.

    Attributes:
        runs: One row per run, with its `problem`, `algorithm`, number (`run`) and `seed`.
            `status` and `reason` say how it ended, and `error` has a failed run's traceback.
            `n_eval` is the evaluations that it spent, which after a hit include the rest of that
            batch. `hit_evaluation` is NaN without a hit. `best_f` is its best feasible value,
            which with several objectives is minus the hypervolume. `final_f` equals `best_f`, but
            under noise it is the true value of the point that the run recommends.
            `violation` is its least constraint violation, and `beats_optimum` says whether it went
            below the optimum that the problem states.
        problems: One row per problem: `n_var`, `space`, `budget`, `optimum` (NaN if unknown), the
            measures `fdc` and `dm`, the labels `function`, `instance` and `group`, `n_obj`, and the
            `precision` of a hit. Further columns hold each setting that is a single number or
            word, such as `condition` or `k`, and any further measure that a problem carries. A
            setting that has the name of one of the first columns, such as `budget`, is left out.
        multi_objective: Whether the problems have several objectives.
        algorithms: Their names.
        seed: The study's seed.
        precision: How far above the optimum a hit may be, and with one objective how near two
            values are a tie. With several, see `.problems`.
        versions: The sets of library versions with which runs were made.
        title: The name of the slice, if `by` made these results. Otherwise empty.
        n_planned: The number of runs that the study will have when it is complete.
    """

    @classmethod
    def load(cls, path: PathLike | Iterable[PathLike], *more: PathLike) -> Self:
        """Read a study's file, or several as one study. It may be partial, and still running.

        Raises:
            ValueError: If two files differ in their seed or precision, or in a problem, budget,
                algorithm or run of the same name.
        """
        paths = [path, *more] if isinstance(path, str | os.PathLike) else [*path, *more]
        if not paths:
            raise ValueError("Results.load was given no file; check the pattern that lists them")
        study = merged([(str(each), database.read(each)) for each in paths])
        with files.damaged(" or ".join(map(str, paths))):
            return cls(scaled_by_union(study))

    def verdict(self) -> str:
        """Which algorithms are better, in plain words."""
        return " ".join(verdict(self))

    def notes(self) -> list[str]:
        """Caveats: failed, stopped or missing runs, doubtful optima, mixed versions, few runs."""
        return notes(self)

    def ecdf(
        self, problem: str | None = None, *, per_dimension: bool = False, restarts: bool = False
    ) -> pd.DataFrame:
        """The share of (run, target) pairs reached by each evaluation, with a column per algorithm.

        Every problem on which all algorithms have runs weighs the same. Past its budget, a problem
        keeps the share that it had reached.

        Args:
            problem: A problem's name. By default all problems are used.
            per_dimension: Divide each problem's evaluations by its `n_var`.
            restarts: Simulate restarts as COCO does, up to 100 times the budget: a run that misses
                a target is followed by random other runs, until one reaches it.
        """
        return ecdf(self, problem, per_dimension, restarts)

    def ranks_by_budget(self) -> pd.DataFrame:
        """The mean ranks of `overall` with the runs cut at smaller budgets, a row for each.

        The index is evaluations if all problems have one budget; else evaluations per dimension if
        they share that; and else the share of each problem's budget.
        """
        return ranks_by_budget(self)

    def error_table(
        self,
        budgets: Budgets = None,
        *,
        statistic: str = "median",
        reference: str | None = None,
        pool_instances: bool = True,
        indicator: str | None = None,
    ) -> pd.DataFrame:
        """F minus the optimum at fixed budgets: a row per budget, problem and algorithm.

        The columns hold the error's `median`, quartiles (runs' own errors, not interpolated),
        `mean` and `sd`. `level` numbers the budgets, and `family` names the function. `above` names
        what the error is measured from: the "optimum", or if that is unknown the "best found" by
        any run, or the "best known" of the runs and a sample of the front.

        `mark` says whether the algorithm is "better" or "worse" than the "reference", or "similar".
        It is missing if there are too few runs to tell. `failed` counts the runs that had failed by
        that budget. Such a run has the error that it had reached, but ranks last for the mark.
        An algorithm that lacks runs on one of a row's instances is left out of it, with a warning.

        Args:
            budgets: Each as for `select`. By default a tenth, a half and the whole of the study's.
            statistic: "median" or "mean": the statistic to print. No `mark` contradicts it.
            reference: The algorithm with which the others are compared; by default the first.
            pool_instances: Whether the instances of a function in one dimension share a row.
            indicator: With several objectives: "gap" (to the optimal hypervolume), the default; or
                "hypervolume" or "igd_plus", to tabulate and test those instead.
        """
        return paper_tables.error_table(
            self, budgets, reference, pool_instances, statistic, indicator
        )

    def ert_table(
        self, targets: Targets = None, *, reference: str | None = None, pool_instances: bool = True
    ) -> pd.DataFrame:
        """The expected running time (ERT): a row per target, problem and algorithm.

        The columns hold the `hits`, the evaluations `spent`, and `ert` with its 95% bootstrap
        interval. `level` numbers the targets. `mark` is as in `error_table`, but compares hitting
        times. Problems with an unknown optimum are left out.

        Args:
            targets: Heights above the optimum. By default the precision of a hit.
            reference: As for `error_table`.
            pool_instances: As for `error_table`.
        """
        return paper_tables.ert_table(self, targets, reference, pool_instances)

    def report(self, path: PathLike, features: pd.DataFrame | None = None) -> None:
        """Write one self-contained HTML page, with plots, tables and the verdict.

        It has a section for each dimension and each group, if there are 2 to 12.

        Args:
            path: The file to write.
            features: A table with `fdc` and `dm` by problem, such as `suite.features()`, for the
                map of where each algorithm wins. By default, what the problems carry.
        """
        from ..reporting.report import write_report  # matplotlib is slow to import

        write_report(self, path, features)

    def to_csv(
        self, path: PathLike, *, table: str = "runs", **options: Unpack[TableOptions]
    ) -> None:
        """Write "runs", "summary", "tests" or "indicators"; or "errors" or "ert", with options.

        Text that a spreadsheet would take for a formula gets a leading apostrophe.
        """
        plain = {
            "runs": lambda: self.runs,
            "summary": self.summary,
            "tests": self.tests,
            "indicators": self.indicators,
        }
        tables: dict[str, Any] = {**plain, "errors": self.error_table, "ert": self.ert_table}
        table = checks.choice("table", table, tables)
        checks.keywords(f"the table {table!r}", options, _OPTIONS.get(table, ()))
        writing.write_csv(tables[table](**options), path)

    def to_latex(
        self, path: PathLike, *, table: str | None = None, **options: Unpack[TableOptions]
    ) -> None:
        """Write `error_table` or `ert_table` with significance marks. It needs booktabs.

        There is one tabular for each budget or target, and in a large study for each dimension.

        Args:
            path: The file to write.
            table: "errors" or "ert". By default the table that takes the given options. Without
                options, "ert" if a single-objective run hit, and otherwise "errors".
            **options: Those of that table.
        """
        if table is None:
            for_errors = options.keys() & {"budgets", "statistic", "indicator"}
            hits = (self.runs["status"] == "hit").any() and study_of(self).kind.hit_ends_run
            for_ert = "targets" in options or hits
            table = "ert" if for_ert and not for_errors else "errors"
        table = checks.choice("table", table, _OPTIONS)
        checks.keywords(f"the table {table!r}", options, _OPTIONS[table])
        given: Any = options
        if table == "ert":
            made = latex.ert(self.ert_table(**given), self.algorithms)
        else:
            made = self._errors_in_latex(**given)
        writing.write_output(path, made.text)

    def to_paper(
        self,
        folder: PathLike,
        *,
        budgets: Budgets = None,
        targets: Targets = None,
        statistic: str = "median",
        reference: str | None = None,
        pool_instances: bool = True,
        restarts: bool = False,
    ) -> None:
        """Write all that a paper prints into a folder: the tables in LaTeX, and the figures as PDF.

        `all-figures.tex` shows them with captions. What an earlier call wrote there is replaced.

        Args:
            folder: It is made if it is new.
            budgets: As for `error_table`.
            targets: As for `ert_table`.
            statistic: As for `error_table`.
            reference: As for both tables.
            pool_instances: As for both tables.
            restarts: As for `ecdf`.
        """
        from ..reporting.paper import write_paper  # matplotlib is slow to import

        shared: Any = {"reference": reference, "pool_instances": pool_instances}
        study, tables = study_of(self), {}
        for indicator, name in study.kind.indicators.items():
            if indicator != "igd_plus" or any(record.front for record in study.problems.values()):
                given = indicator if study.kind.has_fronts else None
                tables[name] = self._errors_in_latex(budgets, statistic, given, **shared)
        if targets is not None or self.problems["optimum"].notna().any():
            tables["ert"] = latex.ert(self.ert_table(targets, **shared), self.algorithms)
        write_paper(self, folder, tables, restarts)

    def _errors_in_latex(
        self,
        budgets: Budgets = None,
        statistic: str = "median",
        indicator: str | None = None,
        **options: Any,
    ) -> latex.Table:
        table = self.error_table(budgets, statistic=statistic, indicator=indicator, **options)
        indicator = paper_tables.indicator_of(self, indicator)
        return latex.errors(table, self.algorithms, statistic.strip().lower(), indicator)

    def to_ioh(self, folder: PathLike) -> None:
        """Write IOHprofiler files into a new or empty folder."""
        iohprofiler.write(self, folder)
