"""Values that may be codes for a failed evaluation, such as -999.

A value looks typed if it is a row of nines, 0 or a power of ten, or if it is whole or repeated
while few others are. A value is in doubt in four cases:

- It is far better than all others, and is not the end of a long tail.
- It is the best and looks typed, and the points around it do not lead down to it.
- It is far worse than all others and looks typed. If it fills a region of the box, and is no row of
  nines, it is taken for a penalty instead.
- It is a row of nines, or a repeated 0, 1 or -1, among values with many digits.
"""

import re

import numpy as np
from scipy.spatial.distance import cdist

from ..analysis.words import count
from .answers import Answers, exactly
from .crowding import first_in_each_cell

_MOST_CODES = 4  # distinct ones at either end of the values
_TAIL = 10  # the values beyond a gap, whose spread it is measured in
# In an exponential tail, the longest that a bowl has, 1 sample in 700 has so wide a first gap.
_WIDE = 5
_CONVERGED = 1e-6  # of the way to the median. A search ends with gaps as small as this.
_RARE = 0.1  # Whole or repeated values stand out if they are less than this share of all.
_BEST = 0.2  # the share of the other points that count as good neighbours
_LEAST_REGION = 5  # points. Fewer are often neighbours by chance.
_MOST_LOOKED_AT = 50  # points whose neighbours are sought
_LARGE = 2**32  # Beyond it, computed values have too few decimals for a whole one to stand out.
_NINES = re.compile(r"-?9{3,}(\.25|\.9+)?|-99(\.9+)?|-?9\.99+(e\+\d+)?")
_ROUND = re.compile(r"0|-?(10*|1e\+\d+|3\.402823e\+38)")  # The last is the largest float32.


def codes_in_doubt(
    points: np.ndarray, f: np.ndarray, answers: Answers, *, sign: float = 1.0, worse_too: bool
) -> list[float]:
    """The best values that may mark a failure, or all such values with `worse_too`."""
    if not len(f):
        return []
    values = _Values(points, sign * f)
    found = values.too_good()
    if worse_too:
        found += values.too_bad() + values.typed_among_the_others()
    return [sign * value for value in sorted(set(found)) if sign * value not in answers.real]


def codes_in_a_variable(column: np.ndarray, answers: Answers) -> list[float]:
    """Rows of nines that lie further from the other values than the range of those values."""
    if len(values := np.unique(column)) < 3:
        return []
    ends = [(values[0], values[1:]), (values[-1], values[:-1])]
    far = [end for end, others in ends if abs(others - end).min() > np.ptp(others)]
    return [end for end in far if _is_nines(end) and end not in answers.real]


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


def _is_nines(value: float) -> bool:
    """Whether the value is like -99, 999, -9999.9 or 9.99e30."""
    return _NINES.fullmatch(exactly(value)) is not None


class _Values:
    """The distinct values of points in the unit cube, in rising order, and what stands out."""

    def __init__(self, points: np.ndarray, f: np.ndarray) -> None:
        pairs = np.unique(np.column_stack([f, points]), axis=0)
        self._f, self._points = pairs[:, 0], pairs[:, 1:]
        self._values, self._counts = np.unique(self._f, return_counts=True)
        self._apart = self._f[first_in_each_cell(self._points)]  # the best at each place
        self._whole = _if_rare((self._values % 1 == 0) & (abs(self._values) <= _LARGE))
        self._repeated = _if_rare(self._counts > 1)
        self._sizes = range(min(_MOST_CODES, len(self._values) // 3), 0, -1)  # a third at most

    def too_good(self) -> list[float]:
        """The lowest values, up to the last gap that sets them apart."""
        for size in self._sizes:
            if self._are_too_good(size):
                return self._values[:size].tolist()
        return []

    def too_bad(self) -> list[float]:
        """The highest values, if they are typed and far. A penalty on a region is no code."""
        for size in self._sizes:
            others, highest = self._values[:-size], self._values[-size:]
            typed = all(map(self._is_typed, range(-size, 0)))
            other_sign = others[-1] < 0 <= highest[0] and all(map(_is_round, highest))
            if other_sign or (typed and highest[0] - others[-1] > np.ptp(others)):
                return [v for v in highest.tolist() if _is_nines(v) or not self._fills_a_region(v)]
        return []

    def typed_among_the_others(self) -> list[float]:
        """Nines, and a 0 or 1 that is repeated here and there, among values with many digits."""
        repeated = self._whole & self._repeated & (self._counts > 2)
        marked = self._whole if self._whole.sum() <= _MOST_CODES else repeated
        nines = [v for v in self._values[marked].tolist() if _is_nines(v)]
        small = self._values[repeated & (abs(self._values) <= 1)].tolist()
        return nines + [v for v in small if v > self._f[0] and not self._fills_a_region(v)]

    def _are_too_good(self, size: int) -> bool:
        last, others = self._values[size - 1], self._values[size:]
        apart = np.union1d(others[0], self._apart[self._apart > last])
        gap = others[0] - last
        tail = max(np.ptp(each[: _TAIL + 1]) for each in (others, apart))
        typed = all(map(self._is_typed, range(size)))
        if typed and (_is_nines(last) or _is_round(last)):
            converged = gap < _CONVERGED * (np.median(apart) - last)
            among_computed = self._whole[size - 1] and not self._fills_a_region(last)
            if last < 0 <= others[0] or (among_computed and not converged):
                return True
            return gap > tail / 2 or not self._have_good_neighbours(last)
        if typed and gap > tail:
            return True
        if gap > np.ptp(others) or (gap > _WIDE * tail and not self._have_good_neighbours(last)):
            return not _ends_a_long_tail(last, apart)
        return False

    def _is_typed(self, at: int) -> bool:
        value = self._values[at]
        return bool(_is_nines(value) or _is_round(value) or self._whole[at] or self._repeated[at])

    def _have_good_neighbours(self, limit: float) -> bool:
        """Whether most points with a value up to the limit lie next to the best of the others."""
        others = self._f > limit
        good = np.quantile(self._f[others], _BEST)
        return np.mean(self._at_neighbours(~others, others) <= good) > 0.5

    def _fills_a_region(self, value: float) -> bool:
        """Whether its points' neighbours share the value, over halfway from chance to always."""
        has = self._f == value
        shared = np.mean(self._at_neighbours(has, np.ones_like(has)) == value)
        return has.sum() >= _LEAST_REGION and shared > (1 + has.mean()) / 2

    def _at_neighbours(self, chosen: np.ndarray, among: np.ndarray) -> np.ndarray:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(chosen))[:_MOST_LOOKED_AT]
        distances = cdist(self._points[rows], self._points)
        distances[np.arange(len(rows)), rows] = distances[:, ~among] = np.inf
        return self._f[distances.argmin(axis=1)]


def _is_round(value: float) -> bool:
    """A large value may have passed through a float32, which keeps seven digits."""
    return _ROUND.fullmatch(f"{value:.7g}" if abs(value) > _LARGE else exactly(value)) is not None


def _if_rare(marks: np.ndarray) -> np.ndarray:
    return marks & (marks.mean() < _RARE)


def _ends_a_long_tail(value: float, others: np.ndarray) -> bool:
    """Whether the gap is less than twice the tail's spread, in log(depth below the median)."""
    depths = np.median(others) - np.append(value, others[: min(2 * _TAIL, len(others) // 5 + 1)])
    logs = np.log(depths[depths > 0])
    return len(logs) > 2 and logs[0] - logs[1] < 2 * (logs[1] - logs[-1])
