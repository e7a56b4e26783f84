"""Algorithms that make their whole run in one call, and how `minimize` runs them."""

import time
from typing import Any, Self

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.termination.max_eval import MaximumFunctionCallTermination
from pymoo.util.misc import termination_from_tuple

from ..._util import checks
from ..._workers.isolation import MAX_SEED, algorithm_seed, random_stream
from ...algorithms.termination import TargetTermination
from ...problems.base import check_problem
from ...problems.noisy import Noisy
from ..budget import run_on_budget
from ..fronts.score import score_class


class WholeRun(Algorithm):
    """An algorithm without generations, for which `minimize` takes only a budget and a seed."""

    def unsuited(self, problem: Problem) -> str | None:
        """Why the algorithm cannot run on this problem, in words; None if it knows no reason."""
        return None

    def setup(self, problem: Problem, verbose: bool = False, **options: Any) -> Self:
        name = type(self).__name__
        if verbose or options.keys() - {"termination", "seed"}:
            raise TypeError(
                f"{name} has no generations for a callback, a display or a history; give minimize "
                "only a termination and a seed, and read res.data['improvements']"
            )
        check_problem(problem, name)
        if (fault := self.unsuited(problem)) is not None:
            raise ValueError(f"{name} cannot run on {problem.name()}: {fault}")
        self.termination: Any = termination_from_tuple(options.get("termination", self.termination))
        counts = type(self.termination) in (MaximumFunctionCallTermination, TargetTermination)
        if not counts or self.termination.n_max_evals is None:
            raise ValueError(
                f'{name} needs a budget: give minimize ("n_eval", n), or '
                "TargetTermination(n_max_evals=n)"
            )
        self.problem, self.seed = problem, checks.random_seed(options.get("seed"))
        return self

    def run(self) -> Result:
        problem, seed = self.problem, self.seed
        budget = checks.integer("n_eval", self.termination.n_max_evals)
        aims = isinstance(self.termination, TargetTermination)
        score = score_class(problem)(problem, self.termination.target(problem) if aims else None)
        score.keeps_x = True
        if not 0 < seed <= MAX_SEED:
            seed = algorithm_seed(random_stream(seed, "run"))
        self.start_time = time.time()
        generators = problem.unseeded() if isinstance(problem, Noisy) else []
        meter = run_on_budget(problem, self, budget, seed, generators=generators, score=score)
        self.evaluator.n_eval = meter.spent
        self.data.update(improvements=score.improvements, hit_evaluation=score.hit)
        if solutions := score.solutions():
            self.opt = Population([Individual(X=x, F=F, CV=np.zeros(1)) for x, F in solutions])
        return self.result()

    def infill(self) -> Population:
        name = type(self).__name__
        raise TypeError(f"{name} cannot be run step by step; use compare or minimize")
