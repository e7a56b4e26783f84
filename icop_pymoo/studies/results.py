"""What `compare` returns."""

from typing import Self

import pandas as pd

from .. import _checks, _files
from .._files import PathLike
from ..analysis import export, ioh_export
from ..analysis.notes import notes
from ..analysis.tables import Analysis
from ..analysis.verdict import verdict
from . import store
from .stored_records import study_record


class Results(Analysis):
    """What `compare` found.

    Attributes:
        runs: One row per run: `problem`, `algorithm`, `run`, `seed`, `n_eval`, `best_f`,
            `hit_evaluation` (NaN without a hit), `status`, `error` (a failed run's traceback),
            `beats_optimum`, and the `reason` that it ended. A hit's `n_eval` includes the rest of
            the batch that held it.
        problems: One row per problem: `n_var`, `space`, whether that is `binary`, `budget`,
            `optimum` (NaN if unknown), and the `fdc` and `dm` that it carries.
        algorithms: Their names.
        seed: The study's seed.
        precision: How far above the optimum a hit may be, and how near two values are a tie.
        versions: The sets of library versions with which runs were made.
        n_planned: The runs that the whole study has; a partial one has fewer so far.
    """

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a study's file. The study may be partial, and may still be running."""
        contents = store.read(path)
        with _files.damaged(path):
            return cls(study_record(contents))

    def verdict(self) -> str:
        """Which algorithms are better, in plain words."""
        return " ".join(verdict(self))

    def notes(self) -> list[str]:
        """Caveats: failed, stopped or missing runs, doubtful optima, mixed versions, few runs."""
        return notes(self)

    def report(self, path: PathLike, features: pd.DataFrame | None = None) -> None:
        """Write one self-contained HTML page.

        Args:
            path: The file to write.
            features: A table with `fdc` and `dm` by problem, such as `suite.features()`, for the
                map of where each algorithm wins. By default, what the problems carry.
        """
        from ..reporting.report import write_report  # matplotlib is slow to import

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
