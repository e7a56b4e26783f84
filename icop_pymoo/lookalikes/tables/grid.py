"""A CSV file as a grid of texts, and the limits on a grid's size."""

import csv
import io
from itertools import islice
from pathlib import Path

import pandas as pd

from ..._util import checks, files
from .cells import cleaned, is_number

FIRST_ROWS = 200  # in which the delimiter and the header are sought
MAX_BYTES = 2**28  # of a CSV file, which is read whole
MAX_CELLS = 30_000_000  # the most rows, each with the most variables and a few more columns


def read_csv(path: Path) -> tuple[str, pd.DataFrame]:
    """The file's delimiter, and its rows that are not empty, by line number."""
    text = files.read_text(path, MAX_BYTES)
    check_size(path, 0, text.count("\n"))
    delimiter = _delimiter(text, path)
    widths = [line.count(delimiter) + 1 for line in io.StringIO(text)]
    check_size(path, sum(map(_is_filled, io.StringIO(text))), len(widths) * max(widths))
    try:
        grid = pd.read_csv(
            io.StringIO(text),
            sep=delimiter,
            names=range(max(widths)),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            engine="python",  # The other one passes over stray quotation marks and NULs.
        )
    except (pd.errors.ParserError, csv.Error) as error:
        odd = [at for at, line in enumerate(io.StringIO(text), 1) if line.count('"') % 2]
        where = f" in line {odd[0]}" if odd else ""
        raise ValueError(
            f"{path} cannot be read as CSV ({error}); look for a stray quotation mark{where}"
        ) from None
    return delimiter, filled_rows(grid.set_axis(grid.index + 1).rename_axis("line"))


def filled_rows(grid: pd.DataFrame) -> pd.DataFrame:
    """The rows that hold something, with a text in every cell."""
    grid = grid.map(lambda cell: cleaned(cell) if isinstance(cell, str) else "")
    return grid[(grid != "").any(axis=1)]


def check_size(source: object, n_rows: int, n_cells: int) -> None:
    """Empty rows count only by their cells. A title and a header are allowed for."""
    if n_rows > checks.MAX_SAMPLES + FIRST_ROWS or n_cells > MAX_CELLS:
        raise ValueError(
            f"{source} has more than the limit of {checks.MAX_SAMPLES:,} rows or {MAX_CELLS:,} "
            "cells; keep a random part of the rows, and only the columns to use"
        )


def no_table(source: object) -> ValueError:
    """The error for a file in which no row holds two numbers."""
    return ValueError(
        f"{source} holds no table of numbers; give it a column for each variable and one for the "
        "objective, with no units or percent signs in the cells, and save it as .xlsx, or as CSV "
        "with commas, semicolons or tabs"
    )


def _is_filled(line: str) -> bool:
    return bool(line.strip(' \t\n,;"'))


def _delimiter(text: str, path: Path) -> str:
    """A semicolon or tab comes first, since a comma may be a decimal mark."""
    lines = list(islice(filter(_is_filled, io.StringIO(text)), FIRST_ROWS))
    for delimiter in ";\t,":
        rows = [line.replace('"', "").split(delimiter) for line in lines]
        mostly_split = sum(len(row) > 1 for row in rows) > len(rows) / 2
        if mostly_split and any(sum(map(is_number, map(cleaned, row))) > 1 for row in rows):
            return delimiter
    raise no_table(path)
