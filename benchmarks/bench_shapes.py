"""Shaped ICOPs and the ELA features: their speed, and how often targets are reached."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from harness import Figure, ratio, seconds
from joblib import Parallel, delayed
from scipy.spatial.distance import cdist

from icop_pymoo import ICOP, ela_features, evolve_icop
from icop_pymoo._numba.compiling import one_thread

HARDEST = {"condition": 1e4, "ruggedness": 0.5}


def baseline(problem: ICOP, X: np.ndarray) -> np.ndarray:
    """Each rotated coordinate becomes a helix, on which the distance is Euclidean."""
    rugged = problem.ruggedness
    radius, k = np.sqrt(rugged / 10 + 2 * rugged**8) / 2, 6 * 5**rugged
    stretch = np.tile(problem.condition ** np.linspace(0, 0.5, problem.n_var), 3)

    def helix(points: np.ndarray) -> np.ndarray:
        y = points @ problem.rotation.T
        angle = 2 * np.pi * k * y
        return np.hstack([y, radius * np.cos(angle), radius * np.sin(angle)]) * stretch

    w = problem.weights / cdist(helix(X), helix(problem.positions), "sqeuclidean")
    return w @ problem.values / w.sum(1)


def random_targets(count: int, seed: int) -> list[dict[str, float]]:
    points = np.random.default_rng(seed).uniform([-0.7, -0.05], [0.6, 0.25], (count, 2))
    return [{"fdc": fdc, "dm": dm} for fdc, dm in points]


def reached(n_var: int, targets: dict, seed: int, shape: dict) -> bool:
    return evolve_icop(n_var, 30, targets, seed=seed, progress=False, **shape).reached


def speed() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    problem, X = ICOP.random(10, 100, seed=1, weighted=True, **HARDEST), rng.random((10_000, 10))
    np.testing.assert_allclose(baseline(problem, X), problem.evaluate(X)[:, 0], rtol=1e-9)
    what = "Shaped ICOP speed over cdist: 10,000 points, 10-D, 100 seeds"
    yield Figure(what, ratio(partial(baseline, problem, X), partial(problem.evaluate, X), 20))

    times = [
        [seconds(partial(reached, 5, targets, seed, shape)) for shape in (HARDEST, {})]
        for seed, targets in enumerate(random_targets(11, seed=0))
    ]
    shaped, plain = np.sum(times[1:], axis=0)
    yield Figure("Time for a shaped landscape to order over a plain one: 5-D", shaped / plain)

    for n_var in (2, 5, 10, 20) if find_spec("orivex") else ():
        import orivex

        X = rng.random((250 * n_var, n_var))
        f = ICOP.random(n_var, 20, seed=1).evaluate(X)[:, 0]
        sample = orivex.LandscapeSample(X, f, lower=[0] * n_var, upper=[1] * n_var)
        theirs = partial(orivex.compute, sample, list(ela_features(X, f)))
        what = f"ela_features' time over that of orivex's eight: {n_var}-D, 250 d points"
        yield Figure(what, ratio(partial(ela_features, X, f), theirs))


def figures() -> Iterator[Figure]:
    with one_thread():
        yield from speed()
    for n_var in (2, 5, 10):
        for shape in ({}, HARDEST):
            targets = enumerate(random_targets(30, seed=n_var), 1000)
            jobs = (delayed(reached)(n_var, each, seed, shape) for seed, each in targets)
            what = (
                f"Share of 30 random targets reached: {n_var}-D, {'shaped' if shape else 'plain'}"
            )
            yield Figure(what, float(np.mean(Parallel(-1)(jobs))))
