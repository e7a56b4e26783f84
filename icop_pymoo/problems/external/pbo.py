"""IOHprofiler's 25 pseudo-Boolean (PBO) functions, evaluated by the real ioh.

ioh maximises them, so F is minus its value. ioh 0.4.2 states a wrong point for f7, f14, f22 and
f23, and a wrong value for some sizes or instances of f22, f23 and f24. So the optima are found
here: by trying all strings of up to 16 bits, and beyond from each function's structure.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ..._util import checks
from ..._util.optional import require
from ..bits.base import check_bits
from ..optimum.known import Optimum
from .ioh_problem import IOHProblem

FUNCTIONS = range(1, 26)
DIMENSIONS = range(4, 2501)  # `_transformation` evaluates n + 1 strings of n bits.
_ENUMERATED_BITS = 16
_TIE = 1e-9  # Values this close differ only by the rounding of an instance's scaling.

_LINEAR, _LABS, _INDEPENDENT_SET, _QUEENS, _TRAP, _NK = 3, 18, 22, 23, 24, 25
_EPISTATIC = (7, 14)
_ISING = _ISING_RING, _ISING_TORUS, _ISING_TRIANGULAR = 19, 20, 21
_ONE_OPTIMUM = (1, 2, 3, 7, 8, 9, 10, 14, 15, 16, 17)


class PBO(IOHProblem):
    """One of the PBO functions, to be minimised."""

    _suite = "PBO"
    _bounds, _vtype = (0, 1), bool

    def __init__(self, function: int, instance: int, n_var: int) -> None:
        super().__init__(instance, checks.integer("n_var", n_var, DIMENSIONS[0], DIMENSIONS[-1]))
        self.function = checks.integer("function", function, 1, len(FUNCTIONS))
        if not exists(self.function, self.n_var):
            raise ValueError(f"PBO f{self.function} needs a square n_var, not {self.n_var}")

    def settings(self) -> dict[str, Any]:
        return {"function": self.function, "instance": self.instance, "n_var": self.n_var}

    def _labels(self) -> dict[str, Any]:
        return {"block": self.block(self.function), "poolable": False}  # Instances scale values.

    def _build(self, ioh: Any) -> Any:
        return _from_ioh(self.function, self.instance, self.n_var)

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        check_bits(self, X)
        out["F"] = _minimised(self._inner, X)

    def _calc_pareto_front(self) -> float | None:
        return _optimum(self.function, self.instance, self.n_var).value

    def _calc_pareto_set(self) -> np.ndarray | None:
        return _optimum(self.function, self.instance, self.n_var).points


def exists(function: int, n_var: int) -> bool:
    """The triangular Ising model and N-Queens need a square board."""
    return function not in (_ISING_TRIANGULAR, _QUEENS) or _is_square(n_var)


def _is_square(n: int) -> bool:
    return math.isqrt(n) ** 2 == n


def _from_ioh(function: int, instance: int, n_var: int) -> Any:
    ioh = require("ioh", "bbob", "PBO")
    return ioh.get_problem(function, instance, n_var, ioh.ProblemClass.PBO)


def _minimised(inner: Any, X: np.ndarray) -> np.ndarray:
    return 0.0 - np.array(inner(X.astype(int).tolist()) if len(X) else [], dtype=float)


def _all_strings(n_var: int) -> np.ndarray:
    return (np.arange(2**n_var)[:, None] >> np.arange(n_var) & 1).astype(bool)


@lru_cache(maxsize=512)
def _optimum(function: int, instance: int, n_var: int) -> Optimum:
    if n_var > _ENUMERATED_BITS:
        return optimum_by_structure(function, instance, n_var)
    X = _all_strings(n_var)
    F = _minimised(_from_ioh(function, instance, n_var), X)
    return Optimum(float(F.min()), X[F.min() + _TIE >= F])


def optimum_by_structure(function: int, instance: int, n_var: int) -> Optimum:
    """The optimum of a function of any size. Its points are given only if these are all of them."""
    if function in (_LABS, _NK):
        return Optimum(None, None)
    inner = _from_ioh(function, instance, n_var)
    if function == _QUEENS:  # From a side of 4 on, all queens can be placed, as ioh assumes.
        return Optimum(0.0 - inner.optimum.y, None)
    positions, flipped = _transformation(instance, n_var)
    X = _candidates(function, n_var)[:, positions] ^ flipped
    F = _minimised(inner, X)
    complete = (
        function in (*_ONE_OPTIMUM, _ISING_RING)
        or (function in _ISING and _is_square(n_var))
        or (function == _TRAP and n_var % 5 == 0)
    )
    return Optimum(float(F.min()), X[F.min() == F] if complete else None)


def _candidates(function: int, n: int) -> np.ndarray:
    """Strings of instance 1, among which is an optimum."""
    string = np.ones(n, dtype=bool)
    if function in _ISING:
        return np.array([string, ~string])
    open_bits = np.arange(0)  # where all values are tried
    if function in _EPISTATIC:  # Each block 1000 is mapped to 1111. A shorter one is left over.
        string, open_bits = np.arange(n) % 4 == 0, np.arange(n - n % 4, n)
    elif function == _INDEPENDENT_SET:  # every second vertex of both halves
        place_in_half = np.arange(n) % (n // 2)
        string = place_in_half % 2 == 0
    elif function == _TRAP and n % 5:
        # ioh reads the last, short block from bit 4 * (n // 5) on. In the whole blocks that this
        # covers, ones cost more than they gain.
        first = 4 * (n // 5) // 5 * 5
        string = np.arange(n) < first
        open_bits = np.r_[first : min(first + 5, n), n - n % 5 : n]
    candidates = np.tile(string, (2 ** len(open_bits), 1))
    candidates[:, open_bits] = _all_strings(len(open_bits))
    return candidates


@lru_cache(maxsize=128)
def _transformation(instance: int, n_var: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each bit of an instance stands in instance 1, and whether it is flipped.

    All functions share this, and the slopes of the linear one show it: bit i has the weight i + 1.
    """
    X = np.eye(n_var + 1, n_var, dtype=bool)  # each unit vector, and then all zeros
    F = _minimised(_from_ioh(_LINEAR, instance, n_var), X)
    slopes = F[:-1] - F[-1]
    return abs(slopes).argsort().argsort(), slopes > 0
