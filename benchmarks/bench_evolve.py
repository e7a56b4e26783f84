"""Polishing against plain DE, and how often targets are reached."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Figure
from joblib import Parallel, delayed

from icop_pymoo import evolve_icop


def timed(targets: dict, seed: int, **options):
    start = time.perf_counter()
    result = evolve_icop(10, 100, targets, seed=seed, progress=False, **options)
    return result, time.perf_counter() - start


def reached(n_var: int, targets: dict, seed: int) -> bool:
    return evolve_icop(n_var, 30, targets, seed=seed, progress=False).reached


def stop_above(fdc: float, algorithm) -> None:
    if 1 - 2 * algorithm.opt[0].f >= fdc:  # F is (1 - FDC) / 2, on the sample that is fitted.
        algorithm.termination.terminate()


def speed() -> Iterator[Figure]:
    timed({"fdc": 0.5}, 0, budget=200)
    passing, ordering = [], []
    for seed in range(3):
        plain, plain_time = timed({"fdc": "max"}, seed, polish=False)
        best = plain.measured.fdc
        ours, our_time = timed({"fdc": "max"}, seed, callback=partial(stop_above, best + 0.01))
        passing.append(our_time / plain_time if ours.measured.fdc >= best else np.inf)
        ours, our_time = timed({"fdc": best}, seed)
        ordering.append(our_time / plain_time if ours.reached else np.inf)
    what = "Default's time to pass plain DE's best FDC, over plain DE's: 10-D, 100 seeds"
    yield Figure(what, float(np.mean(passing)))
    yield Figure("The same, asked for that FDC as a number", float(np.mean(ordering)))


def figures() -> Iterator[Figure]:
    yield from speed()
    rng = np.random.default_rng(0)
    for n_var in (2, 5, 10):
        points = rng.uniform([-0.9, -0.15], [0.6, 0.3], (50, 2))
        jobs = (delayed(reached)(n_var, {"fdc": f, "dm": d}, s) for s, (f, d) in enumerate(points))
        what = f"Share of 50 random FDC and DM targets reached: {n_var}-D, 30 seeds"
        yield Figure(what, float(np.mean(Parallel(-1)(jobs))))
    targets = np.linspace(-0.95, 0.95, 11)
    jobs = (delayed(reached)(40, {"fdc": fdc}, seed) for seed, fdc in enumerate(targets))
    what = "Share of 11 FDC targets from -0.95 to 0.95 reached: 40-D, 30 seeds"
    yield Figure(what, float(np.mean(Parallel(-1)(jobs))))
