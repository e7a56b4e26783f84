"""A template for your own algorithm. own.toml shows how to use it with `icop compare`."""

from typing import Any

from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.util.optimum import filter_optimum


class HillClimber(Algorithm):
    """A (1 + n) search whose Gaussian step grows after a success and shrinks after a failure.

    Draw every random number from `self.random_state`. `compare` keeps the budget and the record.
    """

    def __init__(self, step: float = 0.1, n_offsprings: int = 10) -> None:
        super().__init__()
        self.step = step
        self.n_offsprings = n_offsprings

    def _initialize_infill(self) -> Population:
        """The first points to evaluate."""
        xl, xu = self.problem.bounds()
        return Population.new(X=self.random_state.uniform(xl, xu, (1, len(xl))))

    def _infill(self) -> Population:
        """The next points to evaluate."""
        xl, xu = self.problem.bounds()
        noise = self.random_state.normal(size=(self.n_offsprings, len(xl)))
        return Population.new(X=(self.pop[0].X + self.step * (xu - xl) * noise).clip(xl, xu))

    def _advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        """Learn from the evaluated points."""
        best = filter_optimum(Population.merge(self.pop, infills), least_infeasible=True)
        self.step = self.step * 0.7 if best[0] is self.pop[0] else min(self.step * 1.2, 1.0)
        self.pop = best
