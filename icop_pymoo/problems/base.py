"""What all our problems share: checked input, a safe optimum and a file."""

from typing import Any, Self

import numpy as np
from pymoo.core.problem import Problem

from .. import _files
from .._files import PathLike


class BenchmarkProblem(Problem):
    """A single-objective pymoo problem that is wholly described by its `settings()`."""

    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as plain data."""
        raise NotImplementedError

    def evaluate(self, X: Any, *args: Any, **kwargs: Any) -> Any:
        """pymoo's `evaluate`, which here also takes lists and checks their shape."""
        return super().evaluate(self._points(X), *args, **kwargs)

    def _points(self, X: Any) -> np.ndarray:
        X = np.asarray(X)
        if X.dtype.kind not in "biuf":
            X = X.astype(float)
        if X.ndim not in (1, 2) or X.shape[-1] != self.n_var:
            raise ValueError(
                f"{self.name()} takes a point of {self.n_var} variables, or a table with one "
                f"such point per row, not an array of shape {X.shape}"
            )
        return X

    # pymoo would cache one array and hand it to every caller, who could then change the optimum.
    def pareto_front(self, *args: Any, **kwargs: Any) -> np.ndarray | None:
        """The least value of F, in an array of shape (1, 1)."""
        value = self._calc_pareto_front()
        return None if value is None else np.array(value, dtype=float, ndmin=2)

    def pareto_set(self, *args: Any, **kwargs: Any) -> np.ndarray | None:
        """The global optima, one per row."""
        points = self._calc_pareto_set()
        return None if points is None else np.array(points, ndmin=2)

    def save(self, path: PathLike) -> None:
        """Write the problem to a JSON file, from which `load` restores the same bits."""
        from .records import to_record

        _files.write_json(path, "problem", to_record(self))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file that `save` wrote."""
        from .records import from_record

        document = _files.read_json(path, "problem")
        with _files.damaged(path):
            problem = from_record(document)
        if not isinstance(problem, cls):
            found = type(problem).__name__
            raise ValueError(f"{path} holds a {found}, not {cls.__name__}; use {found}.load")
        return problem


def is_binary(problem: Problem) -> bool:
    """Whether the problem is over bit strings: `vtype=bool`, or integers from 0 to 1."""
    if _kind(problem) == "b":
        return True
    return is_integer(problem) and bool(np.all(problem.xl == 0) and np.all(problem.xu == 1))


def is_integer(problem: Problem) -> bool:
    """Whether the problem declares whole-numbered variables."""
    return _kind(problem) in "biu"


def _kind(problem: Problem) -> str:
    """numpy's letter for the `vtype`, which may be a class, a dtype or a name."""
    try:
        return np.dtype(problem.vtype).kind
    except (TypeError, ValueError):
        return "O"


def check_single_objective(problem: Any, who: str) -> None:
    """Refuse anything but a pymoo problem with one objective."""
    if not isinstance(problem, Problem):
        raise TypeError(f"{who} needs an instance of a pymoo Problem, not {problem!r}")
    if problem.n_obj != 1:
        raise ValueError(
            f"{who} needs a single-objective problem, but {problem.name()} has "
            f"{problem.n_obj} objectives; combine them into one"
        )
