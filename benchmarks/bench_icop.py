"""Equation (1), against scipy's cdist."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Figure, extra_megabytes, ratio
from pymoo.problems import get_problem
from scipy.spatial.distance import cdist

from icop_pymoo import ICOP
from icop_pymoo._numba.compiling import one_thread


def baseline(problem: ICOP, X: np.ndarray) -> np.ndarray:
    squares = cdist(X, problem.positions, "sqeuclidean")
    w = 1 / squares if problem.power == 2 else squares ** (-problem.power / 2)
    return w @ problem.values / w.sum(1)


def figures() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    with one_thread():
        for n_var, n_seeds, power in [(5, 50, 2), (10, 100, 2), (10, 100, 3), (10, 100, 2.7)]:
            problem = ICOP.random(n_var, n_seeds, seed=1, power=power)
            X = rng.random((10_000, n_var))
            yield Figure(
                f"ICOP speed over cdist: 10,000 points, {n_var}-D, {n_seeds} seeds, power {power}",
                ratio(partial(baseline, problem, X), partial(problem.evaluate, X), 20),
            )

    problem, X = ICOP.random(10, 100, seed=1), rng.random((1_000_000, 10))
    alone = one_thread()(partial(problem.evaluate, X))
    yield Figure(
        "ICOP speed on all cores over one: 1e6 points", ratio(alone, partial(problem.evaluate, X))
    )

    sphere, x = get_problem("sphere", n_var=10), X[0]
    yield Figure(
        "ICOP time over pymoo's Sphere: one point, 10-D, 100 seeds",
        ratio(
            lambda: [problem.evaluate(x) for _ in range(2000)],
            lambda: [sphere.evaluate(x) for _ in range(2000)],
        ),
    )

    prepare = (
        "import numpy as np; from icop_pymoo import ICOP\n"
        "p = ICOP.random(10, 1000, seed=1); X = np.random.rand(10**6, 10); p.evaluate(X[:9])"
    )
    yield Figure(
        "ICOP memory in MB, output included: 1e6 points, 1,000 seeds",
        extra_megabytes(prepare, "p.evaluate(X)"),
    )
