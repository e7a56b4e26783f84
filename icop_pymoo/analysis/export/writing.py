"""Writing exports, and tables for spreadsheets."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from ..._util import files
from ..._util.files import PathLike


def write_output(path: PathLike, text: str) -> None:
    """Write an export or a report, but never over a problem or suite file."""
    if Path(path).is_file() and not files.is_database(Path(path)):
        with open(path, "rb") as file:
            if file.read(30).startswith(b'{"format":"icop_pymoo'):
                raise ValueError(f"{path} holds problems; write to another file")
    files.write_text(path, text)


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write a table whose text no spreadsheet takes for a formula."""

    def inert(cell: Any) -> Any:
        formula = isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
        return f"'{cell}" if formula else cell

    table = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].map(inert)
    if "hit_evaluation" in table:
        table["hit_evaluation"] = table["hit_evaluation"].astype("Int64")
    write_output(path, table.to_csv(index=False, lineterminator="\r\n"))


def file_name(name: object) -> str:
    """A user's name as a harmless part of a file's name."""
    return re.sub(r"[^A-Za-z0-9-]+", "_", str(name))[:60]
