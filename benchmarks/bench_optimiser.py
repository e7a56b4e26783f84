"""One call of an Optimiser's `f`, metering included, against a call of ioh's f21."""

from collections.abc import Callable, Iterator

import ioh
import numpy as np
from harness import Figure, seconds
from pymoo.core.problem import Problem

from icop_pymoo import ICOP, Optimiser, compare, get_suite

CALLS, REPEATS = 100_000, 5
POINTS = np.random.default_rng(0).random((CALLS, 5))


def loop(f: Callable[[np.ndarray], float], xl: np.ndarray, xu: np.ndarray) -> float:
    rows = list(xl + POINTS * (xu - xl))
    return seconds(lambda: [f(x) for x in rows])


def time_over_ioh(problem: Problem, function: int) -> float:
    theirs, times = ioh.get_problem(function, 1, 5), []

    @Optimiser
    def timed(f, xl, xu, budget, rng):
        times.append((loop(f, xl, xu), loop(theirs, theirs.bounds.lb, theirs.bounds.ub)))

    compare({"p": problem}, {"timed": timed}, budget=CALLS, runs=REPEATS + 1, n_jobs=1)
    ours, baseline = np.min(times[1:], axis=0)
    return ours / baseline


def figures() -> Iterator[Figure]:
    bbob = {p.function: p for p in get_suite("bbob", n_var=5, instances=1).values()}
    what = "Time per evaluation, divided by ioh's time on BBOB f21, in 5-D"
    yield Figure(f"{what}: an ICOP, 30 seeds", time_over_ioh(ICOP.random(5, 30, seed=1), 21))
    yield Figure(f"{what}: BBOB f21", time_over_ioh(bbob[21], 21))
    dearest = max(time_over_ioh(problem, 21) for problem in bbob.values())
    yield Figure(f"{what}: the slowest BBOB function", dearest)
    yield Figure(
        f"{what}: pymoo's Sphere", time_over_ioh(get_suite("pymoo", n_var=5)["sphere"], 21)
    )
    yield Figure("Time per evaluation of BBOB f1, divided by ioh's", time_over_ioh(bbob[1], 1))
