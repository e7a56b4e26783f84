"""A user's samples: checked, counted, and brought to the unit cube."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .._util import checks
from ..analysis.words import count, listing
from ..landscape.ela.designs import POINTS_PER_VARIABLE
from ..problems.icop.fitted import MAX_VARIABLES
from ..spaces.box import one_per_variable
from .answers import Answers, exactly, variables_flag
from .codes import about_codes, codes_in_a_variable, codes_in_doubt
from .dependence import dependent_columns

MAX_SIZE = checks.MAX_MAGNITUDE / 10  # of a variable or a value
_FIXED_WIDTH = 1e-6  # of the box around a fixed variable, as a share of its size
_HELD_OUT, _LEAST_HELD_OUT = 0.15, 8  # the share of the spread points, and their least number


def least_points(n_var: int) -> int:
    """The fewest distinct points to which a copy is fitted."""
    return max(20, 4 * n_var)


def n_held_out(n_points: int) -> int:
    """How many of the points that are spread over the box are kept for the agreement."""
    return max(round(_HELD_OUT * n_points), _LEAST_HELD_OUT)


class Samples(NamedTuple):
    """Points and values as they were given, and the distinct points that did not fail."""

    X: np.ndarray
    f: np.ndarray  # to be minimised: the given values times `sign`
    sign: float
    names: list[str]  # of the variables, for messages
    xl: np.ndarray  # The bounds of a fixed variable are a little apart.
    xu: np.ndarray
    varies: np.ndarray  # whether each variable takes more than one value
    n_failed: int  # the rows with NaN or infinity
    rows: np.ndarray  # the first row of X that holds each distinct point
    points: np.ndarray  # the distinct points, in the unit cube of the variables that vary
    values: np.ndarray  # the mean of f at each distinct point

    @classmethod
    def of_a_table(cls, X: Any, f: Any, xl: Any, xu: Any, sign: float, answers: Answers) -> Self:
        """From a user's arguments, unless they leave a doubt."""
        table = _Table(X, f, answers)
        samples = cls._checked(table, xl, xu, sign)
        given = np.where(table.good, table.numbers[:, -1], np.nan)
        points = ((samples.X - samples.xl) / (samples.xu - samples.xl))[table.good]
        if codes := codes_in_doubt(points, given[table.good], answers, sign=sign, worse_too=True):
            place = table.place(int(np.isin(given, codes).argmax()), -1)
            raise ValueError(about_codes(codes, given, place, answers))
        table.refuse_dependence(samples.points, samples.varies, answers)
        return samples

    @classmethod
    def of_evaluations(cls, X: np.ndarray, f: np.ndarray, xl: np.ndarray, xu: np.ndarray) -> Self:
        """From the points that `lookalike` chose."""
        return cls._checked(_Table(X, f, Answers()), xl, xu, 1.0)

    @classmethod
    def _checked(cls, table: "_Table", xl: Any, xu: Any, sign: float) -> Self:
        X, f, good = table.numbers[:, :-1], sign * table.numbers[:, -1], np.flatnonzero(table.good)
        _, first, copies = np.unique(X[good] + 0.0, return_index=True, return_inverse=True, axis=0)
        table.check_enough(len(good), len(first))
        order = np.argsort(first)
        rows, changes = good[first[order]], f[good] - f[good][first][copies]
        values = f[rows] + (np.bincount(copies, changes) / np.bincount(copies))[order]
        if np.ptp(values) == 0:
            raise ValueError(
                f"{table.columns[-1]} is {sign * values[0]:g} at every point, so there is nothing "
                "to fit; check that it is the objective, or sample a wider box"
            )
        lower, upper = table.box(xl, xu)
        varies = np.ptp(X[rows], axis=0) > 0
        names, n_failed = table.columns[:-1], len(f) - len(good)
        points = np.ascontiguousarray(((X[rows] - lower) / (upper - lower))[:, varies])
        return cls(X, f, sign, names, lower, upper, varies, n_failed, rows, points, values)


class _Table:
    """X with f as a last column, and what the user calls its rows and columns."""

    def __init__(self, X: Any, f: Any, answers: Answers) -> None:
        points, values = _cells("X", X), _cells("f", f)
        if points.ndim != 2 or not points.shape[1]:
            raise ValueError(
                f"X must be a table with a row for each point, all of one length, but has shape "
                f"{points.shape}; give a single variable as a column"
            )
        if values.shape not in ((len(points),), (len(points), 1)):
            raise ValueError(
                f"f must have one value for each of the {len(points):,} rows of X, but has shape "
                f"{values.shape}"
            )
        checks.integer("the number of rows", len(points), 0, checks.MAX_SAMPLES)
        checks.integer("the number of variables", points.shape[1], 1, MAX_VARIABLES)
        framed = isinstance(X, pd.DataFrame)
        if framed and isinstance(f, pd.Series | pd.DataFrame) and not X.index.equals(f.index):
            raise ValueError(
                "X and f have different indices, so their rows may not belong together; take both "
                "from one table, or give f.to_numpy()"
            )
        if framed and isinstance(f, pd.Series) and f.name in X and X[f.name].equals(f):
            raise ValueError(f"the objective {f.name!r} is also a column of X; drop it from X")
        self._framed = framed
        self._rows = X.index if framed else pd.RangeIndex(len(points))
        self.labels: list[Any] = list(X.columns if framed else range(points.shape[1]))
        self.columns = [f"column {checks.brief(name)}" for name in self.labels]
        named = isinstance(f, pd.Series) and f.name is not None
        self.columns.append(f"column {checks.brief(f.name)}" if named else "f")
        self.numbers = np.column_stack(
            [self._numbers(column, at) for at, column in enumerate([*points.T, values.ravel()])]
        )
        self.numbers[np.isin(self.numbers[:, -1], answers.failed), -1] = np.nan
        self.good = np.isfinite(self.numbers).all(axis=1)
        self._refuse_huge(answers)
        self._refuse_codes_in_variables(answers)

    def place(self, row: int, column: int) -> str:
        """A cell, for messages."""
        return f"{self._rows.name or 'row'} {self._rows[row]} of {self.columns[column]}"

    def _numbers(self, cells: np.ndarray, column: int) -> np.ndarray:
        if cells.dtype.kind in "biuf":
            return cells.astype(float)
        numbers = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells.tolist()):
            if cell is None or cell is pd.NA or (isinstance(cell, str) and not cell.strip()):
                continue
            try:
                numbers[row] = float(cell)
            except (TypeError, ValueError, OverflowError):
                raise ValueError(
                    f"{self.place(row, column)} holds {checks.brief(cell)}, which is not a real "
                    "number; correct it, or make it NaN if that evaluation failed"
                ) from None
        return numbers

    def _refuse_huge(self, answers: Answers) -> None:
        if (huge := np.isfinite(self.numbers) & (abs(self.numbers) > MAX_SIZE)).any():
            row, column = np.argwhere(huge)[0]
            value, in_f = self.numbers[row, column], column == len(self.labels)
            option = f", or give {answers.adding('failed', [value])}" if in_f else ""
            raise ValueError(
                f"{self.place(row, column)} is {value}, beyond the limit of ±{MAX_SIZE:g}; "
                f"if it marks a failed evaluation, make it NaN or leave it empty{option}"
            )

    def _refuse_codes_in_variables(self, answers: Answers) -> None:
        for at, column in enumerate(self.numbers.T[:-1]):
            if codes := codes_in_a_variable(column[np.isfinite(column)], answers):
                raise ValueError(
                    f"{self.place(int(np.argmax(column == codes[0])), at)} is {exactly(codes[0])}, "
                    "far from that variable's other values. If that marks a missing value, remove "
                    f"such rows; if it is a true value, give {answers.adding('real', codes)}"
                )

    def refuse_dependence(self, points: np.ndarray, varies: np.ndarray, answers: Answers) -> None:
        """Refuse a column that follows from others. `points` has only the columns that vary."""
        if answers.independent or not (found := dependent_columns(points)):
            return
        places = np.flatnonzero(varies)
        names = [self.columns[at] for at in places]
        findings = [
            f"{names[column]} is nearly a linear function of {listing(names[at] for at in others)}"
            if others
            else f"{names[column]} is nearly a function of the other columns"
            for column, others in found
        ]
        dropped = [column for column, _ in found]
        leave = f"by dropping {listing((names[at] for at in dropped), len(names))} from X"
        if answers.command:
            kept = [label for at, label in enumerate(self.labels) if at not in places[dropped]]
            leave = f"with {variables_flag(kept)}"
        raise ValueError(
            f"{listing(findings, 3)}, but a copy needs variables that can be set independently. "
            "Leave out any column that is an output or is fixed by the others, for example "
            f"{leave}. If all variables are independent, and only the samples move together as in "
            "the log of a local search, give "
            f"{'--independent' if answers.command else 'independent=True'}"
        )

    def check_enough(self, n_good: int, n_distinct: int) -> None:
        """Refuse too few points, and say where the others went."""
        n_rows, n_var = len(self.numbers), len(self.columns) - 1
        if n_distinct >= least_points(n_var):
            return
        has = f"there are {count(n_rows, 'row')}"
        if n_good < n_rows:
            worst = self.columns[np.isfinite(self.numbers).sum(axis=0).argmin()]
            has += f", {n_rows - n_good:,} of them with a missing value (most often in {worst})"
        if n_distinct < n_good:
            has += f", {n_good - n_distinct:,} of them repeating a point"
        raise ValueError(
            f"too few rows: a fit in {count(n_var, 'variable')} needs at least "
            f"{least_points(n_var)} distinct points, and {has}. Sample more points; about "
            f"{POINTS_PER_VARIABLE * n_var:,} are usual"
        )

    def _bound(self, name: str, given: Any, of_points: np.ndarray) -> np.ndarray:
        """None, for all variables or in a list of them, stands for the bound of the points."""
        if given is None:
            return of_points
        if isinstance(given, pd.Series) and self._framed:
            if set(given.index) != set(self.labels):
                raise ValueError(f"the labels of {name} are not X's columns; give it as a list")
            given = given[self.labels]
        elif isinstance(given, list) and len(given) == len(of_points):
            given = [of_points[at] if each is None else each for at, each in enumerate(given)]
        bound = one_per_variable(name, given, len(of_points))
        checks.number(f"the size of {name}", abs(bound).max(), 0, MAX_SIZE)
        return bound

    def box(self, xl: Any, xu: Any) -> tuple[np.ndarray, np.ndarray]:
        """The checked bounds. Every point lies within them, whether it failed or not."""
        X = np.where(np.isfinite(self.numbers), self.numbers, np.nan)[:, :-1]
        lower = self._bound("xl", xl, np.nanmin(X, 0))
        upper = self._bound("xu", xu, np.nanmax(X, 0))
        if xl is not None and xu is not None and (lower > upper).any():
            at = np.argmax(lower > upper)
            raise ValueError(
                f"the lower bound of {self.columns[at]}, {lower[at]:g}, is above its upper bound, "
                f"{upper[at]:g}; swap or correct them"
            )
        if (outside := (lower > X) | (upper < X)).any():
            row, at = np.argwhere(outside)[0]
            raise ValueError(
                f"{self.place(row, at)} is {X[row, at]}, outside its bounds of "
                f"{lower[at]} to {upper[at]}; widen the bounds, or remove that row"
            )
        margin = np.where(lower == upper, _FIXED_WIDTH * np.maximum(abs(lower), 1), 0)
        return lower - margin, upper + margin


def _cells(name: str, given: Any) -> np.ndarray:
    if isinstance(given, np.ma.MaskedArray):
        return np.ma.filled(given.astype(float), np.nan)
    try:
        return np.asarray(given)
    except ValueError:
        raise ValueError(f"the rows of {name} differ in length; give each all its values") from None
