"""What a file in `named/` says about its suite."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pymoo.core.problem import Problem

from .._util import checks
from ..spaces.base import Space
from ..spaces.box import Box

Problems = dict[str, Problem]
USUAL = 0  # as n_var: each problem takes the dimension that its authors advise


class Size(NamedTuple):
    """One dimension and one number of objectives of a suite, with the instances asked for."""

    n_var: int
    n_obj: int
    instances: list[int]
    listed: bool  # whether n_var came in a list


class NamedSuite(NamedTuple):
    """All that `get_suite` and the command know of a suite."""

    name: str
    summary: str  # for `icop list`
    build: Callable[[Size], Problems]  # It is given only sizes that the suite has.
    n_functions: int = 1  # the problems for each size and instance, which count towards the limits
    space: type[Space] = Box
    dimensions: Sequence[int] = range(1, checks.MAX_REAL_VARIABLES + 1)
    objectives: Sequence[int] = (1,)
    default_n_var: int | None = None  # If None, the user must give n_var.
    default_n_obj: int | None = None  # If None, all of `objectives` are built.
    n_instances: int | Callable[[int], int] = 0  # by default, or by n_var; 0 if it has none
    other_sizes: str = "ask for one of these"  # the remedy, which may name {n_var} and {n_obj}
