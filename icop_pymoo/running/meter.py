"""A stand-in for a problem that counts its evaluations and cuts them off at a budget."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple, Self

import numpy as np
from pymoo.core.problem import Problem

from .. import _clock
from ..problems import optimum
from ..problems.bits import BitProblem
from ..problems.evaluation import VALUES, violation
from ..spaces.base import Space
from ..spaces.registry import space_of

_FIRST_KEPT = 3  # evaluations
_WATCHED_BATCHES, _WATCHED_EVALUATIONS = 3, 20  # A watch lasts until both are reached.


class BudgetSpent(BaseException):
    """Ends a run. It is no `Exception`, so that an algorithm's own handlers let it through."""


class Evaluation(NamedTuple):
    """A point, with its F, G and H in one row."""

    x: Any
    values: np.ndarray


class Batch(NamedTuple):
    """The points of one call of `evaluate`, and what it gave."""

    X: np.ndarray
    out: dict[str, np.ndarray]


def values_of(out: dict[str, np.ndarray], row: int) -> np.ndarray:
    """One point's F, G and H in one row."""
    return np.concatenate([np.ravel(out[name][row]) for name in VALUES if name in out])


def copied(X: np.ndarray) -> np.ndarray:
    """Points that a problem may change without harm."""
    return copy.deepcopy(X) if X.dtype == object else X.copy(order="K")


def behind_meters(problem: Problem) -> Problem:
    """The problem that a meter stands in for; any other is returned as it is."""
    return problem.original if isinstance(problem, Meter) else problem


@contextmanager
def _replaced(problem: Problem, methods: dict[str, Any]) -> Iterator[None]:
    """Set attributes of the instance for a while. None stands for the class's own."""

    def put(new: dict[str, Any]) -> None:
        for name, method in new.items():
            if method is None:
                vars(problem).pop(name, None)
            else:
                vars(problem)[name] = method

    before = {name: vars(problem).get(name) for name in methods}
    try:
        put(methods)
        yield
    finally:
        put(before)


class Meter(Problem):
    """Looks like `problem` to an algorithm, and logs each improvement at its exact evaluation.

    Attributes:
        original: The problem, behind any other meters.
        spent: The evaluations so far.
        improvements: Each one's evaluation, from 1, and F. Only feasible points count.
        best_f: The last one's F, or infinity.
        best_evaluation: The last one's point and values.
        first_evaluations: The first few, feasible or not.
        first_batches: The first few, if `random_state` was given.
        drew_random: Whether `random_state()` changed while one of them was evaluated.
    """

    def __init__(
        self,
        problem: Problem,
        budget: int,
        target: float | None,
        random_state: Callable[[], bytes] | None = None,
    ) -> None:
        # Problem.__init__ is left out: its attributes come from the real problem.
        self._problem, self._budget, self._target = problem, budget, target
        self._space, self._random_state = space_of(problem), random_state
        self.best_f = math.inf
        self.spent = 0
        self.improvements: list[tuple[int, float]] = []
        self.best_evaluation: Evaluation | None = None
        self.first_evaluations: list[Evaluation] = []
        self.first_batches: list[Batch] = []
        self.drew_random = False
        self.original = behind_meters(problem)
        self._own: dict[str, Any] = {}  # its attributes that `intercepting` has replaced

    def __getattr__(self, name: str) -> Any:
        if name == "_problem":
            raise AttributeError(name)
        if name == "fitness" and isinstance(self.original, BitProblem):
            return self._fitness
        return getattr(self._problem, name)

    def _fitness(self, X: Any) -> Any:
        return 0.0 - self.evaluate(X, return_values_of=["F"]).T[0]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # A copy would come with a budget of its own.

    def pareto_front(self, *args: Any, **kwargs: Any) -> Any:
        with self.uncharged():
            return self._problem.pareto_front(*args, **kwargs)

    def pareto_set(self, *args: Any, **kwargs: Any) -> Any:
        with self.uncharged():
            return self._problem.pareto_set(*args, **kwargs)

    def name(self) -> str:
        return self._problem.name()

    @contextmanager
    def intercepting(self) -> Iterator[None]:
        """Also take the calls made on the problem itself, which an operator may hold."""
        names = ["evaluate", "do", "pareto_front", "pareto_set"]
        names += ["fitness"] if isinstance(self.original, BitProblem) else []
        self._own = {name: vars(self.original).get(name) for name in names}
        try:
            with _replaced(self.original, {name: getattr(self, name) for name in names}):
                yield
        finally:
            self._own = {}

    def uncharged(self) -> AbstractContextManager[None]:
        """Give the problem its own methods back for a while."""
        return _replaced(self.original, self._own)

    def finished(self) -> bool:
        """Whether the budget is spent or the target reached."""
        reached = self._target is not None and self.best_f <= self._target
        return reached or self.spent >= self._budget

    def do(self, X: Any, return_values_of: list[str], *args: Any, **kwargs: Any) -> Any:
        return self.evaluate(
            X, *args, return_values_of=return_values_of, return_as_dictionary=True, **kwargs
        )

    def evaluate(
        self,
        X: Any,
        *args: Any,
        return_values_of: list[str] | None = None,
        return_as_dictionary: bool = False,
        **kwargs: Any,
    ) -> Any:
        if self.finished():
            raise BudgetSpent
        X = np.asarray(X)
        single = X.ndim == 0 or (X.ndim == 1 and X.dtype != object)
        points = X[None] if single else X
        affordable = self._space.snapped(points[: self._budget - self.spent])
        counts = {"F": 1, "G": self.n_ieq_constr, "H": self.n_eq_constr}
        wanted = return_values_of or [name for name, count in counts.items() if count]
        if len(self.first_batches) >= _WATCHED_BATCHES and self.spent >= _WATCHED_EVALUATIONS:
            self._random_state = None
        before = None if self._random_state is None else self._random_state()
        with self.uncharged():
            out = self._problem.evaluate(
                copied(affordable),
                *args,
                return_values_of=list(dict.fromkeys([*wanted, *VALUES])),
                return_as_dictionary=True,
                **kwargs,
            )
        if self._random_state is not None:
            self.drew_random |= before != self._random_state()
            self.first_batches.append(Batch(copied(affordable), copy.deepcopy(out)))
        self._log(affordable, out)
        _clock.check(evaluated=True)
        if len(affordable) < len(points):
            raise BudgetSpent
        if single:
            out = {name: values[0] for name, values in out.items()}
        if return_as_dictionary:
            return out
        return out[wanted[0]] if len(wanted) == 1 else tuple(out[name] for name in wanted)

    def _log(self, X: np.ndarray, out: dict[str, np.ndarray]) -> None:
        def kept(row: int) -> Evaluation:
            return Evaluation(copied(X[row : row + 1])[0], values_of(out, row))

        self.first_evaluations += map(kept, range(min(len(X), _FIRST_KEPT - self.spent)))
        f, best_row = out["F"][:, 0], None
        for row in np.flatnonzero(f < self.best_f).tolist():
            if f[row] < self.best_f and self._feasible(X[row], out, row):
                self.best_f, best_row = float(f[row]), row
                self.improvements.append((self.spent + row + 1, self.best_f))
        if best_row is not None:
            self.best_evaluation = kept(best_row)
        self.spent += len(X)

    def _feasible(self, x: Any, out: dict[str, np.ndarray], row: int) -> bool:
        if self._problem.has_constraints() and not violation(out, row) <= 0:
            return False
        return self._space.contains(x)


@space_of.register(Meter)
def _space_of(meter: Meter) -> Space:
    return meter._space


# An algorithm that asks for the optimum must not have it evaluated as a part of its run.
@optimum.hit_threshold.register(Meter)
def _hit_threshold(meter: Meter) -> float | None:
    return meter._target


@optimum.checked_value.register(Meter)
def _checked_value(meter: Meter, precision: float = optimum.DEFAULT_PRECISION) -> optimum.Checked:
    with meter.uncharged():
        return optimum.checked_value(meter._problem, precision)
