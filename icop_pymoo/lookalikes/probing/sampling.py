"""How `lookalike` spends its budget: on a global sample, a short search, and lines."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc, rankdata

from ..samples import least_points, n_held_out
from . import lines
from .lines import Evaluate, Lines

_SEARCH, _LINES = 0.35, 0.16  # as shares of the budget
_MOST_SEARCH_PER_VARIABLE, _MOST_LINES = 500, 1500
_LEAST_SEARCH = 30


class Budgets(NamedTuple):
    """The evaluations of each stage. A small budget has no search, or no lines."""

    sample: int
    search: int
    lines: int

    @classmethod
    def of(cls, budget: int, n_var: int) -> "Budgets":
        """Their `total` is the budget."""
        spare = budget - 3 * least_points(n_var)
        for_lines = int(np.clip(_LINES * budget, lines.LEAST_BUDGET, _MOST_LINES))
        for_lines = for_lines if for_lines <= spare else 0
        cost = Lines.cost(for_lines) if for_lines else 0
        search = min(int(_SEARCH * budget), _MOST_SEARCH_PER_VARIABLE * n_var, spare - cost)
        search = search if search >= _LEAST_SEARCH else 0
        return cls(budget - search - cost, search, for_lines)

    @property
    def total(self) -> int:
        """What they spend. The lines may leave a little of theirs."""
        return self.sample + self.search + (Lines.cost(self.lines) if self.lines else 0)


class Probes(NamedTuple):
    """The evaluations of each stage, counted from 0, apart from failed ones of the sample."""

    held_out: np.ndarray
    spread: np.ndarray
    searched: np.ndarray
    lines: Lines | None


def probe(
    evaluate: Evaluate,
    check: Callable[[], None],
    n_var: int,
    budgets: Budgets,
    rng: np.random.Generator,
) -> Probes:
    """Spend the budget in the unit cube. The points that are held out steer nothing.

    `check` may refuse the values so far, before the next stage is led by the best of them.
    """
    X, f = evaluate(qmc.LatinHypercube(n_var, rng=rng).random(budgets.sample))
    check()
    rest = budgets.total - budgets.sample
    if rest and not _can_be_fitted(f, 2 * least_points(n_var)):
        # So many failed, or are equal, that more points spread over the box are worth the most.
        f = np.append(f, evaluate(qmc.LatinHypercube(n_var, rng=rng).random(rest))[1])
        return Probes(*_split(f), np.empty(0, int), None)
    held_out, spread = _split(f)
    if not rest:
        return Probes(held_out, spread, np.empty(0, int), None)
    best_first = spread[np.argsort(f[spread], kind="stable")]
    points, values = _short_search(evaluate, X[best_first], budgets.search, rng)
    check()
    points, values = np.vstack([X[spread], points]), np.append(f[spread], values)
    lines, best = None, np.nanargmin(values)
    if budgets.lines:
        lines = Lines.probe(evaluate, points[best], values[best], budgets.lines, rng)
    return Probes(held_out, spread, budgets.sample + np.arange(budgets.search), lines)


def _split(f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = np.flatnonzero(~np.isnan(f))
    return rows[: n_held_out(len(rows))], rows[n_held_out(len(rows)) :]


def _can_be_fitted(f: np.ndarray, least: int) -> bool:
    return np.sum(~np.isnan(f)) >= least and np.ptp(f[_split(f)[1]]) > 0


def _short_search(
    evaluate: Evaluate, starts: np.ndarray, budget: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The points and values of pycma's CMA-ES, which goes on to the next start once it converges.

    It is told only ranks, so that neither f's scale nor a failed evaluation matters to it.
    """
    import cma  # It imports pyplot.

    n_var = starts.shape[1]
    options = {"verbose": -9, "verb_log": 0, "signals_filename": "", "seed": np.nan}
    options["bounds"], options["maxstd"] = [0, 1], np.inf if n_var == 1 else 0.3
    options["randn"] = lambda *shape: rng.standard_normal(shape)
    points, values, n_starts, strategy = [np.empty((0, n_var))], [np.empty(0)], 0, None
    while budget:
        with warnings.catch_warnings(action="ignore"):
            if strategy is None:
                strategy = cma.CMAEvolutionStrategy(starts[n_starts % len(starts)], 0.1, options)
                n_starts += 1
            asked = np.array(strategy.ask())
        X, f = evaluate(asked[:budget])
        points.append(X)
        values.append(f)
        if not (budget := budget - len(f)):
            break
        with warnings.catch_warnings(action="ignore"):
            told = asked if np.allclose(X, asked, atol=1e-9) else X  # Another machine chose X.
            strategy.tell(list(told), rankdata(np.nan_to_num(f, nan=np.inf)).tolist())
        if np.ptp(X, axis=0).max() < 1e-4 or len(np.unique(f)) == 1:
            strategy = None
    return np.vstack(points), np.concatenate(values)
