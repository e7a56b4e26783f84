"""An absorbing Markov chain, and its expected time to absorption at full relative accuracy."""

from typing import NamedTuple

import numpy as np

from .._numba.compiling import kernel


class Chain(NamedTuple):
    """The states of an algorithm before it has sampled an optimum."""

    transitions: np.ndarray  # from row to column, in an iteration that samples no optimum
    success: np.ndarray  # the chance that an iteration samples one
    evaluations: np.ndarray  # the mean number that an iteration makes, up to the hit
    start: np.ndarray  # the chance of beginning in each state
    before: float  # the evaluations, and iterations, that precede the first state


@kernel
def expected_costs(P: np.ndarray, leave: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """From each state, the expected cost until absorption. Overwrites its arguments.

    P holds the transitions between transient states, `leave` each one's chance of absorption, and
    `cost` the price of a step. States are eliminated one by one, as by Grassmann, Taksar and
    Heyman (1985): the chance of leaving a state is the sum of the ways out, never 1 minus the
    chance of staying. Nothing is subtracted, so a cost of 1e300 is as accurate as one of 10.
    """
    for k in range(len(P) - 1, -1, -1):
        exits = leave[k] + np.sum(P[k][:k])
        cost[k] /= exits  # infinite if there is no way out
        if exits > 0.0:
            leave[k] /= exits
            for j in range(k):
                P[k, j] /= exits
        else:
            leave[k] = 1.0  # so that the states which lead here still have an exit to divide by
        for i in range(k):
            share = P[i, k]
            if share > 0.0:
                leave[i] += share * leave[k]
                cost[i] += share * cost[k]
                source, target = P[k], P[i]
                for j in range(k):
                    target[j] += share * source[j]
    for k in range(len(P)):
        for j in range(k):
            if P[k, j] > 0.0:
                cost[k] += P[k, j] * cost[j]
    return cost
