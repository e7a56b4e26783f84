"""Recipes: suites described in TOML."""

import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import islice, product
from typing import Any

from .._util import checks, toml
from .._util.files import PathLike
from .._workers.parallel import Workers
from ..generation.encodings.registry import encoding_for
from ..generation.evolve import Evolved
from ..landscape.ela.features import SHORT_NAMES
from ..landscape.registry import NAMED
from . import coverage, extend
from .catalogue import get_suites
from .job import Request, checked_arguments, content_hash, name_prefix, open_job
from .suite import Suite

_OPTIONS = [name for name in extend.OPTIONS if name != "shape"]  # TOML gives it by its keywords.
# For each kind of table: the keys it needs, and those it may have.
_TABLES = {
    "suite": (("name",), ("n_var", "instances", "n_obj")),
    "icop": (("n_var", "targets"), ("copies", "name", "polish", *_OPTIONS)),
    "extend": (("n_new",), ("n_var", "measures", *_OPTIONS)),
}
_LETTERS = {"n_seeds": "s", "power": "p", "condition": "c", "ruggedness": "r"}  # in names
# A list under these keys gives every combination.
_GRID = ("n_var", *_LETTERS, "rotated", "n_obj", "front", "connected", "targets")
_FLAGS = ("polish", "rotated", "weighted", "connected")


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
    are carried out in that order. Keys may be in any letter case, and 5, 5.0 and "5" mean the same.
    """
    recipe = toml.read(path, ["seed", *_TABLES])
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
        seed = checks.integer("seed", toml.scalar(recipe.get("seed", 0)), 0)
        steps = {kind: _steps(kind, recipe.get(kind, [])) for kind in _TABLES}
        if not any(steps.values()):
            raise ValueError("the recipe makes nothing; add [[icop]], [[extend]] or [[suite]]")
        suite = get_suites(steps["suite"])
        requests = _requests(steps["icop"], seed, set(suite))
        for step in steps["extend"]:
            _extension(suite, step)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{where}: {error}") from None
    header = {"request": content_hash(steps), "seed": seed, "recipe": steps}
    total = len(requests) + sum(step["n_new"] for step in steps["extend"])
    with open_job(workers, out, header, overwrite, total, progress) as job:
        job.include(suite)
        suite |= job.evolve(requests, _warn_if_missed)
        for step in steps["extend"]:
            n_new, arguments, measures = _extension(suite, step)
            gaps = extend.find_gaps(suite, arguments, measures, progress=False)
            suite |= gaps.fill(job, suite, n_new, seed)
        return job.finish(suite)


def _steps(kind: str, tables: Any) -> list[dict[str, Any]]:
    steps = list(islice(_expand(kind, tables), extend.MAX_NEW + 1))
    checks.integer(f"the number of [[{kind}]] combinations", len(steps), 0, extend.MAX_NEW)
    return steps


def _expand(kind: str, tables: Any) -> Iterator[dict[str, Any]]:
    needed, optional = _TABLES[kind]
    for typed in tables if isinstance(tables, list) else [tables]:
        table = toml.table(f"[[{kind}]]", typed, [*needed, *optional])
        if missing := [key for key in needed if key not in table]:
            raise ValueError(f"[[{kind}]] needs the key {missing[0]!r}")
        axes = {}
        for key, value in table.items():
            several = key in _GRID and isinstance(value, list)
            axes[key] = [_value(key, each) for each in (value if several else [value])]
            if not axes[key]:
                raise ValueError(f"{key} is an empty list; give it at least one value")
        for values in product(*axes.values()):
            yield dict(zip(axes, values, strict=True))


def _value(key: str, typed: Any) -> Any:
    if key == "targets":
        targets = toml.table("targets", _dotted(typed), NAMED)
        if any(isinstance(goal, list) for goal in targets.values()):
            raise ValueError("write several targets as a list of tables: [{fdc = 0}, {fdc = 0.5}]")
        goals = {name: toml.scalar(targets[name]) for name in NAMED if name in targets}
        return {k: goal.lower() if isinstance(goal, str) else goal for k, goal in goals.items()}
    if key == "space":
        return encoding_for(typed).space.name
    value = str(typed) if key == "name" else toml.scalar(typed)
    if key in ("measures", "shapes", "front") and isinstance(value, str):
        return value.strip().lower()
    return checks.flag(key, value) if key in _FLAGS else value


def _dotted(table: Any) -> Any:
    """TOML reads the bare key ela_distr.skewness as nested tables. This joins their keys again."""
    if not isinstance(table, dict):
        return table
    joined, pending = {}, list(table.items())
    for key, value in pending:
        if isinstance(value, dict) and value:
            pending += [(f"{key}.{inner}", each) for inner, each in value.items()]
        elif key in joined:
            raise ValueError(f"targets gives {key} twice; keep one")
        else:
            joined[key] = value
    return joined


def _requests(steps: list[dict[str, Any]], seed: int, taken: set[str]) -> list[Request]:
    requests: list[Request] = []
    for step in steps:
        arguments = dict(step)
        room = extend.MAX_NEW - len(requests)
        copies = checks.integer("copies", arguments.pop("copies", 1), 1, room)
        given = arguments.pop("name", None)
        arguments = checked_arguments(arguments)
        stem = _name(arguments) if given is None else given
        for copy in range(1, copies + 1):
            name = f"{stem}-{copy}" if copies > 1 else stem
            if name in taken:
                raise ValueError(
                    f"two problems would be named {name!r}; give each a table and a `name`"
                )
            taken.add(name)
            requests.append(Request.seeded(name, arguments, seed, turn=len(requests)))
    return requests


def _name(arguments: dict[str, Any]) -> str:
    parts = [f"{letter}{arguments[key]:g}" for key, letter in _LETTERS.items() if key in arguments]
    if arguments.get("rotated") is False:
        parts.append("aligned")
    if "front" in arguments:
        parts.append(arguments["front"])
    if arguments.get("connected") is False:
        parts.append("split")
    goals = [
        SHORT_NAMES.get(name, name) + (f"-{goal}" if isinstance(goal, str) else f"{goal:+g}")
        for name, goal in arguments["targets"].items()
    ]
    return "-".join([name_prefix(arguments), *parts, *goals])


def _warn_if_missed(name: str, result: Evolved) -> bool:
    if result.reached is False or not result.sound:
        warnings.warn(f"{name}: {result.message}", stacklevel=2)
    return True


def _extension(suite: Suite, step: dict[str, Any]) -> tuple[int, dict[str, Any], str]:
    options = {key: value for key, value in step.items() if key in extend.OPTIONS}
    n_new = checks.integer("n_new", step["n_new"], 0, extend.MAX_NEW)
    measures = step.get("measures", coverage.FDC_DM)
    return n_new, extend.search_arguments(suite, step.get("n_var"), measures, options), measures
