"""The options by which the commands slice a study."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from .options import numbers

if TYPE_CHECKING:
    from ..studies.results import Results

Studies = Annotated[
    list[Path], Argument(metavar="STUDY...", help="Files of `icop compare`, read as one study.")
]
Dimensions = Annotated[
    list[str] | None, Option("--n-var", metavar="N,...", help="Only these dimensions.")
]
Objectives = Annotated[
    list[str] | None, Option("--n-obj", metavar="N,...", help="Only these numbers of objectives.")
]
Groups = Annotated[list[str] | None, Option("--group", help="Only this group; may be repeated.")]
Problems = Annotated[
    list[str] | None,
    Option("--problem", help="Only this problem, or those that match as in 'bbob-f01-*'."),
]
Algorithms = Annotated[
    list[str] | None, Option("--algorithm", help="Only this algorithm; may be repeated.")
]
SmallerBudget = Annotated[
    str | None,
    Option("--budget", metavar="N", help="Cut the runs there. 100d is 100 per dimension."),
]
By = Annotated[
    str | None,
    Option(
        metavar="NAME", help="One output for each value of n_var, group, condition or the like."
    ),
]


def budget_of(text: str, option: str) -> Callable[[Any], float]:
    """A budget as `compare` and `select` take it, from "500", or "100d" for 100 per dimension."""
    number, per_dimension = re.subn(r"\s*\*?\s*[dD]$", "", text.strip())
    try:
        count = float(number)
    except ValueError:
        raise ValueError(
            f"{option} must be a number of evaluations, or such as 100d for 100 per dimension, "
            f"not {text!r}"
        ) from None
    return lambda problem: count * problem.n_var if per_dimension else count


def sliced(
    studies: list[Path],
    n_var: list[str] | None,
    n_obj: list[str] | None,
    groups: list[str] | None,
    problems: list[str] | None,
    algorithms: list[str] | None,
    budget: str | None,
) -> "Results":
    """The part of the stored studies that the options leave."""
    from .._util.checks import choice
    from ..studies.results import Results

    results = Results.load(studies)
    dimensions, objectives = numbers(n_var, "--n-var"), numbers(n_obj, "--n-obj")
    if not (dimensions or objectives or groups or problems or algorithms or budget):
        return results
    table = results.problems
    keep = table["n_var"] > 0
    for column, wanted in (("n_var", dimensions), ("n_obj", objectives), ("group", groups)):
        if wanted:
            values = table[column].fillna(f"no {column}").map(str)
            keep &= values.isin([choice(column, each, values.unique()) for each in wanted])
    if problems:
        keep &= table.index.isin(matching(problems, list(table.index)))
    names = algorithms and [choice("algorithm", each, results.algorithms) for each in algorithms]
    return results.select(keep, names or None, budget_of(budget, "--budget") if budget else None)


def parts(results: "Results", by: str | None) -> Iterator[tuple["Results", Callable[[Path], Path]]]:
    """Each slice, and what gives an output its name for that slice."""
    from ..analysis.export.writing import file_name

    if by is None:
        yield results, lambda path: path
        return
    taken: set[str] = set()
    for value, part in results.by(by).items():
        suffix = file_name(value)
        while suffix.lower() in taken:
            suffix += "_"
        taken.add(suffix.lower())
        yield part, lambda path, suffix=suffix: path.with_stem(f"{path.stem}-{suffix}")  # type: ignore[misc]


def matching(patterns: list[str], names: list[str]) -> set[str]:
    """The problems that are named, or that match a pattern."""
    from ..analysis.words import listing

    found: set[str] = set()
    for pattern in patterns:
        alike = {name for name in names if fnmatchcase(name.lower(), pattern.lower())}
        if pattern not in names and not alike:
            raise ValueError(f"no problem matches {pattern!r}; there are {listing(names)}")
        found |= {pattern} if pattern in names else alike
    return found
