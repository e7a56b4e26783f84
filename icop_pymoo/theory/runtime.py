"""Exact expected runtimes."""

import math

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem

from .._util import checks
from ..algorithms.bits.cga import CompactGA
from ..algorithms.bits.one_plus_one import OnePlusOneEA
from ._absorb import expected_costs
from .bounds import check_unitation
from .cga_chain import cga_chain
from .ea_chain import ea_chain


def expected_runtime(problem: Problem, algorithm: Algorithm, *, unit: str = "evaluations") -> float:
    """The exact expected time until an optimum is first sampled, that sample included.

    It is the mean of `res.data["hit_evaluation"]` or `["hit_iteration"]` over all runs, computed
    from the algorithm's Markov chain to about ten digits, however large it is.

    Args:
        problem: A function of the number of ones, such as `Jump`.
        algorithm: A `CompactGA` whose chain has at most 3,000 states and 3 million transitions,
            which means n of about 10 or less, or a `OnePlusOneEA`, for n up to 1,000.
        unit: "evaluations" or "iterations".

    Raises:
        ValueError: If the chain is too large, or the runtime infinite or beyond a float.

    Examples:
        >>> from icop_pymoo import Jump
        >>> round(expected_runtime(Jump(4, 2), CompactGA(mu=8)), 8)
        24.31561528
        >>> f"{expected_runtime(Jump(100, 15), OnePlusOneEA()):.4g}"
        '2.35e+30'
    """
    unit = checks.choice("unit", unit, ["evaluations", "iterations"])
    unitation = check_unitation(problem, "expected_runtime")
    endless = None  # why a run may never end
    if type(algorithm) is CompactGA:
        chain = cga_chain(unitation, algorithm)
        if algorithm.border_for(problem.n_var) == 0:
            endless = "without borders the cGA can freeze"
    elif type(algorithm) is OnePlusOneEA:
        chain = ea_chain(unitation, algorithm)
        if algorithm.mutation_rate == 1:
            endless = "a mutation rate of 1 only ever inverts the string"
    else:
        raise ValueError(
            f"expected_runtime knows CompactGA and OnePlusOneEA, not {type(algorithm).__name__}; "
            "simulate others with compare"
        )
    cost = chain.evaluations if unit == "evaluations" else np.ones(len(chain.success))
    times, begins = expected_costs(chain.transitions, chain.success, cost), chain.start > 0
    runtime = chain.before + float(chain.start[begins] @ times[begins])
    if not math.isfinite(runtime):
        raise ValueError(
            f"the expected runtime is infinite: {endless}"
            if endless
            else "the expected runtime, from some starting point at least, is beyond the range "
            "of a float (1.8e308); use a smaller gap"
        )
    return runtime
