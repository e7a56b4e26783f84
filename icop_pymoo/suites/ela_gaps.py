"""Adding problems where a suite is emptiest in the space of the ELA features."""

import warnings
from itertools import count
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from ..generation.evolve import Evolved
from ..landscape.ela.distance import position
from ..landscape.ela.measures import ELA, Novelty
from ..landscape.features import DEFAULT_SAMPLES, sample_designs
from .job import Request, SuiteJob, name_prefix
from .suite import Suite

# The search is short, since there is no target to meet: any distance from the others helps.
SEARCH = {"budget": 400, "explore_share": 0.1, "tolerance": 0.05}
_CANDIDATES = 4  # for each new problem
# The distance to aim for: one feature's whole range over BBOB. Some features have no bound, so
# without it every new problem would only stretch one of those further.
_FAR = 1.0


class ElaGaps:
    """The places of the problems so far."""

    def __init__(self, problems: Suite, arguments: dict[str, Any]) -> None:
        self._arguments, self._n_var = arguments, arguments["n_var"]
        self._places: dict[str, np.ndarray] = {}
        for name, problem in problems.items():
            try:
                place = position(_features(problem), self._n_var)
                if not np.isfinite(place).all():
                    raise ValueError("it is flat")
                self._places[name] = place
            except Exception as error:
                warnings.warn(f"{name!r} is unplaced: cannot measure it: {error}", stacklevel=4)

    def occupied(self) -> list[Any]:
        """What a resumed job must find again. It is rounded, as the last digits may move."""
        return [place.round(3).tolist() for place in self._places.values()]

    def fill(self, job: SuiteJob, taken: Suite, n_new: int, seed: int) -> dict[str, Problem]:
        """For each new problem, evolve a few away from all before it, and keep the farthest."""
        new: dict[str, Problem] = {}
        numbered = (f"{name_prefix(self._arguments)}-ela-{number}" for number in count(1))
        names = (name for name in numbered if name not in taken)
        for number, name in zip(range(n_new), names, strict=False):
            others = list(self._places.values()) or [np.zeros(len(ELA))]
            own = {**self._arguments, "targets": {Novelty(others, self._n_var): _FAR}}
            turns = range(number * _CANDIDATES, (number + 1) * _CANDIDATES)
            requests = [Request.seeded(f"{name} {turn}", own, seed, turn) for turn in turns]
            new[name] = job.evolve_best(name, requests, self._farthest)
            self._places[name] = position(new[name].features, self._n_var)
        return new

    def _farthest(self, results: list[Evolved]) -> Problem:
        best = max(results, key=lambda result: (result.sound, result.measured[Novelty.name]))
        best.problem.features |= _features(best.problem)
        return best.problem


def _features(problem: Problem) -> dict[str, float]:
    """As `measure` gives them, without the evaluations that the other measures would cost."""
    landscape = sample_designs(problem, DEFAULT_SAMPLES, seed=0)
    return {name: feature.of(landscape) for name, feature in ELA.items()}
