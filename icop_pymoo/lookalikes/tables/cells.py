"""Numbers as spreadsheets write them."""

import math
import re
from collections.abc import Iterable

MARKS = {"point": ".", "comma": ","}
# What a failed evaluation leaves in a cell, besides a spreadsheet's own errors such as #DIV/0!
_FAILED = re.compile(
    r"|[+-]?(nan(\(ind\))?|inf|infinity|∞)"
    r"|na|<na>|n/a|null|none|#[\w/]+[!?]?|err:[0-9]+",
    re.IGNORECASE,
)
# What may stand between thousands, besides the mark that is not the decimal one
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}'\N{RIGHT SINGLE QUOTATION MARK}"
# Fortran writes D for the exponent.
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(([0-9]+|[1-9][0-9]{{0,2}}([{other}{_SPACES}][0-9]{{3}})+)([{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+)([eEdD][+-]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {
    mark: str.maketrans({mark: ".", "d": "e", "D": "e", **dict.fromkeys(other + _SPACES)})
    for mark, other in (".,", ",.")
}


def cleaned(cell: str) -> str:
    """The cell without spaces around it, and with a plain minus."""
    return cell.strip().replace("\N{MINUS SIGN}", "-")


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def is_text(cell: str) -> bool:
    """Whether the cell is neither a number nor what a failed evaluation leaves."""
    return not (is_number(cell) or _FAILED.fullmatch(cell))


def number(cell: str, mark: str) -> float | None:
    """The cell's value with this decimal mark; NaN for a failed evaluation; or else None."""
    if _NUMBER[mark].fullmatch(cell):
        return float(cell.translate(_PLAIN[mark]))
    return math.nan if _FAILED.fullmatch(cell) else None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that is a number with only one of the two marks, if any is."""
    for cell in cells:
        marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
        if len(marks) == 1:
            return marks[0]
    return None


def whole_number(cell: str) -> float:
    """The cell's value if that is whole, as in 7, 7.0 and 7,0; or else NaN."""
    value = number(cell, "," if "," in cell else ".")
    return value if value is not None and value.is_integer() else math.nan
