"""pymoo's GA and random search, with its operators for permutations."""

from typing import Any

from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch
from pymoo.core.problem import Problem
from pymoo.operators.crossover.erx import EdgeRecombinationCrossover
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.sampling.rnd import PermutationRandomSampling

from .._util import checks
from ..spaces.permutations import Permutations
from ..spaces.registry import space_of, what_suits
from .one_objective import one_objective_fault

_CROSSOVERS = {
    "order": OrderCrossover,
    "edge": EdgeRecombinationCrossover,
    # pymoo's NoCrossover hands on the parents themselves, which the mutation would then change.
    "none": lambda: OrderCrossover(prob=0.0),
}


class PermutationGA(GA):
    """pymoo's GA for permutations. Its mutation reverses a random part of the order.

    Args:
        pop_size: The number of parents.
        crossover: "order" keeps which items come before which, "edge" keeps which are neighbours,
            and "none" leaves a (mu + lambda) EA.
        n_offsprings: The number of offspring in a generation; by default `pop_size`.

    Examples:
        >>> from pymoo.optimize import minimize
        >>> from icop_pymoo import PermutationICOP
        >>> problem = PermutationICOP([[3, 1, 0, 2, 4], [4, 2, 0, 1, 3]], [0, 1])
        >>> minimize(problem, PermutationGA(10), ("n_eval", 100), seed=1).X.tolist()
        [3, 1, 0, 2, 4]
    """

    def __init__(
        self, pop_size: int = 50, *, crossover: str = "order", n_offsprings: int | None = None
    ) -> None:
        pop_size = checks.integer("pop_size", pop_size, 1, checks.MAX_POPULATION)
        n_offsprings = pop_size if n_offsprings is None else n_offsprings
        super().__init__(
            pop_size=pop_size,
            n_offsprings=checks.integer("n_offsprings", n_offsprings, 1, checks.MAX_POPULATION),
            sampling=PermutationRandomSampling(),
            crossover=_CROSSOVERS[checks.choice("crossover", crossover, _CROSSOVERS)](),
            mutation=InversionMutation(),
            eliminate_duplicates=True,
        )

    def _setup(self, problem: Problem, **options: Any) -> None:
        _check_space(problem, type(self).__name__)
        if fault := one_objective_fault(type(self).__name__, problem):
            raise ValueError(fault)
        members = self.pop_size + self.n_offsprings
        checks.array_size("(pop_size + n_offsprings) * n_var", members * problem.n_var)
        super()._setup(problem, **options)


class PermutationRandomSearch(RandomSearch):
    """pymoo's random search, on independent uniform permutations."""

    def __init__(self) -> None:
        super().__init__(sampling=PermutationRandomSampling())

    def _setup(self, problem: Problem, **options: Any) -> None:
        _check_space(problem, type(self).__name__)
        super()._setup(problem, **options)


def _check_space(problem: Problem, who: str) -> None:
    space = space_of(problem)
    if not Permutations.may_be(problem, space):
        raise ValueError(
            f"{who} needs a problem over permutations, and {problem.name()} takes {space.noun}; "
            f"{what_suits(problem)}, or declare space = 'permutation' if your problem takes them"
        )
