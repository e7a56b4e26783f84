"""Count how often fit_icop doubts valid samples of BBOB functions, or misses a failure code.

A failure code is a value such as -999 that a simulator writes in place of a result.
"""

import argparse
from contextlib import suppress
from pathlib import Path

import cma
import numpy as np
import pandas as pd
from scipy import optimize
from scipy.stats import qmc

from icop_pymoo import get_suite
from icop_pymoo.lookalikes.answers import Answers
from icop_pymoo.lookalikes.samples import Samples, least_points


class Spent(Exception):
    """Raised to end a run whose budget is spent."""


def design(problem, size: int, rng) -> tuple[np.ndarray, np.ndarray]:
    X = qmc.scale(qmc.LatinHypercube(problem.n_var, rng=rng).random(size), problem.xl, problem.xu)
    return X, problem.evaluate(X)[:, 0]


def log(problem, method: str, rng) -> tuple[np.ndarray, np.ndarray]:
    """The points and values of one run, of at most 200 evaluations per variable."""
    points = []

    def f(x):
        if len(points) == 200 * problem.n_var:
            raise Spent
        points.append(np.clip(x, problem.xl, problem.xu))
        return problem.evaluate(points[-1])[0]

    start = rng.uniform(-4, 4, problem.n_var)
    bounds = optimize.Bounds(problem.xl, problem.xu)
    with suppress(Spent):
        if method == "CMA-ES":
            options = {"verbose": -9, "verb_log": 0, "seed": int(rng.integers(1, 2**31))}
            cma.CMAEvolutionStrategy(start, 2, options).optimize(f)
        elif method == "DE":
            optimize.differential_evolution(f, bounds, popsize=8, tol=0, rng=rng)
        else:
            optimize.minimize(f, start, method=method, bounds=bounds)
    return np.array(points), problem.evaluate(np.array(points))[:, 0]


def question(X: np.ndarray, f: np.ndarray, independent: bool = False) -> str:
    """The question that fit_icop would ask before it fits, or an empty string."""
    try:
        Samples.of_a_table(X, f, None, None, 1.0, Answers(independent=independent))
    except ValueError as error:
        return str(error)
    return ""


def score(kind: str, X: np.ndarray, f: np.ndarray, rng) -> dict:
    """Check the samples as they are. Then shift the values above 100 and replace one by a code."""
    asked = question(X, f)
    row = {"samples": kind, "asks of a value": "real=" in asked}
    row["asks of a column"] = "independent=" in asked
    for code in (-999, -1, 0):
        planted = f - f.min() + 100.123
        planted[rng.integers(len(f))] = code
        row[f"misses {code}"] = "real=" not in question(X, planted, independent=True)
    return row


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="two problems in 2 dimensions")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()

# The rules were developed on instance 1.
suite = get_suite("bbob", n_var=2 if args.quick else [2, 5, 10], instances=[6])
rows = []
for problem in list(suite.values())[: 2 if args.quick else None]:
    n_var = problem.n_var
    rng = np.random.default_rng([problem.function, n_var])
    for size in (least_points(n_var), 50 * n_var, 250 * n_var):
        rows.append(score("Latin hypercube", *design(problem, size, rng), rng))
    for method in ("DE", "CMA-ES", "Nelder-Mead", "L-BFGS-B"):
        X, f = log(problem, method, rng)
        if len(np.unique(X, axis=0)) >= least_points(n_var) and np.ptp(f) > 0:
            rows.append(score(method, X, f, rng))

table = pd.DataFrame(rows)
args.out.mkdir(parents=True, exist_ok=True)
table.to_csv(args.out / "lookalike_refusals.csv", index=False)
groups = table.groupby("samples", sort=False)
print(groups.sum().assign(tables=groups.size()).to_string())
