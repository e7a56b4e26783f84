"""Recipes: suites described in TOML."""

import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import islice, product
from typing import Any

from .. import _checks, _toml
from .._files import PathLike
from .._parallel import Workers
from .._progress import progress_bar
from ..generation.encodings.registry import encoding_for
from ..generation.evolve import Evolved
from ..generation.seed_evolution import SeedEvolution
from ..landscape.registry import BUILT_IN
from . import extend
from .catalogue import get_suite
from .job import Request, derived_seed, name_prefix, open_job, signature
from .suite import Suite

_SHAPE = ("space", "power", "xl", "xu", "gap", "n_samples")
# For each kind of table: the keys it needs, and those it may have.
_TABLES = {
    "suite": (("name", "n_var"), ("instances",)),
    "icop": (("n_var", "targets"), ("n_seeds", "copies", "name", "budget", "polish", *_SHAPE)),
    "extend": (("n_new",), ("n_var", *extend.OPTIONS)),
}
_GRID = ("n_var", "n_seeds", "power", "targets")  # A list under these gives every combination.


def run_recipe(
    path: PathLike,
    *,
    out: PathLike | None = None,
    n_jobs: int = -1,
    executor: Executor | None = None,
    progress: bool | None = None,
    overwrite: bool = False,
) -> Suite:
    """Make the suite that a TOML recipe describes. The options are those of `extend_suite`.

    A recipe has a `seed`, and any number of `[[suite]]`, `[[icop]]` and `[[extend]]` tables, which
    are carried out in that order.
    """
    recipe = _toml.read(path, ["seed", *_TABLES])
    with Workers(n_jobs, executor) as workers:
        return build_suite(recipe, str(path), workers, out, progress, overwrite)


def build_suite(
    recipe: dict[str, Any],
    where: str,
    workers: Workers,
    out: PathLike | None,
    progress: bool | None,
    overwrite: bool,
) -> Suite:
    """Check all of a recipe, and then carry it out."""
    try:
        seed = _checks.integer("seed", _toml.scalar(recipe.get("seed", 0)), 0)
        steps = {kind: _steps(kind, recipe.get(kind, [])) for kind in _TABLES}
        if not any(steps.values()):
            raise ValueError("it makes nothing; add an [[icop]], [[extend]] or [[suite]] table")
        suite = Suite()
        for step in steps["suite"]:
            suite |= get_suite(**step)
        requests = _requests(steps["icop"], seed, set(suite))
        for step in steps["extend"]:
            _extension(suite, step)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{where}: {error}") from None
    header = {"request": signature(steps), "seed": seed, "recipe": steps}
    total = len(requests) + sum(step["n_new"] for step in steps["extend"])
    with (
        progress_bar(total, "problem", progress) as bar,
        open_job(workers, bar, out, header, overwrite) as job,
    ):
        job.include(suite)
        suite |= job.evolve(requests)
        for step in steps["extend"]:
            n_new, arguments = _extension(suite, step)
            gaps = extend.find_gaps(suite, arguments, progress=False)
            suite |= extend.fill_gaps(job, gaps, suite, n_new, arguments, seed)
        return job.finish(suite)


def _steps(kind: str, tables: Any) -> list[dict[str, Any]]:
    steps = list(islice(_expand(kind, tables), extend.MAX_NEW + 1))
    _checks.integer(f"the number of [[{kind}]] combinations", len(steps), 0, extend.MAX_NEW)
    return steps


def _expand(kind: str, tables: Any) -> Iterator[dict[str, Any]]:
    needed, optional = _TABLES[kind]
    for typed in tables if isinstance(tables, list) else [tables]:
        table = _toml.table(f"[[{kind}]]", typed, [*needed, *optional])
        if missing := [key for key in needed if key not in table]:
            raise ValueError(f"[[{kind}]] needs the key {missing[0]!r}")
        axes = {}
        for key, value in table.items():
            several = key in _GRID and isinstance(value, list)
            axes[key] = [_value(key, each) for each in (value if several else [value])]
            if not axes[key]:
                raise ValueError(f"{key} is an empty list")
        for values in product(*axes.values()):
            yield dict(zip(axes, values, strict=True))


def _value(key: str, typed: Any) -> Any:
    if key == "targets":
        targets = _toml.table("targets", typed, BUILT_IN)
        if any(isinstance(goal, list) for goal in targets.values()):
            raise ValueError("write several targets as a list of tables: [{fdc = 0}, {fdc = 0.5}]")
        goals = {name: _toml.scalar(targets[name]) for name in BUILT_IN if name in targets}
        return {k: goal.lower() if isinstance(goal, str) else goal for k, goal in goals.items()}
    if key == "space":
        return encoding_for(typed).space.name
    value = str(typed) if key == "name" else _toml.scalar(typed)
    if key == "polish" and not isinstance(value, bool):
        raise ValueError(f"polish must be true or false, not {_checks.brief(typed)}")
    return value


def _requests(steps: list[dict[str, Any]], seed: int, taken: set[str]) -> list[Request]:
    requests: list[Request] = []
    for step in steps:
        arguments = {"n_seeds": encoding_for(step.get("space", "real")).default_seeds, **step}
        copies = _checks.integer(
            "copies", arguments.pop("copies", 1), 1, extend.MAX_NEW - len(requests)
        )
        given = arguments.pop("name", None)
        _checks.integer("budget", arguments.get("budget", 50), 50)
        SeedEvolution(**{k: v for k, v in arguments.items() if k not in ("budget", "polish")})
        stem = _name(arguments) if given is None else given
        for copy in range(1, copies + 1):
            name = f"{stem}-{copy}" if copies > 1 else stem
            if name in taken:
                raise ValueError(
                    f"two problems would be named {name!r}; give each a table and a `name`"
                )
            taken.add(name)
            own = {**arguments, "seed": derived_seed(seed, name)}
            requests.append(Request(name, own, partial(_warn_if_missed, name)))
    return requests


def _name(arguments: dict[str, Any]) -> str:
    power = [f"p{arguments['power']:g}"] if "power" in arguments else []
    goals = [
        f"{name}-{goal}" if isinstance(goal, str) else f"{name}{goal:+g}"
        for name, goal in arguments["targets"].items()
    ]
    return "-".join([name_prefix(arguments), f"s{arguments['n_seeds']}", *power, *goals])


def _warn_if_missed(name: str, result: Evolved) -> bool:
    if result.reached is False or not result.sound:
        warnings.warn(f"{name}: {result.message}", stacklevel=2)
    return True


def _extension(suite: Suite, step: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    options = {key: value for key, value in step.items() if key in extend.OPTIONS}
    n_new = _checks.integer("n_new", step["n_new"], 0, extend.MAX_NEW)
    return n_new, extend.search_arguments(suite, step.get("n_var"), options)
