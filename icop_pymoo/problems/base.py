"""What all our problems share: checked input, a safe optimum and a file."""

import math
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from pymoo.core.problem import Problem

from .._util import checks, files
from .._util.files import PathLike

LABELS = ("function", "instance", "group")
EVALUATION = ("evaluate", "do", "_evaluate")  # the methods through which a problem gives its values
PointFunction = Callable[[list[float]], float]


class BenchmarkProblem(Problem):
    """A pymoo problem that is wholly described by its `settings()`."""

    @cached_property
    def features(self) -> dict[str, float]:
        """The landscape measures, by name, that were taken when it was evolved. Otherwise empty."""
        return {}

    @cached_property
    def origin(self) -> dict[str, Any]:
        """The targets and settings with which it was evolved, as saved. Otherwise empty."""
        return {}

    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as plain data."""
        raise NotImplementedError

    def evaluate(self, X: Any, *args: Any, **kwargs: Any) -> Any:
        """pymoo's `evaluate`, which here also takes lists and checks their shape."""
        return super().evaluate(self._points(X), *args, **kwargs)

    def _point_function(self) -> PointFunction | None:
        """F at one point, with the same bits as `evaluate` gives but none of its overhead."""
        return None

    def _targets(self, optimum: float, precision: float) -> np.ndarray | None:
        """The values over which ECDFs are taken, hardest first. If None, the runs set them."""
        return None

    def _labels(self) -> dict[str, Any]:
        """Fields of its `ProblemRecord`, where it knows more than `study_labels` assumes."""
        return {}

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

    def definition(self) -> dict[str, Any]:
        """The type and settings from which it can be rebuilt. ValueError if there are none."""
        if not _is_as_shipped(self):
            raise defined_by_code(self)
        return {"type": type(self).__name__, "settings": self.settings()}

    def save(self, path: PathLike) -> None:
        """Write the problem to a JSON file, from which `load` restores it exactly."""
        files.write_json(path, "problem", {**self.definition(), **metadata(self)})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file that `save` wrote."""
        record, types = files.read_json(path, "problem"), cls.stored_types()
        with files.damaged(path):
            found = record["type"]
            for name, stored_type in types.items():
                if name.lower() == found.strip().lower():
                    return stored_type.from_record(record)
        raise ValueError(
            f"{path} holds a problem of type {checks.brief(found)}, not {cls.__name__}; open it "
            "with the `load` of its own class"
        )

    @classmethod
    def stored_types(cls) -> dict[str, type[Self]]:
        """This class and its subclasses, as far as a file may name them: none of a user's."""
        is_base = cls.settings is BenchmarkProblem.settings or cls.__name__.startswith("_")
        types = {cls.__name__: cls} if _is_our_class(cls) and not is_base else {}
        for subclass in cls.__subclasses__():
            types |= subclass.stored_types()
        return types

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """The problem of this very class that a file holds."""
        problem = cls(**record["settings"])
        restore(problem, problem.settings(), record)
        return problem


def _is_our_class(cls: type) -> bool:
    return cls.__module__.startswith(f"{__package__}.")


def defined_by_code(problem: Problem) -> ValueError:
    """The error for a problem that no file can hold."""
    name = type(problem).__name__
    return ValueError(f"this {name} is defined or altered by code, and files hold data only")


def inherits(thing: Any, cls: type, names: Iterable[str]) -> bool:
    """Whether it is of this class, and no subclass overrides any of these methods."""
    return isinstance(thing, cls) and all(getattr(type(thing), n) is getattr(cls, n) for n in names)


def is_unaltered(thing: Any, cls: type, names: Collection[str]) -> bool:
    """Whether it `inherits` these methods, and no attribute of the object replaces one either."""
    return inherits(thing, cls, names) and vars(thing).keys().isdisjoint(names)


def _is_as_shipped(problem: Problem) -> bool:
    """Whether it is of one of our own classes, not a user's subclass, and is unaltered."""
    return _is_our_class(type(problem)) and is_unaltered(problem, type(problem), EVALUATION)


def gives_only_f(problem: Problem) -> bool:
    """Whether `evaluate` has no constraints to return, and no callback to call."""
    return not problem.has_constraints() and problem.callback is None


def point_function(problem: Problem) -> PointFunction | None:
    """A quick stand-in for `evaluate` on one of our problems, if nothing changes or watches it."""
    if isinstance(problem, BenchmarkProblem) and _is_as_shipped(problem) and gives_only_f(problem):
        return problem._point_function()
    return None


def carried_labels(problem: Problem) -> dict[str, Any]:
    """The `function`, `instance` and `group` of any problem, where they are names or numbers."""
    labels: dict[str, Any] = {}
    for name in LABELS:
        value = getattr(problem, name, None)
        if isinstance(value, str | Integral) and not isinstance(value, bool):
            labels[name] = str(value) if isinstance(value, str) else int(value)
    return labels


def carried_features(problem: Problem) -> dict[str, float]:
    """The finite measures that any problem carries as `features`."""
    features = getattr(problem, "features", None)
    if not isinstance(features, dict):
        return {}
    return {k: v for k, v in features.items() if isinstance(v, float) and math.isfinite(v)}


def metadata(problem: Problem) -> dict[str, Any]:
    """The origin, the features and the labels that were given to a problem, as far as any were."""
    given = vars(problem).keys() & LABELS
    if given and isinstance(problem, BenchmarkProblem):
        given -= problem.settings().keys()
    parts = {
        "origin": getattr(problem, "origin", None),
        "features": carried_features(problem),
        "labels": {name: value for name, value in carried_labels(problem).items() if name in given},
    }
    return {key: value for key, value in parts.items() if value}


def restore(problem: Problem, settings: dict[str, Any], record: dict[str, Any]) -> None:
    """Give a rebuilt problem its record's metadata, if that record has all of its `settings`."""
    if missing := settings.keys() - record["settings"].keys():  # A default would hide the loss.
        raise KeyError(min(missing))
    if "origin" in record:
        problem.origin = dict(record["origin"])
    if "features" in record:
        problem.features = {k: checks.number(k, v) for k, v in record["features"].items()}
    for name, value in record.get("labels", {}).items():
        setattr(problem, checks.choice("label", name, set(LABELS) - settings.keys()), value)


def check_problem(problem: Any, who: str) -> None:
    """Refuse anything but a pymoo problem."""
    if not isinstance(problem, Problem):
        raise TypeError(f"{who} needs an instance of a pymoo Problem, not {checks.brief(problem)}")
    checks.integer(f"n_obj of {who}", problem.n_obj, 1, checks.MAX_OBJECTIVES)


def check_single_objective(problem: Any, who: str) -> None:
    """Refuse anything but a pymoo problem with one objective."""
    check_problem(problem, who)
    if problem.n_obj != 1:
        raise ValueError(
            f"{who} needs a single-objective problem, but {problem.name()} has "
            f"{problem.n_obj} objectives; combine them into one"
        )
