"""A problem with an algorithm, and the random generators that they keep."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem

from .._workers.isolation import GLOBAL_STATE_LOCK


class Pair(NamedTuple):
    problem: Problem
    algorithm: Algorithm
    problem_generators: list[Any]
    algorithm_generators: list[Any]

    @property
    def generators(self) -> list[Any]:
        """The generators that a run must seed."""
        return self.problem_generators + self.algorithm_generators

    @contextmanager
    def opened(self) -> Iterator["Pair"]:
        """These very objects, for one thread at a time."""
        with GLOBAL_STATE_LOCK:
            yield self
