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
    """The user's values that may mark a failure, and are not known to be real."""
    found = (sign * value for value in possible_codes(points, sign * f, worse_too))
    return [value for value in found if value not in answers.real]


def codes_in_a_variable(column: np.ndarray, answers: Answers) -> list[float]:
    """Rows of nines that lie further from the other values than the range of those values."""
    if len(values := np.unique(column)) < 3:
        return []
    ends = [(values[0], values[1:]), (values[-1], values[:-1])]
    far = [end for end, others in ends if abs(others - end).min() > np.ptp(others)]
    return [end for end in far if is_nines(end) and end not in answers.real]


def about_codes(codes: list[float], f: np.ndarray, place: str, answers: Answers) -> str:
    """The question about the codes. `place` names the cell in which the first code stands."""
    marked = np.isin(f, codes)
    first, others = f[marked][0], f[np.isfinite(f) & ~marked]
    return (
        f"{place} is {exactly(first)}, which looks like a code for failure beside the other values "
        f"({others.min():.6g} to {others.max():.6g}). To leave out the "
        f"{count(int(marked.sum()), 'evaluation')} with {' or '.join(map(exactly, codes))}, give "
        f"{answers.adding('failed', codes)}; if it is a true value, give "
        f"{answers.adding('real', codes)}"
    )


def refuse_dependence(
    points: np.ndarray, varies: np.ndarray, labels: list, answers: Answers
) -> None:
    """Refuse a column that follows from others. `points` has only the columns that vary."""
    if answers.independent or not (found := dependent_columns(points)):
        return
    places = np.flatnonzero(varies)
    names = [f"column {checks.brief(labels[at])}" for at in places]
    findings = [
        f"{names[column]} is nearly a linear function of {listing(names[at] for at in others)}"
        if others
        else f"{names[column]} is nearly a function of the other columns"
        for column, others in found
    ]
    dropped = [column for column, _ in found]
    leave = f"by dropping {listing((names[at] for at in dropped), len(names))} from X"
    if answers.command:
        kept = [label for at, label in enumerate(labels) if at not in places[dropped]]
        leave = f"with {variables_flag(kept)}"
    raise ValueError(
        f"{listing(findings, 3)}, but a copy needs variables that can be set independently. Leave "
        f"out any column that is an output or is fixed by the others, for example {leave}. If all "
        "variables are independent, and only the samples move together as in the log of a local "
        f"search, give {'--independent' if answers.command else 'independent=True'}"
    )
