"""A problem with an algorithm, as a task receives them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem

from .._isolation import TURN
from .._pickling import Pickled
from ..studies.fingerprints.description import describe


class Pair(NamedTuple):
    """A problem and an algorithm, with the random generators that each keeps."""

    problem: Problem
    algorithm: Algorithm
    problem_generators: list[Any]
    algorithm_generators: list[Any]

    @property
    def generators(self) -> list[Any]:
        """Those that a run must seed."""
        return self.problem_generators + self.algorithm_generators

    @contextmanager
    def opened(self) -> Iterator["Pair"]:
        """These very objects, for one thread at a time."""
        with TURN:
            yield self


class Parcel(NamedTuple):
    """A pair on its way to a worker."""

    pickled: Pickled
    has_generators: bool

    @contextmanager
    def opened(self) -> Iterator[Pair]:
        """Fresh copies, for one thread at a time."""
        with self.pickled.opened() as copies:
            kept = [describe(each).generators if self.has_generators else [] for each in copies]
            yield Pair(*copies, *kept)
