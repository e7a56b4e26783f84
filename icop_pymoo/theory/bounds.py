"""The chance of sampling the optimum, and Lemma 1's bound on it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem
from scipy.stats import poisson_binom

from .._util import checks
from ..problems.base import check_single_objective
from ..problems.bits.base import has_kernel
from ..problems.bits.unitation import Unitation
from ..problems.optimum.known import known_optimum
from ..spaces.bits import Bits
from ..spaces.registry import space_of

_BLOCK = 100  # frequencies at a time: scipy's memory and time grow with their square
_MAX_EXPONENT = 2700  # 1.3**2706 would overflow a float.


class Lemma1(NamedTuple):
    """The compact GA samples the optimum within `iterations` with at most this `probability`."""

    iterations: float
    probability: float


def lemma1_bound(n_var: int, mu: float) -> Lemma1:
    """Lemma 1 of Doerr (FOGA 2019), with the constants of its proof.

    On any function with one optimum, the compact GA samples it in its first T = min(mu / 4, 1.3**n)
    iterations with probability at most 2 T (3/4)**n.

    Examples:
        >>> bound = lemma1_bound(50, 200)
        >>> bound.iterations, f"{bound.probability:.2g}"
        (50.0, '5.7e-05')
    """
    n = checks.integer("n_var", n_var)
    iterations = min(checks.number("mu", mu, 1.0) / 4, 1.3 ** min(n, _MAX_EXPONENT))
    return Lemma1(iterations, min(1.0, math.exp(math.log(2 * iterations) + n * math.log(0.75))))


def optimum_probability(problem: Problem, frequencies: ArrayLike) -> float:
    """The chance that one string, sampled from these frequencies, is a global optimum.

    Examples:
        >>> from icop_pymoo import Jump
        >>> optimum_probability(Jump(3, 2), [0.5, 0.5, 0.25])
        0.0625
    """
    check_single_objective(problem, "optimum_probability")
    f = checked_frequencies(frequencies, problem.n_var)
    optima = known_optimum(problem).points if isinstance(space_of(problem), Bits) else None
    if optima is not None:
        return float(np.where(np.unique(optima, axis=0) != 0, f, 1 - f).prod(axis=1).sum())
    if not isinstance(problem, Unitation):
        raise ValueError("optimum_probability needs a binary problem whose optima are known")
    optimal = problem.values == problem.values.max()
    return float(ones_distribution(np.where(problem.mask, 1 - f, f))[optimal].sum())


def ones_distribution(frequencies: np.ndarray) -> np.ndarray:
    """The chance of 0, 1, ..., n ones in a sample."""
    law = np.ones(1)
    for start in range(0, len(frequencies), _BLOCK):
        block = frequencies[start : start + _BLOCK]
        law = np.convolve(law, poisson_binom.pmf(np.arange(len(block) + 1), block))
    return law


def checked_frequencies(frequencies: ArrayLike, n_var: int) -> np.ndarray:
    """One probability per bit."""
    f = checks.finite_array("frequencies", frequencies, 1)
    if len(f) != n_var or f.min() < 0 or f.max() > 1:
        raise ValueError(f"frequencies must be {n_var} numbers from 0 to 1")
    return f


def check_unitation(problem: Problem, who: str) -> Unitation:
    """Refuse a problem that its table of values does not describe."""
    if not (isinstance(problem, Unitation) and has_kernel(problem)):
        raise ValueError(
            f"{who} needs a plain function of unitation, such as Jump, not this "
            f"{type(problem).__name__}; simulate others with compare"
        )
    return problem
