"""pymoo's MOEA/D and NSGA-III, made independent of the objectives' units."""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.nsga3 import NSGA3, HyperplaneNormalization
from pymoo.core.individual import Individual
from pymoo.core.problem import Problem

from ..problems.evaluation import FAILED_OBJECTIVE

# In each generation MOEA/D's utopian offset shrinks by this factor, and its units by no more.
# Tuned on ZDT and DTLZ, to do as well as pymoo's MOEA/D does where the units suit that.
_DECAY = 0.9


def _extents(F: np.ndarray, ideal: np.ndarray, before: Any) -> np.ndarray:
    """How far the points that have values reach above the ideal. Where they do not, `before`."""
    extents = np.max(F - ideal, axis=0, where=F < FAILED_OBJECTIVE, initial=0.0)
    return np.where(extents > 0, extents, before)


class NormalisedMOEAD(MOEAD):
    """MOEA/D, with each objective scaled from the ideal to the population's worst value.

    pymoo's scales nothing, and so sees only the objective with the largest numbers. A population
    that is scaled by itself tends to shrink to one end of the front. So the units shrink only
    slowly, and at first the subproblems aim at a point well below the ideal.
    """

    _units = np.zeros(1)

    def _next(self) -> Any:
        extents = _extents(self.pop.get("F"), self.ideal, 0.0)
        self._units = np.maximum(extents, _DECAY * self._units)
        yield from super()._next()

    def _replace(self, k: int, off: Individual) -> None:
        neighbours, units = self.neighbors[k], np.where(self._units > 0, self._units, 1.0)

        def scalarised(F: np.ndarray) -> np.ndarray:
            scaled = (F - self.ideal) / units + _DECAY**self.n_gen
            return self.decomposition.do(scaled, weights=self.ref_dirs[neighbours])

        improved = scalarised(off.F[None]) < scalarised(self.pop[neighbours].get("F"))
        self.pop[neighbours[improved]] = off


class NormalisedNSGA3(NSGA3):
    """NSGA-III. pymoo's normalises too, but takes any objective within 1e-3 of the ideal for 0."""

    def _setup(self, problem: Problem, **options: Any) -> None:
        super()._setup(problem, **options)
        self.survival.norm = _RelativeNormalisation(problem.n_obj)


class _RelativeNormalisation(HyperplaneNormalization):
    """pymoo's normalisation, applied in units of the non-dominated points' extent."""

    def __init__(self, n_obj: int) -> None:
        super().__init__(n_obj)
        self._units = np.ones(n_obj)

    def update(self, F: np.ndarray, nds: np.ndarray | None = None) -> None:
        ideal = np.minimum(self.ideal_point, F.min(axis=0))
        front = F if nds is None else F[nds]
        self._units = _extents(front, ideal, _extents(F, ideal, self._units))
        self._multiply(1 / self._units)
        super().update(F / self._units, nds)
        self._multiply(self._units)

    def _multiply(self, factors: np.ndarray) -> None:
        for name in ("ideal_point", "worst_point", "nadir_point", "extreme_points"):
            if (points := getattr(self, name)) is not None:
                setattr(self, name, points * factors)
