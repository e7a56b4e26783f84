"""How often a verdict calls copies of one algorithm different."""

import re
from collections.abc import Iterator

from harness import Figure

from icop_pymoo import OneMax, OnePlusOneEA, Unitation, compare

STUDIES = 1000
CLAIM = re.compile(r"(?<!No algorithm) is significantly better")

# A problem and a budget. The optimum of the first two is out of reach.
OUTCOMES = {
    "many values": (OneMax(5000), 1),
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


def figures() -> Iterator[Figure]:
    for outcomes, n_algorithms, n_problems, runs in DESIGNS:
        problem, budget = OUTCOMES[outcomes]
        problems = {f"p{i}": problem for i in range(n_problems)}
        algorithms = {f"a{i}": OnePlusOneEA() for i in range(n_algorithms)}
        false = 0
        for seed in range(STUDIES):
            results = compare(problems, algorithms, budget=budget, runs=runs, seed=seed, n_jobs=1)
            false += bool(CLAIM.search(results.verdict()))
        design = f"{n_algorithms} algorithms x {n_problems} problems x {runs} runs"
        yield Figure(f"False verdicts in %: {outcomes}, {design}", 100 * false / STUDIES, "<= 5")
