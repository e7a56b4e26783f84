"""A table of samples as people save it: its header, and the numbers in its columns."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from ..._util import checks
from . import cells, workbook
from .grid import FIRST_ROWS, no_table, read_csv

_SUMMARY = re.compile(
    r"((grand )?totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|std|stdev|count):?",
    re.IGNORECASE,
)
_MOST_SUMMARIES = 8  # rows. More are the values of a column of text.
_LEAST_SUMMED, _SUMMARY_TOLERANCE = 10, 1e-3  # rows above a sum or mean, and its relative rounding


@dataclass
class Sheet:
    """The rows below the header, by their number in the file, and a name for each column."""

    source: str
    delimiter: str  # A workbook has none.
    header: list[str]  # It is empty if the file has none. The columns are then called 1, 2, ...
    rows: pd.DataFrame

    @classmethod
    def read(cls, path: Path, sheet: str | None = None) -> Self:
        """From a CSV file, or from a sheet of a workbook."""
        delimiter = ""
        if path.suffix.lower() in workbook.SUFFIXES:
            sheet, grid = workbook.read_workbook(path, sheet)
        elif path.suffix.lower() in workbook.OTHER_SUFFIXES:
            raise ValueError(
                f"{path} is of a type that icop fit cannot read; save it as .xlsx or CSV"
            )
        elif sheet is not None:
            raise ValueError(f"{path} is read as CSV, which has no sheets; leave out --sheet")
        else:
            delimiter, grid = read_csv(path)
        source = str(path) if sheet is None else f"sheet {sheet!r} of {path}"
        at = _header(grid[:FIRST_ROWS], source)
        header = [] if at is None else grid.loc[at].tolist()
        if header:  # numpy's savetxt puts "# " before it.
            header[0] = header[0].removeprefix("# ")
        start = _numeric(grid[:FIRST_ROWS]).index[0] if at is None else at + 1
        table = cls(source, delimiter, header, grid.loc[start:])
        table._refuse_long_row()
        table._refuse_labelled_summary()
        return table

    @property
    def names(self) -> list[str]:
        named = [name or f"unnamed {at}" for at, name in enumerate(self.header, 1)]
        return named or [str(at + 1) for at in self.rows]

    def numbers(self, used: list[int], decimal: str | None) -> pd.DataFrame:
        """The numbers in these columns, with NaN for each failed evaluation."""
        mark, table = self._decimal_mark(used, decimal), {}
        for at in used:
            column = [cells.number(cell, mark) for cell in self.rows[at].tolist()]
            if None in column:
                self._refuse_cell(self.rows.index[column.index(None)], at, mark)
            table[self.names[at]] = column
        numbers = pd.DataFrame(table, self.rows.index).replace([np.inf, -np.inf], np.nan)
        if empty := [name for name in numbers if numbers[name].isna().all()]:
            raise ValueError(
                f"column {empty[0]!r} of {self.source} holds no number; name the columns to use "
                "with --objective and --variables"
            )
        self._refuse_summary(numbers)
        return numbers

    def take_codes(self, codes: list[str]) -> list[float]:
        """Empty the cells that hold a word for failure, and return the codes that are numbers."""
        words = [code for code in map(cells.cleaned, codes) if not cells.is_number(code)]
        self.rows = self.rows.mask(self.rows.isin(words), "")
        marked = ((code, cells.decimal_mark([code]) or ".") for code in map(cells.cleaned, codes))
        return [cells.number(code, mark) or 0.0 for code, mark in marked if code not in words]

    def _row(self, number: int) -> str:
        return f"{self.rows.index.name} {number} of {self.source}"

    def _decimal_mark(self, used: list[int], decimal: str | None) -> str:
        if decimal is not None:
            return cells.MARKS[checks.choice("decimal mark", decimal, cells.MARKS)]
        marks = {at: cells.decimal_mark(self.rows[at].tolist()) for at in used}
        mark = next(filter(None, marks.values()), None)
        # Where the file shows no mark, or a decimal comma, a column may have its own.
        if mark is None:
            doubtful = {","} if self.delimiter == "," else {".", ","}
        else:
            doubtful = {"."} if mark == "," else set()
        for at in (at for at in used if not marks[at]):
            for row, cell in self.rows[at].items():
                if doubtful & set(cell) and cells.is_number(cell):
                    raise ValueError(
                        f"{cell} in {self._row(row)} is ambiguous, since its mark may separate "
                        "decimals or thousands; give --decimal point or --decimal comma"
                    )
        return mark or "."

    def _refuse_long_row(self) -> None:
        """A number just past the last column shows that cells were split. A note there does not."""
        if self.header:
            width = np.flatnonzero(self.header)[-1] + 1
        else:
            width = (self.rows != "").iloc[:, ::-1].idxmax(axis=1).mode().max() + 1
        for row, cell in self.rows.get(width, {}).items():
            if cell and not cells.is_text(cell):
                raise ValueError(
                    f"{self._row(row)} has {np.flatnonzero(self.rows.loc[row])[-1] + 1} cells, and "
                    f"the {'header' if self.header else 'usual row'} has {width}; give every "
                    "column a name, or put semicolons between cells that have decimal commas"
                )

    def _refuse_labelled_summary(self) -> None:
        labelled = self.rows.index[self.rows.map(_SUMMARY.fullmatch).any(axis=1)]
        if 0 < len(labelled) <= _MOST_SUMMARIES:
            raise ValueError(
                f"{self._row(labelled[0])} is labelled as a summary, such as a total or a mean; "
                "remove it, and any other row that is not a sample"
            )

    @np.errstate(over="ignore")  # A code for failure may be the largest float.
    def _refuse_summary(self, numbers: pd.DataFrame) -> None:
        """Look for the sums or means of the rows above among the last rows."""
        for at in range(max(len(numbers) - _MOST_SUMMARIES, _LEAST_SUMMED), len(numbers)):
            for name, summary in (("sums", numbers[:at].sum()), ("means", numbers[:at].mean())):
                if np.allclose(numbers.iloc[at], summary, rtol=_SUMMARY_TOLERANCE, atol=0):
                    raise ValueError(
                        f"{self._row(numbers.index[at])} holds the {name} of the rows above it; "
                        "remove it, or move it to the top if it is a sample"
                    )

    def _refuse_cell(self, row: int, at: int, mark: str) -> None:
        cell = self.rows.at[row, at]
        if cells.is_number(cell):
            cause = f"but the file's decimal mark is {mark!r}; write all numbers one way"
        elif cell.startswith("="):
            cause = "a formula without its result; open the file in a spreadsheet, and save it"
        elif re.search("[0-9]", cell) or any(map(cells.is_number, self.rows[at])):
            cause = (
                f"which is not a number. If it marks a failed evaluation, give --failed "
                f"{shlex.quote(cell)}. Otherwise remove any unit or symbol from the cell, remove "
                "its row, or leave out its column with --variables"
            )
        else:
            cause = "which is not a number; choose the columns with --objective and --variables"
        raise ValueError(
            f"{self._row(row)} has {checks.brief(cell)} in column {self.names[at]!r}, {cause}"
        )


def _numeric(head: pd.DataFrame) -> pd.DataFrame:
    """Which cells are numbers, in the rows that have several."""
    numbers = head.map(cells.is_number)
    return numbers[numbers.sum(axis=1) > 1]


def _header(head: pd.DataFrame, source: str) -> int | None:
    """The row that has text over the most columns of numbers; None if there is none."""
    if (numeric := _numeric(head)).empty:
        raise no_table(source)
    usual = numeric.sum(axis=1).quantile(0.5, interpolation="higher")
    start = (numeric.sum(axis=1) >= usual).idxmax()
    above, widths = head.loc[: start - 1], (head != "").iloc[:, ::-1].idxmax(axis=1)
    texts = above.loc[:, numeric.loc[start]].map(cells.is_text).sum(axis=1)
    if above.empty or texts.max() < max(2, usual / 2):
        first = head.loc[numeric.index[0], numeric.iloc[0]].tolist()
        counting = ([str(origin + at) for at in range(len(first))] for origin in (0, 1))
        return numeric.index[0] if first in counting else None  # as pandas names columns
    likeness = 2 * texts + (widths[above.index] == widths[start])
    *earlier, at = above.index[likeness == likeness.max()]
    if earlier:
        raise ValueError(
            f"{head.index.name}s {earlier[-1]} and {at} of {source} both look like the header; "
            "remove the one that does not name the columns"
        )
    return at
