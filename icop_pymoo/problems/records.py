"""Any storable problem as plain data. A record names a class of ours, so reading runs no code."""

from typing import Any

from pymoo.core.problem import Problem

from .. import _checks
from . import (  # noqa: F401 (a class can be stored once its module is imported)
    binary_icop,
    fitted_icop,
    icop,
    ioh_problem,
    leading_ones,
    multi_objective_icop,
    pbo,
    permutation_icop,
    pymoo_problem,
    unitation,
)
from .base import BenchmarkProblem, metadata, restore
from .noisy import Noisy

_TYPES = BenchmarkProblem.stored_types()


def to_record(problem: Problem) -> dict[str, Any]:
    """The problem's type, settings, origin and features. ValueError if it cannot be stored."""
    if type(problem) is Noisy:
        settings = {"problem": to_record(problem.problem), "sd": problem.sd, "seed": problem.seed}
        return {"type": "Noisy", "settings": settings, **metadata(problem)}
    if isinstance(problem, BenchmarkProblem):
        return {**problem.definition(), **metadata(problem)}
    return {"type": "pymoo", "settings": pymoo_problem.settings_of(problem), **metadata(problem)}


def from_record(record: dict[str, Any]) -> Problem:
    """The inverse of `to_record`."""
    name = _checks.choice("type of problem", record["type"], [*_TYPES, "Noisy", "pymoo"])
    if name in _TYPES:
        return _TYPES[name].from_record(record)
    settings = record["settings"]
    if name == "Noisy":
        _checks.choice("type inside Noisy", settings["problem"]["type"], [*_TYPES, "pymoo"])
        problem = Noisy(**{**settings, "problem": from_record(settings["problem"])})
    else:
        problem = pymoo_problem.build(**settings)
        settings = pymoo_problem.settings_of(problem)
    restore(problem, settings, record)
    return problem
