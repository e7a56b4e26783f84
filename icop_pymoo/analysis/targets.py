"""Targets for a problem that has none of its own."""

from collections.abc import Sequence

import numpy as np

from ..problems.targets import N_TARGETS, START
from ..running.trace import HUGE, Trace
from .metrics import best_so_far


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
