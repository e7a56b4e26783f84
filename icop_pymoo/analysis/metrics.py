"""Performance measures that respect unfinished runs, and the targets that they are taken on."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from ..problems.targets import N_TARGETS, START
from ..running.trace import HUGE, Trace

if TYPE_CHECKING:  # Workers load this module, and start sooner without pandas.
    import pandas as pd

_RESAMPLES = 2000  # of the bootstrap, which puts 50 beyond each end of a 95% interval
_PICKS_AT_ONCE = 2_000_000  # in one batch of those, to bound its memory
_ROUNDING = 1e-12  # of an optimum's value, both absolute and as a share of it
_HIT, _FEASIBLE, _INFEASIBLE, _FAILED = range(4)  # the tiers of runs
_SAME_VIOLATION = 1e-8  # Two that differ by less than this share tie.


def spent(runs: "pd.DataFrame", budget: int) -> np.ndarray:
    """What each run is charged: up to its hit, or all it used. A failure costs the whole budget."""
    status = runs["status"].to_numpy()
    used = np.where(status == "failed", budget, runs["n_eval"].to_numpy())
    return np.where(status == "hit", runs["hit_evaluation"].to_numpy(), used).astype(float)


def ert(cost: np.ndarray, hit: np.ndarray) -> float:
    """The expected running time: the evaluations spent per success."""
    return float(cost.sum() / hit.sum()) if hit.any() else math.inf


def ert_interval(cost: np.ndarray, hit: np.ndarray) -> tuple[float, float]:
    """Its 95% bootstrap interval."""
    if not hit.any():
        return math.nan, math.inf
    if len(cost) == 1:
        return math.nan, math.nan
    rng, batch = np.random.default_rng(0), max(1, min(_RESAMPLES, _PICKS_AT_ONCE // len(cost)))
    ratios = []
    with np.errstate(divide="ignore"):
        for _ in range(math.ceil(_RESAMPLES / batch)):
            picks = rng.integers(len(cost), size=(batch, len(cost)))
            ratios.append(np.maximum(cost[picks].sum(axis=1), 1) / hit[picks].sum(axis=1))
    low, high = np.quantile(np.concatenate(ratios), [0.025, 0.975], method="inverted_cdf")
    return float(low), float(high)


class Runtimes(NamedTuple):
    """`times` has a row per run and a column per target, and is infinite where it was not reached.

    Such a run costs its entry in `lengths`: what it used, or the whole budget if it failed.
    """

    times: np.ndarray
    lengths: np.ndarray

    @classmethod
    def pooled(cls, parts: Iterable["Runtimes"]) -> "Runtimes":
        """The runs of several instances, whose targets correspond."""
        times, lengths = zip(*parts, strict=True)
        return cls(np.concatenate(times), np.concatenate(lengths))


def runtimes(trace: Trace, targets: np.ndarray) -> np.ndarray:
    """The evaluation at which a run first reached each target, or infinity."""
    evaluations, values = trace
    return np.append(evaluations, np.inf)[np.searchsorted(-values, -targets)]


def best_so_far(trace: Trace, at: np.ndarray) -> np.ndarray:
    """The trace's value after each number of evaluations; infinity before the first."""
    evaluations, values = trace
    return np.append(np.inf, values)[np.searchsorted(evaluations, at, side="right")]


def ranked_targets(
    traces: Sequence[Trace], budget: int, hit_value: float | None, tie: float
) -> np.ndarray:
    """Targets by rank, for a problem that has none of its own. The hardest comes first.

    They are quantiles of all runs' best values so far, read at evaluations that are evenly spaced
    on a log scale. So an increasing map of f, such as a heavier penalty, changes no runtime. A
    value that every run had reached with its first is left out.
    """
    at = np.geomspace(min(START, budget), budget, N_TARGETS).round()
    values = np.concatenate([np.empty(0), *(best_so_far(trace, at) for trace in traces)])
    firsts = [best_so_far(trace, np.array(1)) for trace in traces]
    values = values[(values < max(firsts, default=-np.inf)) & (abs(values) < HUGE)]
    hardest = [] if hit_value is None else [hit_value]
    if not len(values):
        return np.array(hardest or [-np.inf])
    levels = np.quantile(values, np.linspace(0, 1, N_TARGETS), method="inverted_cdf")
    if hit_value is not None:
        levels = levels[1:][levels[1:] > hit_value]
    return np.unique([*hardest, *(levels + tie)])


def area(times: np.ndarray, budget: int) -> float:
    """The area over the convergence curve: the share of targets reached, averaged over time."""
    return float(np.mean(np.maximum(budget + 1 - times, 0)) / budget)


def median(values: np.ndarray) -> Any:
    """Along the first axis. It neither overflows, nor gives NaN between two infinities."""
    ordered = np.sort(values, axis=0)
    low, high = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    with np.errstate(invalid="ignore"):
        return np.where((low == high) | np.isposinf(high), high, low / 2 + high / 2)[()]


def typical_gain(traces: Sequence[Trace]) -> float:
    """The median by which the runs that improved did so. A first value may be a penalty."""
    improved = [values[1:] if len(values) > 2 else values for _, values in traces]
    gains = [float(values[0]) - float(values[-1]) for values in improved if len(values) > 1]
    return float(median(np.array(gains))) if gains else math.inf


def beats(best_f: Any, optimum: Any, precision: float) -> Any:
    """Whether a value lies further below the optimum than precision and rounding explain."""
    return best_f < optimum - (max(precision, _ROUNDING) + _ROUNDING * abs(optimum))


class Standing(NamedTuple):
    """How the runs on one problem compare: by `tier`, and within a tier by `key`, lowest first."""

    tier: np.ndarray
    key: np.ndarray

    @classmethod
    def of(cls, runs: "pd.DataFrame", timed: bool = True) -> Self:
        """Hits first, by hitting time if `timed`; then the rest by their final value.

        Runs without one follow by their least violation, and failed runs come last.
        """
        status = runs["status"].to_numpy()
        time = runs["hit_evaluation"].to_numpy() if timed else 0.0
        final, violation = runs["final_f"].to_numpy(), runs["violation"].to_numpy()
        return cls.by(status == "hit", status == "failed", time, final, violation)

    @classmethod
    def by(
        cls, hit: np.ndarray, failed: np.ndarray, time: Any, final: Any, violation: Any = 0.0
    ) -> Self:
        """From whether each run hit or failed, its hitting time, final value and least violation.

        If the violation of one run is unknown, all runs without a final value tie.
        """
        unsolved = np.where(np.less(final, np.inf), _FEASIBLE, _INFEASIBLE)
        tier = np.where(hit, _HIT, np.where(failed, _FAILED, unsolved))
        key = np.where(tier == _HIT, time, np.where(tier == _FEASIBLE, final, 0.0))
        if (infeasible := tier == _INFEASIBLE).any():
            violations = np.broadcast_to(violation, tier.shape)[infeasible]
            if not np.isnan(violations).any():
                with np.errstate(divide="ignore"):
                    key[infeasible] = np.log(violations)
        return cls(tier, key)

    def among(self, chosen: np.ndarray) -> "Standing":
        """That of some of the runs."""
        return Standing(self.tier[chosen], self.key[chosen])

    def ranks(self, precision: float, time_precision: float = 0.0) -> np.ndarray:
        """1, plus the runs that are better, plus half of the others that tie.

        Two values tie if they are within `precision`, and two hits within `time_precision`. Each
        pair is judged by itself, so that a chain of near values does not tie its ends.
        """
        ranks = np.empty(len(self.key))
        margins = {_HIT: time_precision, _FEASIBLE: precision, _INFEASIBLE: _SAME_VIOLATION}
        for tier in np.unique(self.tier):
            key, margin = self.key[self.tier == tier], margins.get(tier, 0.0)
            ordered = np.sort(key)
            better = np.searchsorted(ordered, key - margin, side="left")
            not_worse = np.searchsorted(ordered - margin, key, side="right")
            ranks[self.tier == tier] = np.sum(self.tier < tier) + (better + not_worse + 1) / 2
        return ranks
