"""Whether an algorithm searches a problem's space, found out without evaluating the problem."""

import copy
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.mixed import MixedVariableSampling
from pymoo.operators.sampling.rnd import BinaryRandomSampling, PermutationRandomSampling

from ..algorithms.base import BitAlgorithm
from ..spaces.bits import Bits
from ..spaces.mixed import Mixed
from ..spaces.permutations import Permutations
from ..spaces.registry import space_of
from .budget import run_on_budget
from .meter import Meter
from .pair import Pair

_DRY_STEPS = 4
_SPACE_OF_SAMPLING = {
    MixedVariableSampling: Mixed,
    BinaryRandomSampling: Bits,
    PermutationRandomSampling: Permutations,
}


def mismatch(pair: Pair) -> str | None:
    """Why the algorithm does not suit the problem, in words; None if it does."""
    dry, space = _DryRun(pair.problem, 0, None), space_of(pair.problem)
    if isinstance(pair.algorithm, BitAlgorithm):
        try:
            copy.deepcopy(pair.algorithm).setup(dry, termination=("n_eval", 1))
        except ValueError as error:
            return str(error)
        return None
    for sampling, sampled in _SPACE_OF_SAMPLING.items():
        if isinstance(_sampling(pair.algorithm), sampling) and not sampled.may_be(
            pair.problem, space
        ):
            return (
                f"the algorithm samples {sampled.noun} and the problem takes {space.noun}; use "
                f"{space.optimiser}, or else give the problem the attribute "
                f"space = {sampled.name!r}"
            )
    if space.discrete:
        steps = count(1)
        with suppress(Exception):
            run_on_budget(
                dry,
                pair.algorithm,
                budget=10**6,
                seed=1,
                after_step=lambda _: next(steps) == _DRY_STEPS,
                generators=pair.algorithm_generators,
            )
    return dry.fault


def _sampling(algorithm: Algorithm) -> Any:
    """The operator that draws its first points, if it has one."""
    holder = getattr(algorithm, "initialization", algorithm)
    return getattr(holder, "sampling", None)


class _DryRun(Meter):
    """Has the problem's shape but not its values, to see what an algorithm would send it."""

    fault: str | None = None

    def evaluate(self, X: Any, *args: Any, **kwargs: Any) -> dict[str, np.ndarray]:
        X = np.atleast_2d(X)
        self.fault = self._space.unsuitable(X)
        if self.fault is not None:
            raise ValueError(self.fault)
        return {
            "F": np.random.random((len(X), 1)),
            "G": np.zeros((len(X), self.n_ieq_constr)),
            "H": np.zeros((len(X), self.n_eq_constr)),
        }
