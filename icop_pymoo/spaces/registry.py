"""The spaces by name, and which one a problem has."""

from functools import singledispatch
from typing import Any

from pymoo.core.problem import Problem

from .. import _checks
from .base import Space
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
    return SPACES[_checks.choice("space", name, SPACES)]


@singledispatch
def space_of(problem: Problem) -> Space:
    """The space that a problem declares as `space`, or else that of its `vtype` or `vars`."""
    keywords = getattr(problem, "data", None)  # where pymoo keeps those that it does not know
    as_keyword = keywords.get("space") if isinstance(keywords, dict) else None
    for declared in (getattr(problem, "space", None), as_keyword):
        if isinstance(declared, str):
            name = _checks.choice(f"space of {problem.name()}:", declared, SPACES)
            return SPACES[name].of(problem)
    return next(space for space in _IN_ORDER if space.recognises(problem)).of(problem)
