"""The suites that come by name."""

import math
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.problem import Problem

from .._util import checks, files
from ..problems.bits.unitation import Jump
from ..problems.external import pbo, pymoo_problem
from ..problems.external.ioh_problem import BBOB, ManyAffineBBOB
from ..problems.storage import from_record
from .suite import Suite

_MAX_INSTANCES = 10_000
_MAX_SIZES = 100  # in a list of n_var or of n_obj
_MAX_PROBLEMS = 250_000
Problems = dict[str, Problem]


def _bbob(n_var: int, instances: list[int]) -> Problems:
    pairs = [(f, i) for f in range(1, 25) for i in instances]
    return {f"bbob-f{f:02}-i{i}-d{n_var}": BBOB(f, i, n_var) for f, i in pairs}


def _ma_bbob(n_var: int, instances: list[int]) -> Problems:
    return {f"ma-bbob-i{i}-d{n_var}": ManyAffineBBOB(i, n_var) for i in instances}


def _pbo(n_var: int, instances: list[int]) -> Problems:
    n_var = checks.integer("n_var", n_var, pbo.MIN_BITS, pbo.MAX_BITS)
    functions = range(1, pbo.N_FUNCTIONS + 1)
    if missing := [f"f{f}" for f in functions if not pbo.exists(f, n_var)]:
        side = math.isqrt(n_var)
        warnings.warn(
            f"PBO's {' and '.join(missing)} are left out: they need a square n_var, such as "
            f"{side**2} or {(side + 1) ** 2}",
            stacklevel=5,
        )
    pairs = [(f, i) for f in functions if pbo.exists(f, n_var) for i in instances]
    return {f"pbo-f{f:02}-i{i}-n{n_var}": pbo.PBO(f, i, n_var) for f, i in pairs}


def _pymoo(n_var: int, instances: list[int]) -> Problems:
    n_var = checks.integer("n_var", n_var, 2)
    problems = {name: pymoo_problem.build(name, n_var=n_var) for name in pymoo_problem.SCALABLE}
    return problems | ({"himmelblau": pymoo_problem.build("himmelblau")} if n_var == 2 else {})


def _jump(n_var: int, instances: list[int]) -> Problems:
    return {f"jump-n{n_var}-k{k}": Jump(n_var, k) for k in instances}


def _zdt(n_var: int | None, n_obj: int | None) -> Problems:
    checks.integer("n_obj of the suite 'zdt'", n_obj or 2, 2, 2)
    size = {} if n_var is None else {"n_var": n_var}
    problems = {name: pymoo_problem.build(name, **size) for name in pymoo_problem.ZDT}
    return {f"{name}-d{problem.n_var}": problem for name, problem in problems.items()}


def _dtlz(n_var: int | None, n_obj: int | None) -> Problems:
    problems, n_obj = {}, n_obj or 3
    for name in pymoo_problem.DTLZ:
        size = n_var or n_obj - 1 + {"dtlz1": 5, "dtlz7": 20}.get(name, 10)  # as its authors advise
        problems[f"{name}-m{n_obj}-d{size}"] = pymoo_problem.build(name, n_var=size, n_obj=n_obj)
    return problems


def _mo_atlas(n_var: int | None, n_obj: int | None) -> Problems:
    records = files.read_json(Path(__file__).with_name("mo-atlas-1.json"), "suite")["problems"]
    sizes = [np.shape(record["settings"]["pieces"])[1:] for record in records]
    wanted = [(count, n_var or 5) for count in ([n_obj] if n_obj else [2, 3])]
    if not set(wanted) <= set(sizes):
        raise ValueError(
            "this atlas has 2 or 3 objectives, in 5 or 10 dimensions; make another with "
            f"extend_suite({{}}, 30, n_var={n_var or 5}, n_obj={n_obj or 2}, seed=1)"
        )
    chosen = [(size, record) for size, record in zip(sizes, records, strict=True) if size in wanted]
    chosen.sort(key=lambda each: (each[0], -each[1]["origin"]["targets"]["fdc"]))
    problems = {record["name"]: from_record(record) for _, record in chosen}
    for problem in problems.values():
        problem.group = problem.front
    return problems


def _atlas(edition: int, n_var: int, instances: list[int]) -> Problems:
    path = Path(__file__).with_name(f"atlas-{edition}.json")
    records = files.read_json(path, "suite")["problems"]
    dimensions = [len(record["settings"]["xl"]) for record in records]
    if n_var not in dimensions:
        raise ValueError(
            f"this atlas comes in {', '.join(map(str, sorted(set(dimensions))))} dimensions; make "
            f"one for {n_var} with `icop generate --n-var {n_var} --fill 80 --shapes varied`, or "
            f'with extend_suite({{}}, 80, n_var={n_var}, shapes="varied", seed=1)'
        )
    return {
        r["name"]: from_record(r) for r, d in zip(records, dimensions, strict=True) if d == n_var
    }


# How each suite is built, and its default number of instances (0 where it has none).
SUITES: dict[str, tuple[Callable[[int, list[int]], Problems], int]] = {
    "bbob": (_bbob, 5),
    "ma-bbob": (_ma_bbob, 50),
    "pbo": (_pbo, 5),
    "pymoo": (_pymoo, 0),
    "jump": (_jump, 6),
    "atlas": (partial(_atlas, 2), 0),
    "atlas-1": (partial(_atlas, 1), 0),
}
# Those of several objectives. They have no instances, and a usual n_var and n_obj.
MULTI_OBJECTIVE_SUITES: dict[str, Callable[[int | None, int | None], Problems]] = {
    "mo-atlas": _mo_atlas,
    "zdt": _zdt,
    "dtlz": _dtlz,
}
NAMES = (*SUITES, *MULTI_OBJECTIVE_SUITES)
# The problems for each size and instance, where a request can make them many or large.
_FUNCTIONS = {
    "bbob": 24,
    "pbo": pbo.N_FUNCTIONS,
    "pymoo": len(pymoo_problem.SCALABLE),
    "zdt": len(pymoo_problem.ZDT),
    "dtlz": len(pymoo_problem.DTLZ),
}
# What the sizes of one problem share, where its class does not say.
_FUNCTION_OF: dict[str, Callable[[str, Problem], str]] = {
    "ma-bbob": lambda key, problem: f"ma-bbob-i{problem.instance}",
    "pymoo": lambda key, problem: key,
    "jump": lambda key, problem: f"jump-k{problem.k}",
    "zdt": lambda key, problem: key.partition("-")[0],
    "dtlz": lambda key, problem: key.partition("-")[0],
}


def get_suite(
    name: str,
    *,
    n_var: int | Iterable[int] | None = None,
    instances: int | Iterable[int] | None = None,
    n_obj: int | Iterable[int] | None = None,
) -> Suite:
    """A ready-made suite.

    Args:
        name: "bbob" (24 functions, 5 instances by default), "ma-bbob" (50 instances) or "pbo" (25
            functions of bit strings, 5 instances), which need the `bbob` extra; "pymoo", its
            classic unconstrained functions with their optima corrected;
            "jump", whose instances are the gap sizes k (1 to 6 by default);
            "atlas", ICOPs of many shapes all over the FDC-DM plane, in 2, 5, 10, 20 or 40
            dimensions; "atlas-1", its first edition, of plain ICOPs in 2, 5 or 10.
            With several objectives: "mo-atlas", from easy to deceptive, in 5 or 10 dimensions;
            "zdt", without the binary ZDT5; and "dtlz".
        n_var: The dimension, or a list of them. With a list, the names of "pymoo" end in their
            dimension, as in "sphere-d5". Only "mo-atlas" (5), "zdt" and "dtlz" (their authors')
            have a default.
        instances: The instance numbers, or how many to take from 1 up.
        n_obj: The objectives of "dtlz" (3 by default) or "mo-atlas" (2 or 3; both by default), or
            a list of them.

    Examples:
        >>> list(get_suite("jump", n_var=30, instances=[2, 4]))
        ['jump-n30-k2', 'jump-n30-k4']
    """
    return get_suites([{"name": name, "n_var": n_var, "instances": instances, "n_obj": n_obj}])


class _Part(NamedTuple):
    """A checked request for a suite in one size. `listed` is whether n_var came in a list."""

    name: str
    n_var: Any
    n_obj: int | None
    instances: list[int]
    listed: bool

    @property
    def n_problems(self) -> int:
        return _FUNCTIONS.get(self.name, 1) * max(len(self.instances), 1)

    def problems(self) -> Problems:
        if self.name in MULTI_OBJECTIVE_SUITES:
            problems = MULTI_OBJECTIVE_SUITES[self.name](self.n_var, self.n_obj)
        else:
            problems = SUITES[self.name][0](self.n_var, self.instances)
        for key, problem in problems.items() if self.name in _FUNCTION_OF else ():
            problem.function = _FUNCTION_OF[self.name](key, problem)
        if self.name == "pymoo" and self.listed:
            return {f"{key}-d{self.n_var}": problem for key, problem in problems.items()}
        return problems


def get_suites(requests: Iterable[dict[str, Any]]) -> Suite:
    """The union of `get_suite` for each of these arguments, built once their size is checked."""
    checked, count, variables = [], 0, 0
    for request in requests:
        checked.append(parts := _parts(**request))
        count += sum(part.n_problems for part in parts)
        variables += sum(part.n_problems * (part.n_var or 0) for part in parts)
        if count > _MAX_PROBLEMS or variables > checks.MAX_VARIABLES:
            raise ValueError(
                f"that is {count:,} problems with {variables:,} variables in all, and the limits "
                f"are {_MAX_PROBLEMS:,} and {checks.MAX_VARIABLES:,}; ask for fewer instances or "
                "dimensions, and load the studies of several such suites as one"
            )
    suite = Suite()
    for parts in checked:
        problems: Problems = {}
        for part in parts:
            problems |= part.problems()
        suite |= Suite(problems)
    return suite


def _parts(name: Any, n_var: Any = None, instances: Any = None, n_obj: Any = None) -> list[_Part]:
    name = checks.choice("suite", name, NAMES)
    dimensions, counts = _sizes("n_var", n_var), _sizes("n_obj", n_obj)
    if instances is not None and not (name in SUITES and SUITES[name][1]):
        raise ValueError(f"the suite {name!r} has no instances; pick problems with Suite.filter")
    if name in MULTI_OBJECTIVE_SUITES:
        if 1 in counts:
            others = ", ".join(SUITES)
            raise ValueError(f"the suite {name!r} has several objectives; with one are: {others}")
        return [_Part(name, *size, [], False) for size in product(dimensions, counts)]
    if counts not in ([None], [1]):
        others = ", ".join(MULTI_OBJECTIVE_SUITES)
        raise ValueError(f"the suite {name!r} has one objective; those with several are: {others}")
    if n_var is None:
        raise ValueError(f"the suite {name!r} needs a dimension; give n_var (--n-var)")
    if isinstance(instances, Iterable):
        instances = list(islice(instances, _MAX_INSTANCES + 1))
    listed = isinstance(n_var, Iterable)
    return [_Part(name, d, 1, _instances(name, d, instances), listed) for d in dimensions]


def _sizes(name: str, given: Any) -> list[Any]:
    if given is None:
        return [None]
    sizes = checks.one_or_several(given, _MAX_SIZES)
    checks.integer(f"the number of values in {name}", len(sizes), 1, _MAX_SIZES)
    return list(dict.fromkeys(checks.integer(name, size) for size in sizes))


def _instances(name: str, n_var: int, instances: Any) -> list[int]:
    default = SUITES[name][1]
    if instances is None:
        instances = min(default, n_var) if name == "jump" else default
    if not isinstance(instances, list):
        count = checks.integer("instances", instances, min(default, 1), _MAX_INSTANCES)
        instances = range(1, count + 1)
    checks.integer("the number of instances", len(instances), 0, _MAX_INSTANCES)
    return [checks.integer("each of instances", each) for each in instances]
