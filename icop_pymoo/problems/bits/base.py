"""The base of our problems over bit strings."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from ..._util import checks
from ...spaces._hamming import pack
from ...spaces.bits import is_bits
from ..base import EVALUATION, BenchmarkProblem, gives_only_f, inherits, is_unaltered
from ..targets import easiest_target, evenly_by_rank
from . import _bits

_EVALUATION = (*EVALUATION, "_evaluate_vectorized", "_format_dict", "fitness")


class BitProblem(BenchmarkProblem):
    """A problem over bit strings that compiled algorithms can evaluate without Python."""

    _objective: _bits.Objective

    def __init__(self, n_var: int) -> None:
        super().__init__(n_var=length(n_var), n_obj=1, xl=0, xu=1, vtype=bool)

    def objective(self) -> _bits.Objective:
        """The problem as a kernel takes it: a fresh copy, so that threads share no scratch."""
        kind, table, strings, order, power, scratch = self._objective
        return _bits.Objective(
            kind, table.copy(), strings.copy(), order.copy(), power, scratch.copy()
        )

    def fitness(self, X: ArrayLike) -> Any:
        """The fitness that the theory maximises, which is minus F, of one string or of each row."""
        points = self._points(X)
        check_bits(self, points)
        F = _bits.evaluate(self.objective(), pack(np.atleast_2d(points).astype(bool)))
        return 0.0 - (F if points.ndim == 2 else F[0])

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = 0.0 - self.fitness(X)

    def _targets(self, optimum: float, precision: float) -> np.ndarray | None:
        """The values that define the problem, as far as random strings seldom reach them."""
        if not inherits(self, BitProblem, ["_evaluate"]):
            return None
        levels = np.unique(self.objective().table)
        levels = levels[(levels < easiest_target(self)) | (levels == levels[0])]
        return evenly_by_rank(levels) + precision


def has_kernel(problem: Problem) -> bool:
    """Whether the kernel may stand in for `problem.evaluate`: nothing changes or watches it."""
    return is_unaltered(problem, BitProblem, _EVALUATION) and gives_only_f(problem)


def check_bits(problem: Problem, X: np.ndarray) -> None:
    """Refuse points that are not bit strings."""
    if not is_bits(X):
        raise ValueError(
            f"{problem.name()} takes only bits (0 or 1), but was given other numbers, as pymoo's "
            "GA, DE and PSO send; use BGA (pymoo.algorithms.soo.nonconvex.ga) or CompactGA"
        )


def length(n_var: Any) -> int:
    """A checked number of bits."""
    return checks.integer("n_var", n_var, 1, checks.MAX_BITS)


def _mask_and_permutation(
    n_var: int, mask: ArrayLike | None, permutation: ArrayLike | None, seed: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """A checked XOR mask and permutation: as given, drawn from `seed`, or the identity."""
    if seed is not None:
        if mask is not None or permutation is not None:
            raise ValueError("seed draws the mask and the permutation; give it or them, not both")
        rng = checks.problem_generator(seed)
        return rng.random(n_var) < 0.5, rng.permutation(n_var)
    bits = np.zeros(n_var) if mask is None else np.asarray(mask)
    if bits.shape != (n_var,) or not is_bits(bits):
        raise ValueError(
            f"mask must be a list of length n_var = {n_var} that holds only bits (it has shape "
            f"{bits.shape}); for a random mask, give seed="
        )
    order = np.arange(n_var) if permutation is None else np.asarray(permutation)
    if order.shape != (n_var,) or not np.array_equal(np.sort(order), np.arange(n_var)):
        raise ValueError(f"permutation must hold each of 0 to {n_var - 1} once")
    return bits.astype(bool), order.astype(np.int64)


class MaskedProblem(BitProblem):
    """A classic function g of a transformed string: f(x) = g((x XOR mask)[permutation])."""

    def __init__(
        self, n_var: int, mask: ArrayLike | None, permutation: ArrayLike | None, seed: int | None
    ) -> None:
        super().__init__(n_var)
        self._mask, self._permutation = _mask_and_permutation(self.n_var, mask, permutation, seed)

    @property
    def mask(self) -> np.ndarray:
        """The bits that are flipped before a string is evaluated."""
        return checks.read_only(self._mask)

    @property
    def permutation(self) -> np.ndarray:
        """The order in which the bits are read."""
        return checks.read_only(self._permutation)

    def _transformation(self) -> dict[str, Any]:
        settings = {}
        if self._mask.any():
            settings["mask"] = self._mask.astype(int).tolist()
        if (np.diff(self._permutation) != 1).any():
            settings["permutation"] = self._permutation.tolist()
        return settings
