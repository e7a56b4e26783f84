"""How often a verdict calls copies of one algorithm different."""

import re
from collections.abc import Iterator

from harness import Figure
from joblib import Parallel, delayed

from icop_pymoo import OneMax, OnePlusOneEA, Unitation, compare

STUDIES = 1000
CLAIM = re.compile(r"(?<!No algorithm) is significantly better")

# A problem and a budget. The optimum of the first two is out of reach.
OUTCOMES = {
    "many values": (OneMax(100), 1),
    "two values": (Unitation([ones % 2 for ones in range(60)] + [2]), 1),
    "hits and ties": (OneMax(5), 8),
}
# The outcomes, and the numbers of algorithms, problems and runs.
DESIGNS = [
    ("many values", 2, 17, 1),
    ("many values", 3, 24, 1),
    ("two values", 2, 24, 1),
    ("two values", 2, 1, 15),
    ("two values", 3, 10, 4),
    ("hits and ties", 3, 2, 15),
    ("hits and ties", 2, 10, 5),
]


def is_false(outcomes: str, n_algorithms: int, n_problems: int, runs: int, seed: int) -> bool:
    problem, budget = OUTCOMES[outcomes]
    problems = {f"p{i}": problem for i in range(n_problems)}
    algorithms = {f"a{i}": OnePlusOneEA() for i in range(n_algorithms)}
    results = compare(problems, algorithms, budget=budget, runs=runs, seed=seed, n_jobs=1)
    return bool(CLAIM.search(results.verdict()))


def figures() -> Iterator[Figure]:
    for design in DESIGNS:
        false = Parallel(-1)(delayed(is_false)(*design, seed) for seed in range(STUDIES))
        what = "False verdicts in %: {}, {} algorithms x {} problems x {} runs".format(*design)
        yield Figure(what, 100 * sum(false) / STUDIES)
