"""The command that fits a copy to a table of samples."""

from pathlib import Path
from textwrap import fill
from typing import Annotated

from typer import Argument, Option

import icop_pymoo

from . import options
from .options import Force, Seed


def fit(
    samples: Annotated[Path, Argument(help="A CSV or .xlsx file with a row for each evaluation.")],
    out: Annotated[
        Path | None,
        Option("--out", "-o", help="The copy's file.  [default: SAMPLES' name, with .json]"),
    ] = None,
    objective: Annotated[
        str | None,
        Option(
            metavar="COLUMN", help="The objective's column.  [default: f, objective, cost or loss]"
        ),
    ] = None,
    variables: Annotated[
        list[str] | None,
        Option(metavar="A,B,...", help="The variables' columns.  [default: all but an index]"),
    ] = None,
    bounds: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]LOW:HIGH",
            help="Bounds of one variable, or of all. Repeatable.  [default: the samples' range]",
        ),
    ] = None,
    maximise: Annotated[
        bool, Option("--maximise", "--maximize", help="Higher values are better.")
    ] = False,
    failed: Annotated[
        list[str] | None,
        Option(metavar="VALUE", help="A code for failure, such as -999 or ERROR. Repeatable."),
    ] = None,
    real: Annotated[
        list[float] | None,
        Option(metavar="VALUE", help="A true value that looks like such a code. Repeatable."),
    ] = None,
    independent: Annotated[
        bool,
        Option("--independent", help="Accept a variable that seems to follow from the others."),
    ] = False,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="The sheet of a workbook, if several hold a table.")
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar="point|comma", help="The decimal mark, if it is ambiguous.")
    ] = None,
    variants: Annotated[
        int | None, Option(metavar="N", help="Write a suite of N variants in place of the copy.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw copy against original: PNG, SVG or PDF.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Fit a fast problem with a known optimum to samples of an expensive one.

    Example: icop fit samples.csv --objective cost --bounds 0:10 --variants 10
    """
    from .._util import checks
    from ..lookalikes.answers import Answers
    from ..lookalikes.fit import fit_samples
    from ..lookalikes.result import MAX_VARIANTS
    from ..lookalikes.samples import Samples
    from ..lookalikes.tables.columns import read_samples
    from ..lookalikes.tables.sheet import Sheet

    out = out or Path(samples.name).with_suffix(".json")
    if variants is not None:
        checks.integer("--variants", variants, 1, MAX_VARIANTS)
    files = [path.resolve() for path in (samples, out, plot) if path is not None]
    if len(set(files)) < len(files):
        raise ValueError("SAMPLES, --out and --plot must be different files; choose another name")
    options.check_new(out, force)
    if plot is not None:
        options.check_new_picture(plot, force)
    table = Sheet.read(samples, sheet)
    answers = Answers.checked(table.take_codes(failed or []), real, independent, command=True)
    X, f, left_out = read_samples(table, objective, variables or [], decimal)
    xl, xu = _box(bounds or [], [*X.columns])
    checked = Samples.of_a_table(X, f, xl, xu, -1.0 if maximise else 1.0, answers)
    result = fit_samples(checked, checks.random_seed(seed))
    sense = "maximised" if maximise else "minimised"
    print(f"Objective: {f.name}, {sense}, in {len(f):,} rows of {table.source}")
    for name, low, high in zip(X.columns, checked.xl, checked.xu, strict=True):
        print(f"Variable: {name}, from {low:.12g} to {high:.12g}")
    if left_out:
        print(f"Left out as an index: {', '.join(left_out)}")
    print("", fill(result.message, 100), "", sep="\n")
    result.problem.origin |= {"objective": f.name, "variables": [*X.columns]}
    (result.problem if variants is None else result.variants(variants)).save(out)
    print(f"Wrote {out}, with {'the copy' if variants is None else f'{variants} of its variants'}")
    if plot is not None:
        with options.picture(plot, (5.2, 5.0)) as ax:
            icop_pymoo.plot_lookalike(result, ax=ax)
        print(f"Wrote {plot}")


def _box(texts: list[str], names: list[str]) -> tuple[list, list]:
    """The bounds, with None where none is given. A variable's own override those of all."""
    from .._util.checks import choice

    given: dict[str, tuple] = {}
    for text in texts:
        name, _, ends = text.rpartition("=")
        try:
            low, high = map(float, ends.split(":"))
        except ValueError:
            raise ValueError(
                f"--bounds {text} is not LOW:HIGH or NAME=LOW:HIGH; give it once for each "
                "variable, with decimal points, such as --bounds width=0.5:2"
            ) from None
        if name:
            name = choice("variable in --bounds", name, names)
        if name in given:
            raise ValueError(
                f"--bounds is given twice for {name or 'all variables'}; name each variable "
                "once, as NAME=LOW:HIGH"
            )
        given[name] = low, high
    pairs = [given.get(name) or given.get("", (None, None)) for name in names]
    return [low for low, _ in pairs], [high for _, high in pairs]
