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
from ..._workers.isolation import algorithm_seed, random_stream
from ...algorithms.termination import TargetTermination
from ...problems.base import check_problem
from ...problems.noisy import Noisy
from ..budget import run_on_budget
from ..fronts.score import FrontScore
from ..metering.recommendation import RecommendedPoint


class WholeRun(Algorithm):
    """It has no generations, so `minimize` takes only a number of evaluations and a seed."""

    def unsuited(self, problem: Problem) -> str | None:
        """Why it cannot run on this problem, in words, as far as it knows."""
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
        budget = checks.integer("n_eval", self.termination.n_max_evals)
        aims = isinstance(self.termination, TargetTermination)
        target = self.termination.target(self.problem) if aims else None
        seed = (
            self.seed if 0 < self.seed < 2**31 else algorithm_seed(random_stream(self.seed, "run"))
        )
        self.start_time = time.time()
        generators = self.problem.unseeded() if isinstance(self.problem, Noisy) else []
        front = FrontScore(self.problem, keep_points=True) if self.problem.n_obj > 1 else None
        outcome = run_on_budget(
            self.problem, self, budget, seed, target, generators=generators, score=front
        )
        self.evaluator.n_eval = outcome.n_eval
        if front is not None and (points := front.front_points()):
            self.opt = Population([Individual(X=x, F=F, CV=np.zeros(1)) for x, F in points])
        self.data.update(improvements=outcome.improvements, hit_evaluation=outcome.hit)
        if outcome.improvements:
            x, f = outcome.best_point, outcome.improvements[-1][1]
            if isinstance(outcome.recommended, RecommendedPoint) and outcome.hit is None:
                x, f = outcome.recommended.point, outcome.recommended.value
            self.opt = Population(Individual(X=x, F=np.array([f]), CV=np.zeros(1)))
        return self.result()

    def infill(self) -> Population:
        raise TypeError(
            f"{type(self).__name__} cannot be run step by step; use compare or minimize"
        )
