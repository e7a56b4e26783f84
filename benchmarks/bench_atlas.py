"""Whether the atlas gives its optima away, and how it and an extension lie in ELA space."""

from collections.abc import Iterator

import numpy as np
from harness import Figure
from joblib import Parallel, delayed
from scipy import optimize, stats

from icop_pymoo import ICOP, ela_distance, extend_suite, get_suite

STARTS = 6


def solves(problem: ICOP, start: np.ndarray) -> bool:
    """Whether L-BFGS-B comes within 1e-4 of the optimal value from there."""
    options = {"maxfun": 100 * problem.n_var, "ftol": 1e-12}
    bounds = optimize.Bounds(problem.xl, problem.xu)
    found = optimize.minimize(
        lambda x: problem.evaluate(x)[0], start, bounds=bounds, options=options
    )
    return found.fun <= 1e-4


def success_by_start(problem: ICOP, seed: int) -> list[float]:
    """From random points, from random corners at 0.05 and 0.95, and from the centre."""
    uniform, others = np.random.default_rng(seed).random((2, STARTS, problem.n_var))
    kinds = uniform, np.where(others < 0.5, 0.05, 0.95), np.full((1, problem.n_var), 0.5)
    return [np.mean([solves(problem, start) for start in starts]) for starts in kinds]


def starts() -> Iterator[Figure]:
    for n_var in (2, 5, 10):
        problems = enumerate(get_suite("atlas", n_var=n_var).values())
        jobs = (delayed(success_by_start)(problem, seed) for seed, problem in problems)
        random, *others = np.transpose(Parallel(-1)(jobs))
        yield Figure(f"Share of random starts that solve: {n_var}-D", random.mean())
        for name, other in zip(("corners", "the centre"), others, strict=True):
            p = stats.ttest_rel(other, random, alternative="greater").pvalue
            yield Figure(f"The same from {name}", other.mean())
            yield Figure(f"p of a gain from {name}", p)


def faces() -> Iterator[Figure]:
    for n_var in (2, 5, 10, 20, 40):
        atlas = get_suite("atlas", n_var=n_var).values()
        best = np.array([p.positions[p.values.argsort(kind="stable")[:4]] for p in atlas])
        near = abs(best - 0.5) > 0.4
        what = f"Share of optima's coordinates within 0.1 of a face: {n_var}-D"
        yield Figure(what, near[:, 0].mean())
        yield Figure("The same for the three best decoys", near[:, 1:].mean())


def in_ela_space() -> Iterator[Figure]:
    for n_var in (2, 5, 10, 20, 40):
        atlas = get_suite("atlas", n_var=n_var).features(measures="ela", seed=11)
        bbob = get_suite("bbob", n_var=n_var, instances=range(6, 11))
        distances = ela_distance(bbob.features(measures="ela", seed=12), atlas, n_var=n_var)
        covered = (distances.min(axis=1) <= 0.3).reshape(24, -1).sum(axis=0)
        what = f"BBOB functions with an atlas problem within 0.3: {n_var}-D, mean of 5 instances"
        yield Figure(what, covered.mean())
        yield Figure("The same for the worst instance", covered.min())
    extended = extend_suite(get_suite("bbob", n_var=5), 20, measures="ela", seed=7)
    table = extended.features(measures="ela", seed=13)
    distances = ela_distance(table, table, n_var=5)
    least = min(distances[i, :i].min() for i in range(len(table) - 20, len(table)))
    yield Figure("Least distance of 20 added to BBOB from all before them: 5-D", least)


def figures() -> Iterator[Figure]:
    yield from faces()
    yield from starts()
    yield from in_ela_space()
