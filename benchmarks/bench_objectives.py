"""`compare` with several objectives, against a bare loop over `minimize`; and the store's size."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, ratio
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from icop_pymoo import MultiObjectiveICOP, compare

# Each kind of front: exact, a sample, and unknown. All are cheap, so that the scoring shows.
PROBLEMS = {
    2: [MultiObjectiveICOP.random(5, 20, seed=1), get_problem("zdt1"), get_problem("kursawe")],
    3: [
        MultiObjectiveICOP.random(5, 20, n_obj=3, seed=1),
        get_problem("dtlz2"),
        get_problem("carside"),
    ],
}


def cost(problem: Problem, budget: int) -> tuple[float, float]:
    """The ratio of the times, and the bytes of the store for each evaluation."""
    runs, seeds, sizes = (3 if budget <= 10_000 else 1), [], []

    def study() -> None:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "study.db"
            options = {"budget": budget, "runs": runs, "out": out, "n_jobs": 1}
            seeds[:] = compare({"p": problem}, {"NSGA-II": NSGA2()}, **options).runs["seed"]
            sizes.append(out.stat().st_size)

    def bare() -> None:
        for seed in seeds:
            minimize(problem, NSGA2(), ("n_eval", budget), seed=seed)

    return ratio(study, bare, 3), sizes[0] / runs / budget


def figures() -> Iterator[Figure]:
    for n_obj, problems in PROBLEMS.items():
        for budget in (10_000, 100_000):
            times, sizes = zip(*(cost(problem, budget) for problem in problems), strict=True)
            case = f"{n_obj} objectives, {budget:,} evaluations, the worst of three problems"
            yield Figure(f"compare's time over NSGA-II's: {case}", max(times))
        yield Figure(f"Stored bytes per evaluation: {case}", max(sizes))
