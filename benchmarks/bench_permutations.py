"""The permutation ICOP against numpy, and how often its targets are reached."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Figure, ratio
from joblib import Parallel, delayed

from icop_pymoo import PermutationICOP, evolve_icop
from icop_pymoo._numba.compiling import one_thread


def signs(P: np.ndarray) -> np.ndarray:
    """For each pair of items, +1 or -1 by which comes first."""
    places, (a, b) = P.argsort(axis=1), np.triu_indices(P.shape[1], 1)
    return np.sign(places[:, a] - places[:, b]).astype(np.float32)


def baseline(problem: PermutationICOP, seeds: np.ndarray, P: np.ndarray) -> np.ndarray:
    w = 1 / ((seeds.shape[1] - signs(P) @ seeds.T) / 2) ** 2
    return w @ problem.values / w.sum(1)


def outcome(n_var: int, fdc: float, seed: int) -> tuple[bool, int]:
    result = evolve_icop(n_var, 10, {"fdc": fdc}, space="permutation", seed=seed, progress=False)
    return result.reached, result.n_eval


def figures() -> Iterator[Figure]:
    for n_var in (20, 100):
        problem = PermutationICOP.random(n_var, 10, seed=1)
        P = np.random.default_rng(0).random((2000, n_var)).argsort()
        plain = partial(baseline, problem, signs(problem.positions), P)
        with one_thread():
            speed = ratio(plain, partial(problem.evaluate, P), 10)
        what = f"PermutationICOP speed over numpy: 2,000 points, {n_var} items, 10 seeds"
        yield Figure(what, speed)
    targets = np.linspace(-0.8, 0.9, 18).round(1)
    for n_var in (10, 20, 50):
        jobs = (delayed(outcome)(n_var, fdc, seed) for seed, fdc in enumerate(targets))
        reached, n_eval = np.array(Parallel(-1)(jobs)).T
        what = f"Share of 18 FDC targets from -0.8 to 0.9 reached: {n_var} items, 10 seeds"
        yield Figure(what, reached.mean())
        yield Figure("The most evaluations that one of them took", n_eval.max())
