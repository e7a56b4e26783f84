"""Refusing samples that a fit would have to guess about, and naming the option that settles it."""

import numpy as np

from .._util import checks
from ..analysis.words import count, listing
from .answers import Answers, exactly, variables_flag
from .codes import is_nines, possible_codes
from .dependence import dependent_columns


def codes_in_doubt(
    points: np.ndarray, f: np.ndarray, answers: Answers, *, sign: float = 1.0, worse_too: bool
) -> list[float]:
    """Those of the user's values that may mark a failure, and are not known to be real."""
    found = (sign * value for value in possible_codes(points, sign * f, worse_too))
    return [value for value in found if value not in answers.real]


def codes_in_a_variable(column: np.ndarray, answers: Answers) -> list[float]:
    """Nines that lie further from the other values than those do from each other."""
    if len(values := np.unique(column)) < 3:
        return []
    ends = [(values[0], values[1:]), (values[-1], values[:-1])]
    far = [end for end, others in ends if abs(others - end).min() > np.ptp(others)]
    return [end for end in far if is_nines(end) and end not in answers.real]


def about_codes(codes: list[float], f: np.ndarray, place: str, answers: Answers) -> str:
    """The question. `place` is where the first of f's values that is among the codes stands."""
    marked = np.isin(f, codes)
    first, others = f[marked][0], f[np.isfinite(f) & ~marked]
    return (
        f"{place} is {exactly(first)}, which stands out from the other values ({others.min():.6g} "
        f"to {others.max():.6g}). If {' or '.join(map(exactly, codes))} marks a failure, in "
        f"{count(int(marked.sum()), 'evaluation')}, give {answers.adding('failed', codes)}; if it "
        f"is a true value, give {answers.adding('real', codes)}"
    )


def refuse_dependence(
    points: np.ndarray, varies: np.ndarray, labels: list, answers: Answers
) -> None:
    """A copy fills a box, and such points do not. `points` has the columns that vary."""
    if answers.independent or not (found := dependent_columns(points)):
        return
    places = np.flatnonzero(varies)
    names = [checks.brief(labels[at]) for at in places]
    findings = [
        f"column {names[column]} is nearly a linear function of {listing(names[i] for i in others)}"
        if others
        else f"column {names[column]} is nearly a function of the other columns"
        for column, others in found
    ]
    dropped = [each.column for each in found]
    if answers.command:
        kept = [label for at, label in enumerate(labels) if at not in places[dropped]]
        leave, keep = f"for example with {variables_flag(kept)}", "--independent"
    else:
        columns = listing((names[at] for at in dropped), len(names))
        leave = f"for example by dropping column {columns} from X"
        keep = "independent=True"
    raise ValueError(
        f"{listing(findings, 3)}, so the points do not fill a box. Leave out any other output, and "
        f"one of any variables that depend on each other, {leave}. If all are variables that may "
        f"be set freely, as in the log of a local search, give {keep}"
    )
