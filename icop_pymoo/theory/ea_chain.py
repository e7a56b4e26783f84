"""The (1+1) EA on a function of unitation, as a Markov chain over the number of ones."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import gammaln, logsumexp, xlog1py, xlogy

from ..algorithms.bits.one_plus_one import OnePlusOneEA
from ..problems.bits.unitation import Unitation
from ._absorb import Chain

MAX_BITS = 1000  # 2**-n must still be a float.
_LOG_OF_LEAST_FLOAT = -745  # A smaller exponential is 0.


def ea_chain(problem: Unitation, algorithm: OnePlusOneEA) -> Chain:
    """The chain over the levels that are not optimal."""
    n, fitness = problem.n_var, problem.values
    if n > MAX_BITS:
        raise ValueError(f"the (1+1) EA's exact runtime is limited to n <= {MAX_BITS:,}, not {n:,}")
    rates, chances = algorithm.rates_for(n)
    r = np.arange(n + 1)[:, None]
    # The log of the chance that exactly one given set of r bits flips.
    one_set = logsumexp(xlogy(r, rates) + xlog1py(n - r, -rates), b=chances, axis=1)
    P = np.zeros((n + 1, n + 1))
    for ones in range(n + 1):
        gained, lost = np.arange(n - ones + 1)[:, None], np.arange(ones + 1)
        logs = _log_binomials(n - ones)[:, None] + _log_binomials(ones)
        logs += sliding_window_view(one_set, ones + 1)
        possible = logs > _LOG_OF_LEAST_FLOAT
        P[ones] = np.bincount((ones + gained - lost)[possible], np.exp(logs[possible]), n + 1)
    P *= fitness >= fitness[:, None]  # What is rejected stays, and staying needs no entry.
    rest = fitness < fitness.max()
    start = np.exp(_log_binomials(n) - n * np.log(2))
    success = P[rest][:, ~rest].sum(axis=1)
    return Chain(
        np.ascontiguousarray(P[rest][:, rest]), success, np.ones(len(success)), start[rest], 1.0
    )


def _log_binomials(n: int) -> np.ndarray:
    factorials = gammaln(np.arange(n + 1) + 1.0)
    return factorials[-1] - factorials - factorials[::-1]
