"""The spaces by name, and which one a problem has."""

from functools import singledispatch
from typing import Any

from pymoo.core.problem import Problem

from .._util import checks
from .base import Space, declared_name
from .bits import Bits
from .box import Box
from .integers import Integers
from .mixed import Mixed
from .permutations import Permutations

# A problem that declares no space has the first that recognises it.
_IN_ORDER: tuple[type[Space], ...] = (Mixed, Permutations, Bits, Integers, Box)
SPACES = {space.name: space for space in _IN_ORDER}


def space_named(name: Any) -> type[Space]:
    """The kind of space that a user names."""
    return SPACES[checks.choice("space", name, SPACES)]


@singledispatch
def space_of(problem: Problem) -> Space:
    """The space that a problem declares as `space`, or else that of its `vtype` or `vars`."""
    if (declared := declared_name(problem)) is not None:
        return SPACES[checks.choice(f"space of {problem.name()}:", declared, SPACES)].of(problem)
    return next(space for space in _IN_ORDER if space.recognises(problem)).of(problem)


def what_suits(problem: Problem) -> str:
    """The remedy for an algorithm that does not suit the problem."""
    space = space_of(problem)
    return f"use {space.optimiser if problem.n_obj == 1 else space.several_optimiser}"
