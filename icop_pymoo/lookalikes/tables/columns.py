"""Which columns of a sheet are the variables, and which is the objective.

Without `--variables`, all other columns are variables, except an index. An index has labels or
distinct whole numbers, under no name or a name like `id`; or it is a first column that counts up.
A column that is unlike the others may be another output, and `_refuse_other_outputs` asks about it.
"""

import csv
import re
from collections import Counter

import numpy as np
import pandas as pd

from ..._util import checks
from ...analysis.words import listing
from ..answers import variables_flag
from ..dependence import EVEN, UNEVEN, dependent_columns, unevenness
from . import cells
from .sheet import Sheet

_OBJECTIVES = ("f", "f(x)", "objective", "cost", "loss")
_INDEX = re.compile(
    r"#|unnamed: \d+|(index|idx|id|no|nr|row|run|sample|trial|case|eval|evaluation)"
    r"([ _]?(id|no|#))?\.?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.*?)[ _\[(]?[0-9]+[\])]?")
# Words in the names of what a simulator or an optimiser reports
_OUTPUT_WORDS = """
    f g cv con constr constraint violation penalty feasible infeasible obj objective cost loss
    fitness score error err residual accuracy result output out response best status success
    converged time runtime walltime cputime cpu elapsed duration seconds timestamp iter iteration
    gen generation nfev seed mass weight volume stress strain deflection displacement drag lift
    efficiency yield
"""
_MOST_LEVELS = 12  # A design may space so few values of a variable unevenly.
_MOSTLY_COUNTING = 0.8  # A first column in which more of the steps are 1 may be an index.


def read_samples(
    sheet: Sheet, objective: str | None, variables: list[str], decimal: str | None
) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """The variables, the objective, and the names of the columns that were left out as an index."""
    chosen, last, left_out = _columns(sheet, objective, variables)
    table = sheet.numbers([*chosen, last], decimal)
    X, f = table.iloc[:, :-1], table.iloc[:, -1]
    if not variables:
        _refuse_other_outputs(sheet.source, X, [sheet.names[at] for at in chosen if at > last])
    return X, f, [sheet.names[at] for at in left_out]


def _columns(sheet: Sheet, objective: str | None, variables: list[str]) -> tuple[list, int, list]:
    """The places of the variables, of the objective, and of any index."""
    chosen = [_place(sheet, name) for text in variables for name in _split(sheet, text)]
    last = None if objective is None else _place(sheet, objective)
    if len({*chosen, last}) <= len(chosen):
        raise ValueError("a column is given twice, in --variables or --objective; name it once")
    present = [at for at in sheet.rows if any(sheet.header[at : at + 1]) or any(sheet.rows[at])]
    others = [at for at in present if at not in (*chosen, last)]
    usual = [at for at in others if sheet.names[at].lower() in _OBJECTIVES]
    if last is None and len(usual) == 1:
        last = usual[0]
    left_out = []
    if not chosen and len(present) > 2:  # A lone variable is no index, even if it counts up.
        left_out = [at for at in others if at != last and _is_index(sheet, at, at == present[0])]
    others = [at for at in others if at not in left_out]
    if last is None:
        last = _odd_one_out(sheet, others, present)
    chosen = chosen or [at for at in others if at != last]
    if not chosen:
        raise ValueError(f"{sheet.source} has no column of a variable; name one with --variables")
    for at in [*chosen, last]:
        _place(sheet, sheet.names[at])  # which refuses a name that two columns have
    return chosen, last, left_out


def _split(sheet: Sheet, text: str) -> list[str]:
    whole = text.strip().lower() in map(str.lower, sheet.names)
    return [text] if whole else [name for name in next(csv.reader([text])) if name.strip()]


def _place(sheet: Sheet, name: str) -> int:
    spelt = checks.choice("column", name, sheet.names)
    if sheet.names.count(spelt) > 1:
        raise ValueError(f"two columns of {sheet.source} are named {spelt!r}; rename one")
    return sheet.names.index(spelt)


def _stem(name: str) -> str | None:
    """The x of x1, X_2 or x[3]."""
    numbered = _NUMBERED.fullmatch(name.lower())
    return numbered[1] if numbered else None


def _odd_one_out(sheet: Sheet, places: list[int], present: list[int]) -> int:
    """The one column beside x1, x2 and so on. Without one, ask for the objective."""
    odd = [at for at in places if _stem(sheet.names[at]) != "x"]
    if len(odd) == 1:
        return odd[0]
    raise ValueError(
        f"which column of {sheet.source} is the objective? Name it with --objective; the columns "
        f"are {listing((repr(sheet.names[at]) for at in present), 12)}"
    )


def _is_index(sheet: Sheet, at: int, first: bool) -> bool:
    """Whether the column numbers or labels the rows. Where that is in doubt, ask."""
    filled = list(filter(None, sheet.rows[at].tolist()))
    numbers = np.array([*map(cells.whole_number, filled)])
    whole, steps = len(filled) > 1 and not np.isnan(numbers).any(), np.diff(numbers)
    distinct = whole and len(set(filled)) == len(filled)
    if _INDEX.fullmatch(sheet.names[at]) or (sheet.header and not sheet.header[at]):
        if distinct or not any(map(cells.is_number, filled)):
            return True
    elif whole and first and numbers[0] in (0, 1) and (steps == 1).all():
        return True
    else:
        counts = whole and first and np.mean(steps == 1) > _MOSTLY_COUNTING
        dense_or_rising = distinct and (np.ptp(numbers) < 2 * len(filled) or min(steps) > 0)
        if not (counts or dense_or_rising):
            return False
    raise ValueError(
        f"column {sheet.names[at]!r} of {sheet.source} may be an index or a variable; name the "
        "variables with --variables"
    )


def _refuse_other_outputs(source: str, X: pd.DataFrame, after_objective: list[str]) -> None:
    """Ask about a column with a sign of being an output, unless all columns have that sign."""
    names = list(X)
    signs = {
        "is not numbered like the others": _outside_the_series(names),
        "is named like an output": list(filter(_is_named_as_output, names)),
        "stands after the objective": after_objective,
        "is less evenly spread than the others": _uneven(X),
    }
    findings: dict[str, str] = {}
    for sign, marked in signs.items():
        for name in marked if len(marked) < len(names) else []:
            findings.setdefault(name, f"column {name!r} {sign}")
    if not findings:
        return
    others = [name for name in names if name not in findings] or names[:1]
    points, keep = X.dropna().drop_duplicates(), variables_flag(names)
    if dependent_columns(points.loc[:, points.nunique() > 1].to_numpy()):
        keep += " --independent"
    raise ValueError(
        f"{source} may hold outputs besides the objective: {listing(findings.values())}. To leave "
        f"out what is in doubt, give {variables_flag(others)}; to use every column, give {keep}"
    )


def _outside_the_series(names: list[str]) -> list[str]:
    """The names beside x1, x2 and so on, or beside another series that most columns are in."""
    stems = Counter(filter(None, map(_stem, names)))
    series = [stem for stem in stems if stem == "x" or stems[stem] > max(len(names) / 2, 1)]
    if not series:
        return []
    return [name for name in names if _stem(name) != ("x" if "x" in series else series[0])]


def _is_named_as_output(name: str) -> bool:
    """What stands in brackets is a unit, as in "sugar (g)"."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", re.split(r"[(\[]", name)[0])
    forms = {form for word in map(str.lower, words) for form in (word, word.removesuffix("s"))}
    return not forms.isdisjoint(_OUTPUT_WORDS.split())


def _uneven(X: pd.DataFrame) -> list[str]:
    """If some columns are spread evenly, the columns that are even on no linear or log scale."""
    distances = {}
    for name in X:
        values = X[name].dropna().unique()
        if len(values) > _MOST_LEVELS:
            scales = [values, np.log(values)] if values.min() > 0 else [values]
            distances[name] = min(map(unevenness, scales))
    designed = any(distance < EVEN for distance in distances.values())
    return [name for name, distance in distances.items() if designed and distance > UNEVEN]
