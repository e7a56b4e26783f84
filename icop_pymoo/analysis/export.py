"""Tables for spreadsheets and papers."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from .. import _files
from .._files import PathLike

_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{char: f"{{{char}}}" for char in "[]*"},  # After \\ these would be its arguments.
    **dict.fromkeys("\r\n\t", " "),
}


def write_output(path: PathLike, text: str) -> None:
    """Write an export or a report, but never over a problem or suite file."""
    if Path(path).is_file() and not _files.is_database(Path(path)):
        with open(path, "rb") as file:
            if file.read(30).startswith(b'{"format":"icop_pymoo'):
                raise ValueError(f"{path} holds problems; write to another file")
    _files.write_text(path, text)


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


def write_latex(summary: pd.DataFrame, algorithms: list[str], path: PathLike) -> None:
    """Write a row per problem and a column per algorithm, with the best mean rank in bold."""
    lines = [
        "% Each cell: ERT (hits/runs), or [median final value] where no run hit;",
        "% [none] where most runs failed or found no feasible point.",
        "% Bold: the best mean rank, significant or not. Needs \\usepackage{booktabs}.",
        f"\\begin{{tabular}}{{l{'r' * len(algorithms)}}}",
        r"\toprule",
        " & ".join(["Problem", *map(_escape, algorithms)]) + r" \\",
        r"\midrule",
    ]
    for problem, group in summary.groupby("problem", sort=False):
        cells = dict.fromkeys(algorithms, "--")
        for row in group.itertuples():
            cell = f"{row.ert:,.0f} ({row.hit}/{row.runs})" if row.hit else _value(row.median_f)
            best = row.mean_run_rank == group["mean_run_rank"].min()
            cells[row.algorithm] = f"{{\\bfseries\\boldmath {cell}}}" if best else cell
        lines.append(" & ".join([_escape(problem), *cells.values()]) + r" \\")
    write_output(path, "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""]))


def _escape(name: str) -> str:
    return name.translate(str.maketrans(_LATEX))


def _value(f: float) -> str:
    if not math.isfinite(f):
        return r"[$-\infty$]" if f < 0 else "[none]"
    mantissa, _, exponent = f"{f:.6g}".partition("e")
    return f"[${mantissa}" + (f"\\cdot 10^{{{int(exponent)}}}" if exponent else "") + "$]"
