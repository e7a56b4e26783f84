"""Do seven optimisers rank on a lookalike (a cheap copy) as they do on the original problem?"""

import argparse
import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pymoo.constraints.as_penalty import ConstraintsAsPenalty
from pymoo.core.problem import Problem
from pymoo.problems import get_problem
from scipy import optimize
from scipy.stats import kendalltau, qmc

from icop_pymoo import compare, fit_icop, get_suite, load_lineup, lookalike


class Separable(Problem):
    """The sum of `term(x_i, i)` over five variables. A search along each gives the optimum."""

    def __init__(self, term, xl: float, xu: float) -> None:
        super().__init__(n_var=5, xl=xl, xu=xu)
        self.term = term

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = self.term(X, np.arange(1, 6)).sum(axis=1)

    def _calc_pareto_front(self):
        grid, total = np.linspace(self.xl[0], self.xu[0], 10_001), 0.0
        for i in range(1, 6):
            at = self.term(grid, i).argmin()
            total += optimize.minimize_scalar(self.term, grid[at - 1 : at + 2].tolist(), args=i).fun
        return total


def other_problems() -> dict[str, Problem]:
    """Ten problems from outside BBOB. The last four have 4 to 7 variables, and constraints."""
    constrained = ("g4", "g9", "pressure_vessel", "cantilevered_beam")
    return {
        **{name: get_problem(name, n_var=5) for name in ("ackley", "griewank", "zakharov")},
        "michalewicz": Separable(
            lambda x, i: -np.sin(x) * np.sin(i * x**2 / np.pi) ** 20, 0, np.pi
        ),
        "styblinski-tang": Separable(lambda x, i: (x**4 - 16 * x**2 + 5 * x) / 2, -5, 5),
        "qing": Separable(lambda x, i: (x**2 - i) ** 2, -5, 5),
        **{name: ConstraintsAsPenalty(get_problem(name), penalty=1e6) for name in constrained},
    }


def probed(problem: Problem, seed: int, per_variable: int) -> Problem:
    return lookalike(problem, budget=per_variable * problem.n_var, seed=seed).problem


def fitted(problem: Problem, seed: int) -> Problem:
    unit = qmc.LatinHypercube(problem.n_var, rng=seed).random(250 * problem.n_var)
    X = qmc.scale(unit, problem.xl, problem.xu)
    f = problem.evaluate(X, return_values_of=["F", "G", "H"], return_as_dictionary=True)["F"]
    return fit_icop(X, f, xl=problem.xl, xu=problem.xu, seed=seed).problem


def ranks(problems: dict[str, Problem], seed: int, study: str) -> pd.DataFrame:
    """The rank of each optimiser on each problem, as in the atlas's study."""
    runs = 2 if args.quick else 12
    per_dimension = 10 if args.quick else 400  # evaluations
    results = compare(
        problems,
        lineup,
        budget=lambda problem: per_dimension * problem.n_var,
        runs=runs,
        seed=seed,
        n_jobs=args.jobs,
        out=args.out / f"lookalikes-{runs}x{per_dimension}d-{study}.db",
    )
    return results.overall().ranks


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="three problems, tiny runs")
parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: all)")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()

lineup = load_lineup(Path(__file__).parent.parent / "algorithms" / "seven.toml")
# The method was developed on instances 1 to 4, and on none of the other problems.
bbob = get_suite("bbob", n_var=5, instances=7).filter(lambda _, problem: problem.instance >= 6)
originals = {**bbob, **other_problems()}
kinds = {
    "lookalike, 500 d": partial(probed, per_variable=500),
    "lookalike, 100 d": partial(probed, per_variable=100),
    "fit_icop, 250 d": fitted,
}
if args.quick:
    args.jobs = 1
    del kinds["lookalike, 500 d"]
    originals = {name: originals[name] for name in (*list(bbob)[:4:3], "cantilevered_beam")}

truth = ranks(originals, 0, "originals")
guesses = {"the original again": ranks(originals, 1, "again")}
for kind, copy_of in kinds.items():
    jobs = (delayed(copy_of)(problem, seed) for seed, problem in enumerate(originals.values()))
    copies = dict(zip(originals, Parallel(args.jobs)(jobs), strict=True))
    guesses[kind] = ranks(copies, seed=2, study=re.sub(r"\W+", "-", kind))
function = pd.Series(
    {name: f"f{bbob[name].function:02}" if name in bbob else name for name in originals}
)
of_bbob = truth.index.isin(bbob)
means = {
    name: truth[of_bbob & (function[truth.index] != function[name])].mean() for name in originals
}
guesses["the mean on BBOB's other functions"] = pd.DataFrame(means).T

taus = pd.DataFrame(
    {
        kind: {name: kendalltau(truth.loc[name], guess.loc[name]).statistic for name in originals}
        for kind, guess in guesses.items()
    }
)
# Whether the optimiser that comes first in a guess is among the first two on the original
good_choice = pd.DataFrame(
    {
        kind: {name: truth.at[name, guess.loc[name].idxmin()] <= 2 for name in originals}
        for kind, guess in guesses.items()
    }
)
pd.concat({"the original": truth, **guesses}).to_csv(args.out / "lookalike_ranks.csv")
suite = pd.Series({name: "BBOB" if name in bbob else "others" for name in originals})
print(taus.groupby(function).mean().round(2).to_string(), end="\n\n")
print(taus.groupby(suite).agg(["mean", "sem"]).T.round(3).to_string(), end="\n\n")
print(good_choice.groupby(suite).mean().T.round(2).to_string())
