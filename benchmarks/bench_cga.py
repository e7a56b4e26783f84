"""The compiled algorithms, against the ways in which one would otherwise write them."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator

import numba
import numpy as np
from cma.more_algorithms.compact_ga import CompactGA as PycmaCGA
from harness import Figure, extra_megabytes, seconds
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from icop_pymoo import CompactGA, FrequencyRecorder, Jump, OnePlusOneEA

MU = 200.0


def hard(n: int) -> Jump:
    return Jump(n, n // 3)  # No run gets across this gap.


class NumpyJump(Problem):
    def __init__(self, n: int) -> None:
        super().__init__(n_var=n, xl=0, xu=1, vtype=bool)
        self.table = -hard(n).values

    def _evaluate(self, X, out, *args, **kwargs) -> None:
        out["F"] = self.table[X.sum(axis=1)]


class NumpyCGA(Algorithm):
    def _setup(self, problem, **kwargs) -> None:
        self.f = np.full(problem.n_var, 0.5)

    def _infill(self) -> Population:
        return Population.new(X=self.random_state.random((2, len(self.f))) < self.f)

    def _advance(self, infills=None, **kwargs) -> None:
        (x1, x2), (f1, f2), n = *infills.get("X", "f"), len(self.f)
        self.f = np.clip(self.f + (1 if f1 <= f2 else -1) * (1.0 * x1 - x2) / MU, 1 / n, 1 - 1 / n)
        self.pop = infills

    _initialize_infill, _initialize_advance = _infill, _advance


@numba.njit
def numba_loop(fitness: np.ndarray, iterations: int, rng: np.random.Generator) -> np.ndarray:
    n = len(fitness) - 1
    f, x1, x2 = np.full(n, 0.5), np.zeros(n, np.int8), np.zeros(n, np.int8)
    for _ in range(iterations):
        for i in range(n):
            x1[i], x2[i] = rng.random() < f[i], rng.random() < f[i]
        step = 1 / MU if fitness[x1.sum()] >= fitness[x2.sum()] else -1 / MU
        for i in range(n):
            f[i] = min(max(f[i] + step * (x1[i] - x2[i]), 1 / n), 1 - 1 / n)
    return f


def pycma_loop(n: int, iterations: int) -> None:
    table, algorithm = -hard(n).values, PycmaCGA(np.full(n, 0.5))
    for _ in range(iterations):
        X = algorithm.ask()
        algorithm.tell(X, [table[x.sum()] for x in X])


def per_iteration(run: Callable[[int], object], iterations: int) -> float:
    run(5)
    return min(seconds(lambda: run(iterations)) for _ in range(3)) / iterations


def through_minimize(problem: Problem, algorithm: Algorithm, iterations: int) -> float:
    return per_iteration(lambda t: minimize(problem, algorithm, ("n_gen", t), seed=1), iterations)


def interrupt_delay() -> float:
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    start, previous = time.perf_counter(), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        minimize(hard(100), CompactGA(MU), ("n_gen", 10**9), seed=1)
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, previous)
    return time.perf_counter() - start - 0.5


def figures() -> Iterator[Figure]:
    ours = {n: through_minimize(hard(n), CompactGA(MU), 5 * 10**8 // n) for n in (100, 1000, 10**5)}
    plain = through_minimize(NumpyJump(100), NumpyCGA(), 2000)
    yield Figure("cGA speed over a plain pymoo algorithm: n = 100", plain / ours[100])
    for n in (100, 1000):
        pycma = per_iteration(lambda t, n=n: pycma_loop(n, t), 5000)
        rng = np.random.default_rng(1)
        loop = per_iteration(lambda t, n=n, g=rng: numba_loop(hard(n).values, t, g), 2 * 10**7 // n)
        yield Figure(f"cGA speed over pycma's: n = {n:,}", pycma / ours[n])
        yield Figure(f"cGA speed over a plain numba loop: n = {n:,}", loop / ours[n])
    growth = ours[10**5] / ours[100] / 1000
    yield Figure("cGA time per bit: n = 100,000 over n = 100", growth)

    def recorded(t: int) -> None:
        minimize(hard(100), CompactGA(MU), ("n_gen", t), callback=FrequencyRecorder(10_000))

    yield Figure(
        "cGA time with a recorder at stride 10,000 over none",
        per_iteration(recorded, 5 * 10**6) / ours[100],
    )
    run = "minimize(Jump(100, 33), CompactGA(200), ('n_gen', {}), seed=1)"
    prepare = "from pymoo.optimize import minimize; from icop_pymoo import CompactGA, Jump\n"
    growth = extra_megabytes(prepare + run.format("10**6"), run.format("10**8"))
    yield Figure("cGA memory in MB: 1e8 iterations beyond 1e6", growth)
    yield Figure("cGA seconds from Ctrl-C to stop", interrupt_delay())
    small, large = (through_minimize(hard(n), OnePlusOneEA(), 5 * 10**6) for n in (100, 1000))
    yield Figure("(1+1) EA time per iteration: n = 1,000 over n = 100", large / small)
