"""Problems that the real ioh evaluates: what they share, and BBOB and MA-BBOB."""

from typing import Any

import numpy as np

from ..._util import checks
from ..._util.optional import require
from ..base import BenchmarkProblem, PointFunction
from ..targets import geometric
from . import bbob_f19

DIMENSIONS = range(2, 1001)  # ioh builds dense rotation matrices.
_MAX_INSTANCE = 2**15 - 1  # BBOB's random seed, 10,000 times the instance, then fits in 32 bits.
_EASIEST_GAP = 100.0  # above the optimum: the easiest of COCO's targets
_LEAST_AT_MANY_POINTS = {5, 7, 16, 23}  # BBOB's functions, beyond their box too

# The groups of Hansen, Finck, Ros and Auger (2009), and their functions under ioh's names.
_BBOB_GROUPS = {
    "separable": "Sphere Ellipsoid Rastrigin BuecheRastrigin LinearSlope",
    "moderate": "AttractiveSector StepEllipsoid Rosenbrock RosenbrockRotated",
    "ill-conditioned": "EllipsoidRotated Discus BentCigar SharpRidge DifferentPowers",
    "multimodal": "RastriginRotated Weierstrass Schaffers10 Schaffers1000 GriewankRosenbrock",
    "weakly structured": "Schwefel Gallagher101 Gallagher21 Katsuura LunacekBiRastrigin",
}
_BBOB = [(name, group) for group, names in _BBOB_GROUPS.items() for name in names.split()]
BBOB_NAMES = {function: name for function, (name, _) in enumerate(_BBOB, 1)}
BBOB_GROUPS = {function: group for function, (_, group) in enumerate(_BBOB, 1)}


class IOHProblem(BenchmarkProblem):
    """ioh's objects cannot be pickled, so each process builds its own from the settings."""

    _suite = "BBOB"
    _bounds: tuple[float, float] = (-5.0, 5.0)
    _vtype: type = float

    def __init__(self, instance: int, n_var: int) -> None:
        xl, xu = self._bounds
        super().__init__(n_var=n_var, n_obj=1, xl=xl, xu=xu, vtype=self._vtype)
        self.instance = checks.integer("instance", instance, 1, _MAX_INSTANCE)
        self._built: Any = None
        require("ioh", "bbob", self._suite)

    @classmethod
    def block(cls, function: int) -> str:
        """What all instances and sizes of a function share: they are not independent problems."""
        return f"{cls._suite} f{function}"

    def definition(self) -> dict[str, Any]:
        xl, xu = self._bounds
        if np.any(self.xl != xl) or np.any(self.xu != xu):
            raise ValueError(f"this {self.name()} has altered bounds, which a file cannot hold")
        return super().definition()

    def _build(self, ioh: Any) -> Any:
        raise NotImplementedError

    @property
    def _inner(self) -> Any:
        if self._built is None:
            self._built = self._build(require("ioh", "bbob", self._suite))
        return self._built

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_built": None}


class RealIOHProblem(IOHProblem):
    """A problem on [-5, 5] in each variable, with ioh's optimum where that is right."""

    def __init__(self, instance: int, n_var: int) -> None:
        super().__init__(instance, checks.integer("n_var", n_var, DIMENSIONS[0], DIMENSIONS[-1]))

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = np.array(self._inner(X.astype(float).tolist()) if len(X) else [])

    def _point_function(self) -> PointFunction:
        return self._inner

    def _targets(self, optimum: float, precision: float) -> np.ndarray:
        return geometric(optimum, precision, _EASIEST_GAP)

    def _optimum(self) -> tuple[np.ndarray, float] | tuple[None, None]:
        return np.array(self._inner.optimum.x), self._inner.optimum.y

    def _calc_pareto_front(self) -> float | None:
        return self._optimum()[1]

    def _calc_pareto_set(self) -> np.ndarray | None:
        return self._optimum()[0]


class BBOB(RealIOHProblem):
    """One of the 24 noiseless BBOB functions."""

    def __init__(self, function: int, instance: int, n_var: int) -> None:
        super().__init__(instance, n_var)
        self.function = checks.integer("function", function, 1, len(BBOB_NAMES))

    @property
    def group(self) -> str:
        """Which of BBOB's five groups the function is in, unless it was given another."""
        return vars(self).get("group", BBOB_GROUPS[self.function])

    @group.setter
    def group(self, name: str) -> None:
        self.__dict__["group"] = name

    def settings(self) -> dict[str, Any]:
        return {"function": self.function, "instance": self.instance, "n_var": self.n_var}

    def _labels(self) -> dict[str, Any]:
        try:
            self.definition()
        except ValueError:  # It is a subclass, or altered.
            return {"block": self.block(self.function)}
        return {"block": self.block(self.function), "bbob": True}

    def _build(self, ioh: Any) -> Any:
        return ioh.get_problem(self.function, self.instance, self.n_var, ioh.ProblemClass.BBOB)

    def _optimum(self) -> tuple[np.ndarray, float] | tuple[None, None]:
        if self.function != 19 or self.n_var <= bbob_f19.UNSCALED_UP_TO:
            return super()._optimum()
        return np.array(bbob_f19.optimal_point(self.instance, self.n_var)), self._inner.optimum.y


class ManyAffineBBOB(RealIOHProblem):
    """An MA-BBOB function: an affine combination of BBOB functions."""

    def _build(self, ioh: Any) -> Any:
        return ioh.problem.ManyAffine(self.instance, self.n_var)

    def _optimum(self) -> tuple[np.ndarray, float] | tuple[None, None]:
        """ioh moves the stated optima of all parts to one point, so a wrong one lands elsewhere.

        The parts' logarithms are summed. So f is least either where f19 is or where the others
        are, and if the others are least at many points, there is no telling at which.
        """
        inner = self._inner
        parts = {function for function, weight in enumerate(inner.weights, 1) if weight > 0}
        if 19 not in parts or self.n_var <= bbob_f19.UNSCALED_UP_TO:
            return super()._optimum()
        if parts - {19} <= _LEAST_AT_MANY_POINTS:
            return None, None
        stated_f19 = np.array(inner.sub_problems[18].optimum.x)
        x = inner.optimum.x + (bbob_f19.optimal_point(self.instance, self.n_var) - stated_f19)
        if (value := inner(x.tolist())) >= inner.optimum.y:
            return super()._optimum()
        return (x, value) if np.abs(x).max() <= self._bounds[1] else (None, None)

    def settings(self) -> dict[str, Any]:
        return {"instance": self.instance, "n_var": self.n_var}
