"""A folder with the tables and figures that a paper prints."""

import io
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .._util import files
from .._util.files import PathLike
from ..analysis.export import latex
from ..analysis.export.latex_text import escape
from ..analysis.export.paper_tables import ert_table
from ..analysis.export.writing import write_output
from ..analysis.notes import notes
from ..analysis.tables import Analysis, compared_part, study_of
from ..analysis.verdict import verdict
from .fronts import plot_attainment
from .performance import plot_convergence, plot_ecdf
from .ranks import diagram_size, plot_critical_difference, plot_ranks_by_budget
from .scaling import draw_ert, plot_scaling
from .style import label, legend, line_style

_MAX_GROUPS, _MAX_FUNCTIONS, _MAX_PROBLEMS = 11, 24, 12  # panels on a page
_DOCUMENT = "all-figures.tex"
_FIT_TABLES = r"""% A table that is wider than the page is scaled down.
\newsavebox\tablebox \let\plaintabular\tabular \let\endplaintabular\endtabular
\renewenvironment{tabular}[1]{\begin{lrbox}{\tablebox}\plaintabular{#1}}%
{\endplaintabular\end{lrbox}\leavevmode
\ifdim\wd\tablebox>\linewidth\resizebox{\linewidth}{!}{\usebox\tablebox}\else\usebox\tablebox\fi}"""


class _Drawn(NamedTuple):
    """A figure, the stem of its file, its caption in LaTeX, and its greatest share of a page."""

    name: str
    figure: Figure
    caption: str
    height: float = 0.25


def write_paper(
    results: Analysis, folder: PathLike, tables: dict[str, latex.Table], restarts: bool
) -> None:
    """Nothing is written until all is drawn."""
    root, pictures, captions = Path(folder), {}, {}
    if root.exists() and not root.is_dir():
        raise ValueError(f"{folder} is a file; give the name of a folder")
    # 42 embeds TrueType fonts. Publishers refuse the default, Type 3.
    with matplotlib.rc_context({"pdf.fonttype": 42, "text.usetex": False}):
        for name, figure, caption, height in _figures(results, restarts):
            figure.savefig(buffer := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
            pictures[name], captions[name] = buffer.getvalue(), (caption, height)
    for path in _written_earlier(root):  # lest a paper take in a figure of another study
        if path.stem not in {*tables, *pictures}:
            path.unlink(missing_ok=True)
    for name, table in tables.items():
        write_output(root / f"{name}.tex", table.text)
    for name, content in pictures.items():
        files.write_bytes(root / f"{name}.pdf", content)
    write_output(root / _DOCUMENT, _document(results, tables, captions))


def _written_earlier(root: Path) -> list[Path]:
    document = (root / _DOCUMENT).read_bytes() if (root / _DOCUMENT).is_file() else b""
    listed = re.match(rb"% Made by icop_pymoo, with: ([a-z0-9. -]+)\n", document)
    return [root / name for name in listed[1].decode().split()] if listed else []


def _figures(results: Analysis, restarts: bool) -> Iterator[_Drawn]:
    compared = compared_part(results)
    dimensions = compared.by("n_var")
    several = len(dimensions) > 1
    parts = {"": compared}
    if several:
        parts |= {f"-d{n}": part for n, part in dimensions.items() if len(part.problems) > 1}
    for suffix, part in parts.items() if len(results.algorithms) > 1 else ():
        where = f" in {escape(part.title)}" if suffix else ""
        figure, (ax,) = _panels(1, 1, diagram_size(part))
        plot_critical_difference(part, ax=ax)
        yield _Drawn(f"critical-difference{suffix}", figure, f"Mean ranks{where}; 1 is best.")
        figure, (ax,) = _panels(1, 1, (6.4, 3.0))
        plot_ranks_by_budget(part, ax=ax)
        caption = f"Mean ranks{where} against the budget. The strip has the leader's colour."
        yield _Drawn(f"ranks-by-budget{suffix}", figure, caption)
    for n_var, part in dimensions.items():
        caption = (
            f"The share of pairs of a run and a target that were reached, in {n_var}-D. The dotted "
            "line is the budget."
        )
        caption += " Restarts are simulated from the end of each run." if restarts else ""
        yield _Drawn(f"ecdf-d{n_var}", _ecdfs(part, restarts), caption, 0.42)
    if study_of(results).kind.has_fronts:
        yield from _by_problem(compared)
    if several:
        figure, (ax,) = _panels(1, 1, (6.4, 3.4))
        plot_scaling(compared, ax=ax)
        sizes = ", ".join(str(len(part.problems)) for part in dimensions.values())
        caption = f"The share of targets reached, on each dimension's own problems: {sizes}."
        yield _Drawn("scaling", figure, caption)
        yield from _scaling_by_function(compared)


def _by_problem(results: Analysis) -> Iterator[_Drawn]:
    """The gaps and the fronts of several objectives."""
    names = [name for name, record in study_of(results).problems.items() if record.scale]
    kinds: dict[str, tuple[Callable[..., Axes], str]] = {
        "gaps": (plot_convergence, "The median gap of the hypervolume, between the quartiles."),
        "fronts": (
            plot_attainment,
            "Median attainment surfaces, and in black the true front, if known.",
        ),
    }
    for kind, (plot, caption) in kinds.items():
        for page, start in enumerate(range(0, len(names), _MAX_PROBLEMS), 1):
            shown = names[start : start + _MAX_PROBLEMS]
            figure, panels = _panels(len(shown), 3, (3.2, 2.9))
            for ax, name in zip(panels, shown, strict=True):
                plot(results, name, ax=ax).get_legend().remove()  # type: ignore[union-attr]
                ax.title.set_fontsize("small")
            lines = {a: Line2D([], [], **line_style(i)) for i, a in enumerate(results.algorithms)}
            _legend_above(figure, lines)
            yield _Drawn(kind + (f"-{page}" if page > 1 else ""), figure, caption, 0.85)


def _ecdfs(results: Analysis, restarts: bool) -> Figure:
    groups = list(results.by("group").values())
    parts = [results, *(groups if 1 < len(groups) <= _MAX_GROUPS else [])]
    figure, panels = _panels(len(parts), 3, (3.0, 2.7) if len(parts) > 1 else (5.0, 3.4))
    for ax, part in zip(panels, parts, strict=True):
        plot_ecdf(part, per_dimension=True, restarts=restarts, ax=ax)
        ax.set_xlabel("Evaluations / dimension")
        ax.get_legend().remove()  # type: ignore[union-attr]
    _legend_above(figure, dict(zip(results.algorithms, panels[0].lines, strict=False)))
    return figure


def _legend_above(figure: Figure, lines: dict[str, Line2D]) -> None:
    """One legend for all panels, in as many columns as fit, on a strip of its own."""
    width, height = figure.get_size_inches()
    entry = 0.6 + 0.075 * max(len(label(name)) for name in lines)  # inches
    columns = max(1, min(len(lines), int(width / entry)))
    figure.set_size_inches(max(width, entry), height + 0.1 + 0.19 * math.ceil(len(lines) / columns))
    legend(figure, list(lines.values()), list(lines), loc="outside upper center", ncols=columns)


def _scaling_by_function(results: Analysis) -> Iterator[_Drawn]:
    if results.problems["optimum"].isna().all():
        return
    table = ert_table(results, None, None, pool_instances=True, tested=False)
    families = table.groupby("family", sort=False)
    functions = [(name, rows) for name, rows in families if rows["n_var"].nunique() > 1]
    for page, start in enumerate(range(0, len(functions), _MAX_FUNCTIONS), 1):
        shown = functions[start : start + _MAX_FUNCTIONS]
        lines: dict[str, Line2D] = {}
        figure, panels = _panels(len(shown), 4, (2.2, 1.75))
        for ax, (name, rows) in zip(panels, shown, strict=True):
            lines |= draw_ert(results, rows, ax)
            ax.set(xlabel="", ylabel="")
            ax.set_title(label(name, 24), size="medium")
            ax.yaxis.set_minor_formatter("")
            low, high = ax.get_ylim()
            ax.set_ylim(10 ** math.floor(math.log10(low)), 10 ** math.ceil(math.log10(high)))
        figure.supxlabel("Dimension", size="medium")
        figure.supylabel("ERT / dimension", size="medium")
        _legend_above(figure, lines)
        near = " or ".join(f"{target:g}" for target in sorted(set(table["target"])))
        caption = (
            f"ERT per dimension to come within {near} of the optimum. Where no run "
            "did, a triangle stands at all the evaluations spent."
        )
        yield _Drawn("scaling-ert" + (f"-{page}" if page > 1 else ""), figure, caption, 0.85)


def _panels(count: int, most_columns: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    columns = min(count, most_columns)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _document(
    results: Analysis, tables: dict[str, latex.Table], captions: dict[str, tuple[str, float]]
) -> str:
    made = [*(f"{name}.tex" for name in tables), *(f"{name}.pdf" for name in captions)]
    lines = [
        f"% Made by icop_pymoo, with: {' '.join(made)}",
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=15mm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\setlength{\parindent}{0pt}",
        _FIT_TABLES,
        r"\begin{document}",
        r"\section*{Verdict}",
        *(f"{escape(sentence)}\n" for sentence in [*verdict(results), *notes(results)]),
        r"\medskip The tables below test each row by itself, on the runs of all its instances.",
    ]
    for name, (caption, height) in captions.items():
        lines += [
            r"\begin{center}\begin{minipage}{\linewidth}\centering",
            rf"\includegraphics[width=0.9\linewidth,height={height}\textheight,"
            rf"keepaspectratio]{{{name}.pdf}}",
            rf"\par {caption} (\texttt{{{name}.pdf}})",
            r"\end{minipage}\end{center}",
        ]
    for name, (title, caption, _) in tables.items():
        lines += [
            rf"\clearpage\section*{{{title} (\texttt{{{name}.tex}})}}",
            f"{caption} {latex.MARKS_LEGEND}\n",
            rf"\bigskip{{\footnotesize\input{{{name}.tex}}\par}}",
        ]
    return "\n".join([*lines, r"\end{document}", ""])
