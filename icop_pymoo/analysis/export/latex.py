"""The tables of errors and of ERT in LaTeX."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from .latex_text import escape
from .paper_tables import BETTER, REFERENCE, SIMILAR, WORSE

_ONE_TABLE = 30  # rows, up to which all dimensions share a table
_PAGE = 40  # rows of a table that fit on a page
_SIGNS = {BETTER: "+", SIMILAR: r"\approx", WORSE: "-"}
MARKS_LEGEND = (
    r"Bold is the best figure of a row as printed, significant or not. $+$ and $-$ mark an "
    r"algorithm that is significantly better or worse than the reference, and $\approx$ one that "
    r"is neither, or whose figure points the other way (Mann-Whitney, $p < 0.05$ after Holm's "
    r"correction within the row). Without a mark, there are too few runs to tell."
)
_ERROR_LEGEND = (
    r"The error is the final value minus the optimum, and 0 within the precision; with $\dagger$, "
    r"the optimum is unknown, and the best value of any run stands for it. A run that found no "
    r"feasible point has an infinite error. Smaller budgets are the first part of the same runs."
)
_FAILED_LEGEND = (
    "A run that failed has the value that it had reached, but ranks last in the tests, and its "
    "cell is never bold."
)
_SCALED = (
    r"It is that of all feasible points that a run evaluated, with the objectives scaled from the "
    r"ideal (0) to the nadir (1). Smaller budgets are the first part of the same runs."
)
# What a table of errors holds, by its indicator: its title, its name, and its legend.
_ERROR_TABLES = {
    "error": ("Errors", "error", _ERROR_LEGEND),
    "gap": (
        "Hypervolume gaps",
        "hypervolume gap",
        r"The gap is the front's exact hypervolume minus the run's; with $\dagger$, that of the "
        r"best run or of a sample of the front stands for the exact one. If a run has not "
        r"dominated the reference point, its distance from the region that does is added. A run "
        r"with no feasible point has an infinite gap. The hypervolume has its reference point at "
        rf"1.1. {_SCALED}",
    ),
    "hypervolume": (
        "Hypervolumes",
        "hypervolume",
        f"The hypervolume has its reference point at 1.1. {_SCALED}",
    ),
    "igd_plus": (
        "IGD+",
        "IGD+",
        f"IGD+ is taken to a sample of the front, and is infinite without a point. {_SCALED}",
    ),
}
_ERT_LEGEND = (
    "The expected running time (ERT) is the evaluations of all runs, divided by the runs that "
    "reached the target. The brackets give those runs out of all. Problems with an unknown "
    "optimum are left out."
)


class Table(NamedTuple):
    """A table's LaTeX, with the title and the legend for its caption."""

    title: str
    legend: str
    text: str


class _Heading(NamedTuple):
    text: str
    brackets: bool = False  # Each row then has its own budget or target.


def errors(table: pd.DataFrame, algorithms: list[str], statistic: str, indicator: str) -> Table:
    """One tabular for each budget; in a large study, for each dimension too."""
    title, noun, legend = _ERROR_TABLES[indicator]
    legend += f" {_FAILED_LEGEND}" if table["failed"].any() else ""

    def cell(row: Any) -> tuple[float, str, str]:
        figure = getattr(row, statistic)
        spread = statistic == "mean" and math.isfinite(row.sd)
        more = rf" $\pm$ {_scientific(row.sd, 1)}" if spread else ""
        higher = indicator == "hypervolume"
        text = f"{figure:.4f}" if higher else _scientific(figure)
        if row.failed:
            return math.inf, text, f"{more} [{row.failed} failed]"
        return -figure if higher else figure, text, more

    def heading(rows: pd.DataFrame) -> _Heading:
        what = (
            f"Median {noun}" if statistic == "median" else rf"Mean {noun} $\pm$ standard deviation"
        )
        counts, each = rows["evaluations"], rows["evaluations"] / rows["n_var"]
        if counts.nunique() == 1:
            return _Heading(f"{what} after {counts.iloc[0]:,} evaluations")
        if each.nunique() == 1:
            return _Heading(f"{what} after {each.iloc[0]:,.10g} evaluations per dimension")
        return _Heading(f"{what} after the evaluations in brackets", brackets=True)

    def label(row: Any, brackets: bool) -> str:
        note = f" ({row.evaluations:,})" if brackets else ""
        return note + (r"$^\dagger$" if row.above in ("best found", "best known") else "")

    return Table(title, legend, _text(table, algorithms, legend, heading, cell, label))


def ert(table: pd.DataFrame, algorithms: list[str]) -> Table:
    """One tabular for each target; in a large study, for each dimension too."""

    def cell(row: Any) -> tuple[float, str, str]:
        return row.ert, f"{row.ert:,.0f}" if row.hits else r"$\infty$", f" ({row.hits}/{row.runs})"

    def number(target: float) -> str:
        return f"{target:g}".replace("e-", "e$-$")

    def heading(rows: pd.DataFrame) -> _Heading:
        if rows["target"].nunique() > 1:
            return _Heading(
                "ERT to come as near to the optimum as the gap in brackets", brackets=True
            )
        return _Heading(f"ERT to come within {number(rows['target'].iloc[0])} of the optimum")

    def label(row: Any, brackets: bool) -> str:
        return f" ({number(row.target)})" if brackets else ""

    return Table("ERT", _ERT_LEGEND, _text(table, algorithms, _ERT_LEGEND, heading, cell, label))


def _text(
    table: pd.DataFrame,
    algorithms: list[str],
    legend: str,
    heading: Callable[[pd.DataFrame], _Heading],
    cell: Callable[[Any], tuple[float, str, str]],
    label: Callable[[Any, bool], str],
) -> str:
    """`cell` gives a figure, its text, and what follows that. `label` follows a row's name."""
    tabulars = []
    for rows in _pages(table):
        (title, brackets), mixed = heading(rows), rows["n_var"].nunique() > 1
        lines = [
            f"\\begin{{tabular}}{{l{'r' * (len(algorithms) + mixed)}}}",
            r"\toprule",
            f"\\multicolumn{{{len(algorithms) + mixed + 1}}}{{l}}{{{title}"
            + ("" if mixed else f", {rows['n_var'].iloc[0]}-D")
            + r"} \\",
            r"\midrule",
            _line(["Problem", *(["$D$"] if mixed else []), *map(escape, algorithms)]),
            r"\midrule",
        ]
        for _, row in rows.groupby("row"):
            entries = list(row.itertuples())
            name = escape(entries[0].problem) + label(entries[0], brackets)
            cells = _cells(entries, cell)
            dimension = [str(entries[0].n_var)] if mixed else []
            lines.append(_line([name, *dimension, *(cells.get(a, "--") for a in algorithms)]))
        if rows["mark"].isin(_SIGNS).any():
            totals = [_total(rows["mark"][rows["algorithm"] == name]) for name in algorithms]
            lines += [
                r"\midrule",
                _line([r"${+}/{\approx}/{-}$", *([""] if mixed else []), *totals]),
            ]
        tabulars.append("\n".join([*lines, r"\bottomrule", "\\end{tabular}\n"]))
    comments = f"% Needs \\usepackage{{booktabs}}. For the caption:\n% {legend}\n% {MARKS_LEGEND}\n"
    return comments + "\n\\bigskip\n".join(tabulars)


def _pages(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Parts that each fit on a page, with their `row`s numbered."""
    for _, level in table.groupby("level"):
        level = level.assign(row=level.groupby(["problem", "n_var"], sort=False).ngroup())
        split = level["row"].nunique() > _ONE_TABLE
        for _, rows in level.groupby("n_var") if split else [(None, level)]:
            place = rows["row"].rank(method="dense") - 1
            yield from (page for _, page in rows.groupby(place // _PAGE))


def _cells(entries: list[Any], cell: Callable[[Any], tuple[float, str, str]]) -> dict[str, str]:
    _, least_text, _ = min(map(cell, entries))
    cells = {}
    for entry in entries:
        figure, text, more = cell(entry)
        best = text == least_text and figure < math.inf and len(entries) > 1
        mark = f"$^{{{_SIGNS[entry.mark]}}}$" if entry.mark in _SIGNS else ""
        shown = f"{{\\bfseries\\boldmath {text}{more}}}" if best else text + more
        cells[entry.algorithm] = shown + (f"\\rlap{{{mark}}}" if mark else "")
    return cells


def _total(marks: pd.Series) -> str:
    if (marks == REFERENCE).any():
        return "reference"
    return "/".join(str((marks == mark).sum()) for mark in _SIGNS)


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _scientific(value: float, decimals: int = 2) -> str:
    if value == 0 or value == math.inf:
        return "0" if value == 0 else r"$\infty$"
    return f"{value:.{decimals}e}".replace("e-", "e$-$").replace("e+", "e$+$")
