"""Finding the suites of `named/`, and checking a request for one."""

import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import product
from typing import Any

from .._util import checks
from . import named
from .named_suite import USUAL, NamedSuite, Problems, Size
from .suite import Suite

# Limits far above any study, which stop a mistyped request before it fills the memory.
_MAX_INSTANCES = 10_000
_MAX_SIZES = 100  # in a list of n_var or of n_obj
_MAX_PROBLEMS = 250_000


def named_suites() -> dict[str, NamedSuite]:
    """Every suite that `get_suite` knows, by name."""
    modules = pkgutil.iter_modules(named.__path__, f"{named.__name__}.")
    members = [each for module in modules for each in vars(import_module(module.name)).values()]
    found = {each.name: each for each in members if isinstance(each, NamedSuite)}
    return dict(sorted(found.items()))


def get_suite(
    name: str,
    *,
    n_var: int | Iterable[int] | None = None,
    instances: int | Iterable[int] | None = None,
    n_obj: int | Iterable[int] | None = None,
) -> Suite:
    """A ready-made suite.

    Args:
        name: Such as "atlas", "bbob" or "dtlz". The command `icop list` describes them all.
        n_var: The dimension, or a list of them. Single-objective suites have no default.
        instances: The instance numbers, or how many to take from 1 up, if the suite has instances.
        n_obj: The number of objectives, or a list of such numbers, if the suite has a choice.

    Examples:
        >>> list(get_suite("jump", n_var=30, instances=[2, 4]))
        ['jump-n30-k2', 'jump-n30-k4']
    """
    return get_suites([{"name": name, "n_var": n_var, "instances": instances, "n_obj": n_obj}])


def get_suites(requests: Iterable[dict[str, Any]]) -> Suite:
    """The union of `get_suite` for each of these arguments, built once their size is checked."""
    known, checked, count, variables = named_suites(), [], 0, 0
    for request in requests:
        suite = known[checks.choice("suite", request["name"], known)]
        sizes = list(_sizes(suite, *map(request.get, ("n_var", "n_obj", "instances"))))
        checked.append((suite, sizes))
        for size in sizes:
            n_problems = suite.n_functions * max(len(size.instances), 1)
            count += n_problems
            variables += n_problems * size.n_var
        if count > _MAX_PROBLEMS or variables > checks.MAX_VARIABLES:
            raise ValueError(
                f"the request is for {count:,} problems with {variables:,} variables in all, and "
                f"the limits are {_MAX_PROBLEMS:,} and {checks.MAX_VARIABLES:,}; ask for fewer "
                "instances or dimensions, and load the studies of several such suites as one"
            )
    union = Suite()
    for suite, sizes in checked:
        problems: Problems = {}
        for size in sizes:
            problems |= suite.build(size)
        union |= problems
    return union


def _sizes(suite: NamedSuite, n_var: Any, n_obj: Any, instances: Any) -> Iterator[Size]:
    """The checked sizes that these arguments ask for."""
    who = f"the suite {suite.name!r}"
    n_obj = suite.default_n_obj if n_obj is None else n_obj
    objectives = suite.objectives if n_obj is None else _numbers("n_obj", n_obj)
    if any((count > 1) != (suite.objectives[-1] > 1) for count in objectives):
        kind = "several objectives" if suite.objectives[-1] > 1 else "one objective"
        raise ValueError(f"{who} has {kind}; leave out n_obj, or pick another from `icop list`")
    if instances is not None and not suite.n_instances:
        raise ValueError(f"{who} has no instances; pick problems with Suite.filter")
    if n_var is None and suite.default_n_var is None:
        raise ValueError(f"{who} needs a dimension; give n_var (--n-var)")
    dimensions: Any = [suite.default_n_var] if n_var is None else _numbers("n_var", n_var)
    chosen = None if instances is None else _instance_numbers(instances)
    for dimension, count in product(dimensions, objectives):
        _check_size(suite, dimension, count)
        default = suite.n_instances(dimension) if callable(suite.n_instances) else suite.n_instances
        numbers = list(range(1, default + 1)) if chosen is None else chosen
        yield Size(dimension, count, numbers, listed=isinstance(n_var, Iterable))


def _check_size(suite: NamedSuite, n_var: int, n_obj: int) -> None:
    for option, value, allowed, unit in (
        ("n_var", n_var, suite.dimensions, "dimensions"),
        ("n_obj", n_obj, suite.objectives, "objectives"),
    ):
        if value == USUAL or value in allowed:
            continue
        if isinstance(allowed, range):
            checks.integer(f"{option} of the suite {suite.name!r}", value, allowed[0], allowed[-1])
        choices = " or ".join(", ".join(map(str, allowed)).rsplit(", ", 1))
        remedy = suite.other_sizes.format(n_var=n_var, n_obj=n_obj)
        raise ValueError(f"the suite {suite.name!r} has {choices} {unit}, not {value}; {remedy}")


def _numbers(option: str, given: Any) -> list[int]:
    sizes = checks.one_or_several(given, _MAX_SIZES)
    checks.integer(f"the number of values in {option}", len(sizes), 1, _MAX_SIZES)
    return list(dict.fromkeys(checks.integer(option, size) for size in sizes))


def _instance_numbers(given: Any) -> list[int]:
    if not isinstance(given, Iterable):
        return list(range(1, checks.integer("instances", given, 1, _MAX_INSTANCES) + 1))
    numbers = checks.one_or_several(given, _MAX_INSTANCES)
    checks.integer("the number of instances", len(numbers), 0, _MAX_INSTANCES)
    return [checks.integer("each instance", each) for each in numbers]
