"""One iteration of the compact GA from given frequencies, exactly."""

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .._util import checks
from .bounds import check_unitation, checked_frequencies, ones_distribution

_MAX_BITS = 1000  # The time grows with the cube of n if all frequencies differ.
_ROUNDING = 1e-12  # by which a frequency may lie beyond a border


def rise_probability(problem: Problem, frequencies: ArrayLike) -> np.ndarray:
    """For each position, the chance that one iteration of the compact GA raises its frequency.

    That is line 7 of Algorithm 1 in Doerr (FOGA 2019). The problem must be a function of the number
    of ones, such as `Jump`, with n up to 1,000.

    Examples:
        >>> from icop_pymoo import OneMax
        >>> round(float(rise_probability(OneMax(100), [0.5] * 100)[0]), 6)
        0.278174
    """
    unitation = check_unitation(problem, "rise_probability")
    f = checked_frequencies(frequencies, checks.integer("n_var", problem.n_var, 1, _MAX_BITS))
    seen, fitness = np.where(unitation.mask, 1 - f, f), unitation.values
    # The sample with the one against that with the zero, by their other ones. Either may be x1,
    # so a tie counts half.
    wins = (1 + np.sign(fitness[1:, None] - fitness[None, :-1])) / 2
    one_wins = np.empty(len(f))
    for value, position in zip(*np.unique(seen, return_index=True), strict=True):
        others = ones_distribution(np.delete(seen, position))
        one_wins[seen == value] = others @ wins @ others
    return 2 * f * (1 - f) * np.where(unitation.mask, 1 - one_wins, one_wins)


def expected_drift(problem: Problem, frequencies: ArrayLike, mu: float) -> float:
    """The expected change of D = n - sum of frequencies in one iteration, borders included."""
    rise = rise_probability(problem, frequencies)
    f, border = np.asarray(frequencies, dtype=float), 1 / checks.integer("n_var", problem.n_var, 3)
    if f.min() < border - _ROUNDING or f.max() > 1 - border + _ROUNDING:
        raise ValueError(f"frequencies must lie within the borders [{border:g}, {1 - border:g}]")
    step, fall = 1 / checks.number("mu", mu, 1.0), 2 * f * (1 - f) - rise
    return float(fall @ np.minimum(step, f - border) - rise @ np.minimum(step, 1 - border - f))
