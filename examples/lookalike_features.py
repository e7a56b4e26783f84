"""Measure how near fit_icop's copies are to the BBOB functions that they copy.

The measures are the distance between their features of exploratory landscape analysis (ELA), and
the rank correlation of their values.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import qmc, spearmanr

from icop_pymoo import ela_distance, ela_features, fit_icop, get_suite


def score(original, n_designs: int) -> dict:
    """Each distance is a median over fresh Latin hypercubes, to the original's median features."""
    n_var = original.n_var
    rng = np.random.default_rng([original.function, original.instance, n_var])

    def sample(problem) -> tuple[np.ndarray, np.ndarray]:
        X = qmc.scale(
            qmc.LatinHypercube(n_var, rng=rng).random(250 * n_var), problem.xl, problem.xu
        )
        return X, problem.evaluate(X)[:, 0]

    def features(problems: list) -> pd.DataFrame:
        return pd.DataFrame([ela_features(*sample(problem)) for problem in problems])

    def distance(problems: list) -> float:
        return np.median(ela_distance(features(problems), reference, n_var=n_var))

    copy = fit_icop(*sample(original), xl=original.xl, xu=original.xu, seed=1)
    reference = features([original] * n_designs).median()
    X, f = sample(original)
    return {
        "n_var": n_var,
        "function": original.function,
        "instance": original.instance,
        "copy": distance([copy.problem] * n_designs),
        "itself": distance([original] * n_designs),
        "variants": np.mean([distance([each]) for each in copy.variants(5).values()]),
        "rank correlation": spearmanr(copy.problem.evaluate(X)[:, 0], f).statistic,
        "agreement": copy.agreement,
    }


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="two problems in 2 dimensions")
parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: all)")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()

# The method was developed on instances 1 to 4, so this test starts at instance 6.
# Each dimension maps to its last instance and its number of Latin hypercubes.
plan = {2: (10, 21), 3: (10, 21), 5: (10, 21), 10: (7, 11), 20: (6, 5)}
jobs = [
    delayed(score)(problem, n_designs)
    for n_var, (last, n_designs) in plan.items()
    for problem in get_suite("bbob", n_var=n_var, instances=last).values()
    if problem.instance >= 6
]
table = pd.DataFrame(Parallel(1)(jobs[:2]) if args.quick else Parallel(args.jobs)(jobs))
args.out.mkdir(parents=True, exist_ok=True)
table.to_csv(args.out / "lookalike_features.csv", index=False)

summary = dict.fromkeys(["copy", "itself", "variants"], "mean")
summary |= dict.fromkeys(["rank correlation", "agreement"], "median")
print(table.groupby("n_var").agg(summary).round(3), end="\n\n")
for figure in ("copy", "rank correlation"):
    print(table.pivot_table(figure, "n_var", "function").round(2).to_string(), end="\n\n")
