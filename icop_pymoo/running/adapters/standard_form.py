"""A problem as the baselines see it: the same, whatever its units."""

import numpy as np

from ...problems.evaluation import EQUALITY_TOLERANCE
from ..metering.function import MeteredFunction

BOUND = 5.0  # The libraries' defaults suit BBOB's box, from -5 to 5.
WORST = 1e100  # stands for infinity, with which the libraries raise or stop adapting
NO_GAIN = 1e-14  # a change in f, as a share of it, at which a search has converged

# An infeasible point's fitness is this factor times its violation, which is clipped to this range.
# The fitness then lies above WORST, and its square is finite.
_INFEASIBLE, _VIOLATIONS = 1e125, (1e-24, 1e24)


class StandardForm:
    """Each variable runs from -5 to 5, and one with equal bounds is left out.

    Every constraint is an inequality, g <= 0. An equality becomes two, which allow it pymoo's
    tolerance.
    """

    def __init__(self, f: MeteredFunction, xl: np.ndarray, xu: np.ndarray) -> None:
        self._f, self._xl, self._xu = f, xl, xu
        self._free = xl < xu
        self._centre, self._unit = xl / 2 + xu / 2, (xu - xl)[self._free] / (2 * BOUND)
        self.n_var = len(self._unit)  # of the variables that can vary
        self.bounds = [(-BOUND, BOUND)] * self.n_var
        self.n_constraints = f.n_ieq_constr + 2 * f.n_eq_constr
        largest = np.maximum(abs(xl), abs(xu))[self._free]
        # For each variable, the least step that rounding does not swallow.
        self.resolution = np.finfo(float).eps * largest / self._unit
        self._typical_excess = np.zeros(self.n_constraints)

    def uniform(self, rng: np.random.Generator) -> np.ndarray:
        return rng.uniform(-BOUND, BOUND, self.n_var)

    def values(self, U: np.ndarray) -> np.ndarray:
        """A row for each point, with f and then the constraints."""
        X = self._original(U)
        if not self.n_constraints:  # A single point takes f's quick route.
            return np.array([[self._f(X[0])]]) if len(X) == 1 else self._f(X)[:, None]
        F, G, H = self._f.evaluate(X)
        return np.hstack([F, G, H - EQUALITY_TOLERANCE, -H - EQUALITY_TOLERANCE])

    def fitness(self, U: np.ndarray) -> np.ndarray:
        """One finite number for each point: f if it is feasible, and else far more.

        This orders points by the feasibility rules of Deb (2000). Each constraint's share of the
        violation is in units of the first excess that was seen in it.
        """
        return self.fitness_of(self.values(U))

    def fitness_of(self, values: np.ndarray) -> np.ndarray:
        """`fitness`, from rows of `values`."""
        if not self.n_constraints:
            return np.minimum(values[:, 0], WORST)
        excess = values[:, 1:].clip(min=0)
        for column in np.flatnonzero(self._typical_excess == 0):
            seen = excess[(excess[:, column] > 0) & (excess[:, column] < WORST), column]
            self._typical_excess[column] = seen.mean() if len(seen) else 0.0
        units = np.where(self._typical_excess > 0, self._typical_excess, 1.0)
        violation = (np.minimum(excess, WORST) / units).sum(axis=1)
        penalised = _INFEASIBLE * violation.clip(*_VIOLATIONS)
        return np.where(violation > 0, penalised, np.minimum(values[:, 0], WORST))

    def _original(self, U: np.ndarray) -> np.ndarray:
        if self.n_var == len(self._centre):
            X = self._centre + U * self._unit
        else:
            X = np.tile(self._centre, (len(U), 1))
            X[:, self._free] += U * self._unit
        return np.minimum(np.maximum(X, self._xl), self._xu)
