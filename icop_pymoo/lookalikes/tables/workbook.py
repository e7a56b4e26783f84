"""The sheet of an .xlsx file that holds the samples, as a grid of texts."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

from ..._util import checks
from ...analysis.words import listing
from ..samples import least_points
from .cells import is_number
from .grid import FIRST_ROWS, check_size, filled_rows, no_table

SUFFIXES = (".xlsx", ".xlsm")
OTHER_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")
MAX_UNPACKED_BYTES = 2**25  # about 700,000 cells, which openpyxl reads in some ten seconds
_LAST_ROW = 2**20  # of a sheet in Excel
# What zipfile, an XML parser or openpyxl raises on a damaged file
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, TypeError, OSError)


def read_workbook(path: Path, sheet: str | None) -> tuple[str, pd.DataFrame]:
    """The name and the filled rows of the given sheet, or else of the sheet with the samples.

    A formula gives the result that was saved with it. No formula or macro is run.
    """
    with _opened(path) as (results, formulas):

        def grid(name: str, most: int | None = None) -> pd.DataFrame:
            rows = dict(islice(_rows(path, results[name], formulas[name]), most))
            check_size(path, len(rows), len(rows) * max(map(len, rows.values()), default=0))
            table = pd.DataFrame(rows.values(), pd.Index(rows, name="row"), dtype=object)
            return filled_rows(table)

        names = [each.title for each in results.worksheets]
        if sheet is None:
            sheet = _with_samples(path, {name: grid(name, FIRST_ROWS) for name in names})
        elif sheet not in names:
            sheet = checks.choice("sheet", sheet, names)
        return sheet, grid(sheet)


@contextmanager
def _opened(path: Path) -> Iterator[list[Any]]:
    """The workbook with the results of its formulas, and with the formulas themselves."""
    # openpyxl warns of the styles and charts that it would lose on saving.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            size = sum(each.file_size for each in zipfile.ZipFile(file).infolist())
            if size > MAX_UNPACKED_BYTES:
                raise ValueError(
                    f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; save "
                    "the sheet with the samples as CSV"
                )
            yield [
                openpyxl.load_workbook(file, read_only=True, data_only=each, keep_links=False)
                for each in (True, False)
            ]
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is damaged, has a password or is not a workbook ({error}); save it again "
                "as .xlsx without a password, or as CSV"
            ) from None


def _rows(path: Path, results: Any, formulas: Any) -> Iterator[tuple[int, list[str]]]:
    results.reset_dimensions()  # Some programs state too small a size.
    formulas.reset_dimensions()
    n_cells, rows = 0, islice(zip(results.rows, formulas.values, strict=True), _LAST_ROW)
    for number, (cells, written) in enumerate(rows, 1):
        check_size(path, 0, n_cells := n_cells + len(cells))
        if written.count(None) < len(written):
            yield number, list(map(_text, cells, written))


def _text(cell: Any, written: Any) -> str:
    """A float is written without a decimal mark, so that it reads the same with either."""
    if isinstance(cell.value, float):
        digits = Decimal(repr(cell.value))
        places = int(digits.as_tuple().exponent) if digits.is_finite() else 0
        return f"{digits.scaleb(-places):f}e{places}" if places else str(digits)
    if cell.value is not None:
        return str(cell.value)
    unsaved = written is not None and cell.data_type == "n"  # An empty text has another type.
    return getattr(written, "text", str(written)) if unsaved else ""


def _with_samples(path: Path, heads: dict[str, pd.DataFrame]) -> str:
    """Sheets of notes or settings have too few rows of numbers for a fit."""
    sizes = {name: (head.map(is_number).sum(axis=1) > 1).sum() for name, head in heads.items()}
    if not any(sizes.values()):
        raise no_table(path)
    if len(tables := [name for name in sizes if sizes[name] >= least_points(1)]) > 1:
        raise ValueError(
            f"which sheet of {path} holds the samples? Name it with --sheet; there are tables in "
            f"{listing(map(repr, tables), 12)}"
        )
    return max(sizes, key=sizes.__getitem__)
