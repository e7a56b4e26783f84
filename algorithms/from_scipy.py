"""scipy's Nelder-Mead and differential evolution for `seven.toml`: far faster than pymoo's."""

import numpy as np
from scipy import optimize


def nelder_mead(f, xl: np.ndarray, xu: np.ndarray, budget: int, rng: np.random.Generator) -> None:
    """From uniform random points, until the budget is spent."""
    options = {"xatol": 1e-9, "fatol": 1e-11, "maxfev": budget, "maxiter": budget}
    bounds = optimize.Bounds(xl, xu)
    while True:
        x0 = rng.uniform(xl, xu)
        optimize.minimize(f, x0, method="Nelder-Mead", bounds=bounds, options=options)


def de(
    f, xl: np.ndarray, xu: np.ndarray, budget: int, rng: np.random.Generator, crossover: float
) -> None:
    """DE/rand/1/bin with 25 members and F = 0.5. It starts again if their values are all equal."""
    while True:
        optimize.differential_evolution(
            lambda columns: f(columns.T),
            optimize.Bounds(xl, xu),
            strategy="rand1bin",
            init=rng.uniform(xl, xu, (25, len(xl))),
            mutation=0.5,
            recombination=crossover,
            maxiter=budget,
            tol=0,
            polish=False,
            updating="deferred",
            vectorized=True,
            rng=rng,
        )
