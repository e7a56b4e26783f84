"""The instances of one function in one dimension, whose runs a paper reports together."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .records import ProblemRecord
from .words import listing


class Pool(NamedTuple):
    """One problem, or several instances.

    `name` is the function's. Where that would not tell it from another pool of its dimension, it
    names the problems.
    """

    name: str
    problems: list[str]


def pools(records: Mapping[str, ProblemRecord], names: Iterable[str]) -> list[Pool]:
    """Distinct instances are pooled if they share their function, noise, size and budget."""
    found: dict[Any, list[str]] = {}
    for name in names:
        each = records[name]
        numbered = each.family is not None and each.instance is not None and each.poolable
        sizes = each.n_var, each.n_obj, each.budget, each.precision
        alike = each.family, sizes, each.bbob, each.optimum is None
        found.setdefault(alike if numbered else name, []).append(name)
    result = []
    for key, members in found.items():
        distinct = len({records[name].instance for name in members}) == len(members)
        if isinstance(key, tuple) and distinct:
            result.append(Pool(key[0], members))
        else:
            result += [Pool(name, [name]) for name in members]
    times = Counter((pool.name, records[pool.problems[0]].n_var) for pool in result)
    return [
        pool._replace(name=listing(pool.problems, most=2))
        if times[pool.name, records[pool.problems[0]].n_var] > 1
        else pool
        for pool in result
    ]
