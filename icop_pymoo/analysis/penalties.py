"""Telling a problem's penalty values from its ordinary ones, by the values that runs reached."""

from collections.abc import Sequence

import numpy as np

from ..problems.optimum import ROUNDING
from ..running.trace import HUGE, Trace
from .metrics import median

_CROWD = 10  # values
# A step is the logarithm of the ratio of two neighbouring values' heights above the least.
_HUGE_STEP, _CLEAR_STEP = np.log(1e4), np.log(3)
_TIMES_THE_USUAL = 15


def moderate_values(traces: Sequence[Trace]) -> list[np.ndarray]:
    """The values that do not stand for infinity, of each run that has any."""
    return [kept for _, values in traces if len(kept := values[abs(values) < HUGE])]


def least_penalty(traces: Sequence[Trace], floor: float, precision: float) -> float:
    """The value from which on all are penalties. `floor` is the optimum, or the best found.

    Penalties stand far above a crowd of ordinary values. A smaller step will do if it is many
    times the steps below it, and most runs take it. Or they are one constant: the worst value, if
    several runs began with it.
    """
    found = moderate_values(traces)
    if not found:
        return HUGE
    values, counts = np.unique(np.concatenate(found), return_counts=True)
    above = values[values > floor + precision]
    steps, typical_end = np.diff(np.log(above - floor)), np.median([each[-1] for each in found])
    for index in np.flatnonzero(steps > _CLEAR_STEP):
        # A step down from the start to a near hit is no sign of a penalty.
        crowd_below = index >= _CROWD or 2 * (index + 1) >= len(above)
        stands_out = (
            index >= _CROWD
            and steps[index] > _TIMES_THE_USUAL * np.mean(steps[index - _CROWD : index])
            and typical_end <= above[index]
        )
        if stands_out or (crowd_below and steps[index] > _HUGE_STEP):
            return float(above[index + 1])
    return float(values[-1]) if counts[-1] > 1 else HUGE


def typical_gain(traces: Sequence[Trace]) -> float:
    """The median by which the runs that improved did so, from their first ordinary value."""
    improved = [values for _, values in traces if len(values) > 1]
    if not improved:
        return np.inf
    floor = max(min(values[-1] for _, values in traces if len(values)), -HUGE)
    penalty, gains = least_penalty(traces, floor, ROUNDING * abs(floor)), []
    for values in improved:
        ordinary = values[values < penalty]
        first = ordinary[0] if len(ordinary) > 2 else values[0]  # One or two may be a lucky leap.
        gains.append(float(first) - float(values[-1]))
    return float(median(np.array(gains)))
