"""Stopping at a target, and reading pymoo's terminations ahead of time."""

import copy
import math
from collections.abc import Iterator

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination, TerminateIfAll, TerminateIfAny, Termination
from pymoo.termination.collection import TerminationCollection
from pymoo.termination.fmin import MinimumFunctionValueTermination
from pymoo.termination.max_eval import MaximumFunctionCallTermination
from pymoo.termination.max_gen import MaximumGenerationTermination
from pymoo.termination.max_time import TimeBasedTermination

from .._util import checks
from ..problems.base import check_single_objective
from ..problems.noisy import TRUE_F, is_noisy
from ..problems.optimum.known import hit_threshold
from ..spaces.registry import space_of


class TargetTermination(Termination):
    """Stop any pymoo algorithm once it has found a feasible point with F <= f.

    pymoo's own `("fmin", f)` divides by the best value, and so fails for f <= 0. On a `Noisy`
    problem the true values are compared with the target, so that a lucky value ends no run.

    Args:
        f: The target. By default the problem's known optimum, to within 1e-8 on real vectors.
        n_max_evals: Also stop after this many evaluations. Without it, a run that never reaches
            the target never ends.

    Examples:
        >>> from pymoo.algorithms.soo.nonconvex.de import DE
        >>> from pymoo.optimize import minimize
        >>> from pymoo.problems import get_problem
        >>> res = minimize(get_problem("sphere", n_var=2), DE(), TargetTermination(), seed=1)
        >>> bool(res.F[0] <= 1e-8)
        True
    """

    _looked_up: tuple[Problem, float | None] | None = None

    def __init__(self, f: float | None = None, *, n_max_evals: int | None = None) -> None:
        super().__init__()
        self.f = None if f is None else checks.number("f", f)
        if n_max_evals is not None:
            n_max_evals = checks.integer("n_max_evals", n_max_evals)
        self.n_max_evals = n_max_evals

    def target(self, problem: Problem) -> float:
        """The value to reach on this problem."""
        check_single_objective(problem, "TargetTermination")
        if self.f is not None:
            return self.f
        if self.n_max_evals is None and is_noisy(problem) and not space_of(problem).discrete:
            raise ValueError(
                f"under noise it is unknown whether a run on {problem.name()} ever comes within "
                "1e-8 of the optimum; give TargetTermination n_max_evals, or a value f"
            )
        if self._looked_up is None or self._looked_up[0] is not problem:
            self._looked_up = problem, hit_threshold(problem)  # It evaluates, so only once.
        if (target := self._looked_up[1]) is None:
            raise ValueError(
                f"the optimum of {problem.name()} is unknown; give TargetTermination a value f"
            )
        return target

    def _update(self, algorithm: Algorithm) -> float:
        target = self.target(algorithm.problem)
        # `opt` alone is not enough: many algorithms put a NaN there once they have seen one.
        for group in (algorithm.opt, algorithm.off, algorithm.pop):
            for point in () if group is None else np.atleast_1d(group):
                F = point.data.get(TRUE_F, point.F)
                if F is not None and len(F) and F[0] <= target and point.feas:
                    return 1.0
        return algorithm.evaluator.n_eval / (self.n_max_evals or math.inf)


_PARTS = {
    TerminationCollection: "terminations",
    TerminateIfAny: "criteria",
    TerminateIfAll: "criteria",
}


def leaves(termination: Termination) -> Iterator[Termination]:
    """The single criteria that make up a termination."""
    if type(termination) in _PARTS:
        for part in getattr(termination, _PARTS[type(termination)]):
            yield from leaves(part)
    else:
        yield termination


def with_working_fmin(termination: Termination) -> Termination:
    """The same termination, with each `("fmin", f)` replaced by one that works."""
    if type(termination) is MinimumFunctionValueTermination:
        return TargetTermination(termination.fmin)
    if (name := _PARTS.get(type(termination))) is not None:
        termination = copy.copy(termination)
        setattr(termination, name, [with_working_fmin(part) for part in getattr(termination, name)])
    return termination


def iterations_until_due(termination: Termination, done: int, n_eval: int, batch: int) -> float:
    """How many iterations may pass unseen, as long as no target is reached. 0: none may."""
    due = math.inf
    for leaf in leaves(termination):
        left = math.inf
        if leaf.force_termination:
            return 0
        if type(leaf) in (MaximumFunctionCallTermination, TargetTermination):
            left = ((leaf.n_max_evals or math.inf) - n_eval) / batch
        elif type(leaf) is MaximumGenerationTermination:
            left = (leaf.n_max_gen or math.inf) - done
        elif type(leaf) not in (TimeBasedTermination, NoTermination):
            return 0
        if 0 < left < math.inf:
            due = min(due, math.ceil(left))
    return due
