"""scipy's Nelder-Mead with restarts, for `seven.toml`. It takes far less time than pymoo's."""

import numpy as np
from scipy import optimize


def nelder_mead(f, xl: np.ndarray, xu: np.ndarray, budget: int, rng: np.random.Generator) -> None:
    options = {"xatol": 1e-9, "fatol": 1e-11, "maxfev": budget, "maxiter": budget}
    bounds = optimize.Bounds(xl, xu)
    while True:
        x0 = rng.uniform(xl, xu)
        optimize.minimize(f, x0, method="Nelder-Mead", bounds=bounds, options=options)
