"""How `lookalike` spends its budget, in three stages.

1. A Latin hypercube shows the trend and the distribution of f. It gets what the others leave, and
   all of a budget below about 100. It also gets all if nearly all its points fail or are equal.
2. CMA-ES starts from the best point, and shows the shape near an optimum.
3. Lines near the best point so far show ripples and kinks, and rectangles show separability.
"""

import warnings
from itertools import cycle
from typing import NamedTuple, Self

import numpy as np
from scipy.stats import qmc, rankdata

from ..samples import least_points, n_held_out
from .journal import Journal
from .lines import LEAST_BUDGET, Evaluate, Lines, cost_of_lines

_SEARCH, _LINES = 0.35, 0.16  # their shares of the budget
_LEAST_SEARCH, _MOST_SEARCH_PER_VARIABLE, _MOST_LINES = 30, 500, 1500  # evaluations
_LEAST_SAMPLE, _LEAST_USABLE = 3, 2  # of the first stage, in multiples of `least_points`
_FIRST_SIGMA, _MOST_SIGMA = 0.1, 0.3  # CMA-ES's step sizes in the unit cube
_CONVERGED = 1e-4  # the width of a population at which CMA-ES goes on to the next start
_SAME_POINT = 1e-9  # A stored point that is further from the one asked for is another machine's.


class Budgets(NamedTuple):
    """The evaluations of each stage. A small budget has no search, or no lines."""

    sample: int
    search: int
    lines: int

    @classmethod
    def of(cls, budget: int, n_var: int) -> Self:
        """Divide the budget, which the stages then spend exactly."""
        spare = budget - _LEAST_SAMPLE * least_points(n_var)
        lines = int(np.clip(_LINES * budget, LEAST_BUDGET, _MOST_LINES))
        lines = lines if lines <= spare else 0
        cost = cost_of_lines(lines)
        search = min(int(_SEARCH * budget), _MOST_SEARCH_PER_VARIABLE * n_var, spare - cost)
        search = search if search >= _LEAST_SEARCH else 0
        return cls(budget - search - cost, search, lines)

    @property
    def total(self) -> int:
        """The whole budget. What the lines leave of their share has gone to the sample."""
        return self.sample + self.search + cost_of_lines(self.lines)


class Roles(NamedTuple):
    """The indices of the points that test the copy, and of those that it is fitted to."""

    held_out: np.ndarray
    spread: np.ndarray  # over the box
    searched: np.ndarray = np.empty(0, int)
    lines: Lines | None = None


def spend_budget(journal: Journal, budgets: Budgets, rng: np.random.Generator) -> Roles:
    """The indices count evaluations from 0. The points that are held out steer nothing."""
    evaluate, n_var = journal.evaluate, int(journal.varies.sum())
    X, f = evaluate(qmc.LatinHypercube(n_var, rng=rng).random(budgets.sample))
    journal.refuse_codes()  # before the next stage is led by the best value
    rest, (held_out, spread) = budgets.total - budgets.sample, _hold_out_the_first(f)
    if not rest:
        return Roles(held_out, spread)
    if np.sum(~np.isnan(f)) < _LEAST_USABLE * least_points(n_var) or np.ptp(f[spread]) == 0:
        f = np.append(f, evaluate(qmc.LatinHypercube(n_var, rng=rng).random(rest))[1])
        return Roles(*_hold_out_the_first(f))
    best_first = spread[np.argsort(f[spread], kind="stable")]
    points, values = _short_search(evaluate, X[best_first], budgets.search, rng)
    journal.refuse_codes()
    points, values = np.vstack([X[spread], points]), np.append(f[spread], values)
    lines, best = None, np.nanargmin(values)
    if budgets.lines:
        lines = Lines.around(points[best], values[best], evaluate, budgets.lines, rng)
    return Roles(held_out, spread, budgets.sample + np.arange(budgets.search), lines)


def _hold_out_the_first(f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = np.flatnonzero(~np.isnan(f))
    return rows[: n_held_out(len(rows))], rows[n_held_out(len(rows)) :]


def _short_search(
    evaluate: Evaluate, starts: np.ndarray, budget: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The points and values of pycma's CMA-ES, which goes on to the next start once it converges.

    It is told only ranks, so that neither f's scale nor a failed evaluation matters to it.
    """
    import cma  # It imports pyplot.

    n_var, next_starts = starts.shape[1], cycle(starts)
    options = {"verbose": -9, "verb_log": 0, "signals_filename": "", "seed": np.nan}
    options["bounds"], options["maxstd"] = [0, 1], np.inf if n_var == 1 else _MOST_SIGMA
    options["randn"] = lambda *shape: rng.standard_normal(shape)
    points, values, strategy = [np.empty((0, n_var))], [np.empty(0)], None
    while budget:
        with warnings.catch_warnings(action="ignore"):
            if strategy is None:
                strategy = cma.CMAEvolutionStrategy(next(next_starts), _FIRST_SIGMA, options)
            asked = np.array(strategy.ask())
        X, f = evaluate(asked[:budget])
        points.append(X)
        values.append(f)
        budget -= len(f)
        if not budget:
            break
        with warnings.catch_warnings(action="ignore"):
            told = asked if np.allclose(X, asked, atol=_SAME_POINT) else X
            strategy.tell(list(told), rankdata(np.nan_to_num(f, nan=np.inf)).tolist())
        if np.ptp(X, axis=0).max() < _CONVERGED or len(np.unique(f)) == 1:
            strategy = None
    return np.vstack(points), np.concatenate(values)
