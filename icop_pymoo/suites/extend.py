"""Filling the blind spots of a suite."""

import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

from pymoo.core.problem import Problem

from .. import _checks, _files
from .._files import PathLike
from .._parallel import Workers
from .._progress import progress_bar
from ..generation.seed_evolution import SeedEvolution
from ..problems.base import is_binary
from . import coverage
from .gaps import Gaps
from .job import Order, Workshop, derived_seed, signature, stored_job, workshop
from .suite import Suite

MAX_NEW = 10_000
OPTIONS = ("space", "n_seeds", "budget", "power", "xl", "xu", "gap", "n_samples")
# One attempt of exploring and polishing per try. The tolerances have the proportions of a cell,
# so the nearest landscape to a centre that is out of reach may still lie in its cell.
_SEARCH = {"budget": 1000, "explore_share": 0.3, "tolerance": {"fdc": 0.05, "dm": 0.0175}}


def extend_suite(
    suite: Mapping[str, Problem],
    n_new: int,
    *,
    seed: int | None = None,
    n_var: int | None = None,
    out: PathLike | None = None,
    n_jobs: int = -1,
    executor: Executor | None = None,
    progress: bool | None = None,
    overwrite: bool = False,
    only_new: bool = False,
    **options: Any,
) -> Suite:
    """The suite with exactly `n_new` more ICOPs, in the emptiest places that can be reached.

    Each new problem is evolved for the centre of an empty cell of the coverage grid, and kept if it
    lands there. A cell that fails twice counts as unreachable. Once no empty cell is left, the
    least crowded ones are filled. The result does not depend on the number of workers.

    Args:
        suite: Problems by name. It may be empty, binary, or hold problems of your own.
        n_new: How many to add.
        seed: The random seed.
        n_var: Their dimension, needed if the suite is empty or mixes dimensions. Only problems
            of this dimension count as covering a cell.
        out: A suite file that is rewritten as each problem finishes. The same call resumes it.
        n_jobs: As for `compare`.
        executor: As for `compare`.
        progress: As for `compare`.
        overwrite: Replace `out` if something else wrote it.
        only_new: Write only the new problems to `out`, for a suite that cannot be stored.
        **options: `evolve_icop`'s `space`, `n_seeds` (30), `budget` (1,000 for each try),
            `power`, `xl`, `xu`, `gap` and `n_samples`.

    Examples:
        >>> extend_suite({}, 2, n_var=3, seed=1, n_jobs=1).coverage()
        2
    """
    suite, n_new = Suite(suite), _checks.integer("n_new", n_new, 0, MAX_NEW)
    arguments = search_arguments(suite, n_var, options)
    earlier = {} if out is None else stored_job(out)
    seed = _checks.random_seed(earlier.get("seed") if seed is None else seed)
    if out is not None and earlier.get("finished") is False and "base" in earlier:
        # A suite that is extended in its own file comes back with some of the new problems.
        begun = {record["name"] for record in _files.read_json(out, "suite")["problems"]}
        suite = suite.filter(lambda name, _: name in earlier["base"] or name not in begun)
    stored = Suite() if only_new or out is None else suite
    try:
        records = stored.records()
    except ValueError as error:
        raise ValueError(f"{error}, or pass only_new=True to store just the new ones") from None
    with Workers(n_jobs, executor) as workers:
        gaps = survey(suite, arguments, progress)
        request = [list(suite), records, gaps.occupied(), n_new, arguments]
        job = {"request": signature(request), "seed": seed, "base": list(suite)}
        # Extending a suite in its own file loses nothing.
        overwrite = overwrite or (out is not None and _holds_only(out, records))
        with (
            progress_bar(n_new, "problem", progress) as bar,
            workshop(workers, bar, out, job, overwrite) as shop,
        ):
            shop.include(stored)
            return shop.finish(suite | fill_gaps(shop, gaps, suite, n_new, arguments, seed))


def search_arguments(suite: Suite, n_var: int | None, options: dict[str, Any]) -> dict[str, Any]:
    """The checked arguments of `evolve_icop` that all new problems share."""
    _checks.keywords("extend_suite", options, OPTIONS)
    if n_var is None:
        dimensions = sorted({problem.n_var for problem in suite.values()})
        if len(dimensions) != 1:
            found = f"mixes the dimensions {dimensions}" if dimensions else "is empty"
            raise ValueError(f"the suite {found}; give the new problems' dimension as n_var")
        n_var = dimensions[0]
    n_var = _checks.integer("n_var", n_var)
    spaces = {"binary" if is_binary(problem) else "real" for problem in suite.values()}
    if len(spaces) > 1 and "space" not in options:
        raise ValueError("the suite mixes real and binary problems; give space='real' or 'binary'")
    space = _checks.choice(
        "space", options.get("space", min(spaces, default="real")), ["real", "binary"]
    )
    n_seeds = 30 if space == "real" else min(30, max(2, 2 ** min(n_var, 8) // 4))
    shape = {"n_var": n_var, "n_seeds": n_seeds, **options, "space": space}
    budget = _checks.integer("budget", shape.pop("budget", _SEARCH["budget"]), 50)
    SeedEvolution(targets={"fdc": 0}, seed=0, **shape)  # Refuse bad ones before any work.
    return {**_SEARCH, **shape, "budget": budget}


def survey(suite: Suite, arguments: dict[str, Any], progress: bool | None) -> Gaps:
    """Measure the problems that share the new ones' space."""
    binary = arguments["space"] == "binary"
    alike = suite.filter(lambda _, p: p.n_var == arguments["n_var"] and is_binary(p) == binary)
    features = alike.features(progress=progress and None)
    if lost := coverage.unplaced(features):
        warnings.warn(
            f"unplaced, since they are flat, unmeasured or of unknown optimum: {', '.join(lost)}",
            stacklevel=3,
        )
    return Gaps(features, binary)


def fill_gaps(
    shop: Workshop, gaps: Gaps, suite: Suite, n_new: int, arguments: dict[str, Any], seed: int
) -> dict[str, Problem]:
    """Order problems in rounds. Each round depends only on the outcome of those before it."""
    new: dict[str, Problem] = {}
    while len(new) < n_new:
        orders = {}
        for cell in gaps.choose(n_new - len(new)):
            targets = gaps.targets(cell)
            size = f"{'n' if arguments['space'] == 'binary' else 'd'}{arguments['n_var']}"
            stem = "-".join(["icop", size, *(f"{k}{v:+g}" for k, v in targets.items())])
            # A try's number is in its name, unless it is the first.
            while (name := stem + f"-{gaps.tries[cell] + 1}" * bool(gaps.tries[cell])) in suite:
                gaps.tries[cell] += 1
            own = {"targets": targets, "seed": derived_seed(seed, name)}
            orders[cell] = Order(name, {**arguments, **own}, partial(gaps.lands_in, cell))
        made = shop.fill(list(orders.values()))
        for cell, order in orders.items():
            gaps.record(cell, made[order.name].features if order.name in made else None)
        new |= made
    return new


def _holds_only(out: PathLike, records: list[dict[str, Any]]) -> bool:
    try:
        held = _files.read_json(out, "suite")["problems"]
    except (OSError, ValueError, KeyError):
        return False
    return {signature(record) for record in held} <= {signature(record) for record in records}
