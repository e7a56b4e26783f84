"""Filling the blind spots of a suite."""

import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .._util import checks, files
from .._util.files import PathLike
from .._workers.parallel import Workers
from ..generation.encodings.registry import encoding_for
from ..generation.seed_evolution import PROBLEM_OPTIONS
from ..landscape.ela.designs import check_dimension
from ..landscape.ela.measures import check_space
from ..problems.icop.shape import Shape
from ..spaces.registry import space_of
from . import coverage
from .gaps import ELA_SEARCH, GRID_SEARCH, ElaGaps, GridGaps
from .job import checked_arguments, content_hash, open_job, stored_job
from .suite import Suite

MAX_NEW = 10_000
# The keywords that say how each problem of a suite is evolved, here and in recipes.
OPTIONS: tuple[str, ...] = ("n_seeds", "budget", *PROBLEM_OPTIONS, "n_samples", "shapes")


def extend_suite(
    suite: Mapping[str, Problem],
    n_new: int,
    *,
    seed: int | None = None,
    n_var: int | None = None,
    measures: str = coverage.FDC_DM,
    n_seeds: int | None = None,
    budget: int | None = None,
    space: str | None = None,
    power: float | None = None,
    xl: ArrayLike | None = None,
    xu: ArrayLike | None = None,
    gap: float | None = None,
    shape: Shape | None = None,
    condition: float | None = None,
    ruggedness: float | None = None,
    rotated: bool | None = None,
    fade: float | None = None,
    weighted: bool | None = None,
    n_obj: int | None = None,
    front: str | None = None,
    n_pieces: int | None = None,
    connected: bool | None = None,
    n_samples: int | None = None,
    shapes: str | None = None,
    out: PathLike | None = None,
    n_jobs: int = -1,
    executor: Executor | None = None,
    progress: bool | None = None,
    overwrite: bool = False,
    only_new: bool = False,
) -> Suite:
    """The suite with exactly `n_new` more ICOPs, whose features fill gaps in the suite's coverage.

    Each new problem is evolved for the centre of an empty cell of the coverage grid, and kept if it
    lands there. A cell that fails twice (five times with varied shapes) counts as unreachable. Once
    no empty cell is left, the least crowded cells are filled. With `measures="ela"`, four
    candidates are evolved away from all earlier problems, and the farthest is kept. The result does
    not depend on the number of workers.

    Args:
        suite: Problems by name. It may be empty, or hold problems of your own.
        n_new: How many to add.
        seed: The random seed.
        n_var: The dimension, needed if the suite is empty or mixes dimensions. Only problems
            of this dimension count as covering a cell.
        measures: "fdc-dm" for the grid, or "ela" for the space of the eight ELA features, which
            need real vectors but no known optima.
        n_seeds: None means 30, or 10 for permutations; and fewer in a space with very few points.
        budget: The evaluations of each try. None means 1,000, or 400 with "ela".
        space: See `evolve_icop`, also for the keywords from `power` to `n_samples`. None means the
            default there, except that `space` and `n_obj` are taken from the suite.
        shapes: "varied" draws each problem's `n_seeds`, `power` and shape, except what a keyword
            sets, and names the shape in `group`. "given" draws nothing. None means "varied" with
            "ela" and no `shape`, and otherwise "given".
        out: A suite file that is rewritten as each problem finishes. The same call resumes it.
        n_jobs: See `compare`, also for `executor` and `progress`.
        overwrite: Replace `out` if something else wrote it.
        only_new: Write only the new problems to `out`, for a suite that cannot be stored.

    Examples:
        >>> extend_suite({}, 2, n_var=3, seed=1, n_jobs=1).coverage()
        2
    """
    options = {k: value for k, value in locals().items() if k in OPTIONS and value is not None}
    suite, n_new = Suite(suite), checks.integer("n_new", n_new, 0, MAX_NEW)
    arguments = search_arguments(suite, n_var, measures, options)
    earlier = {} if out is None else stored_job(out)
    seed = checks.random_seed(earlier.get("seed") if seed is None else seed)
    if out is not None and earlier.get("finished") is False and "base" in earlier:
        # A suite that is extended in its own file comes back with some of the new problems.
        begun = {record["name"] for record in files.read_json(out, "suite")["problems"]}
        suite = suite.filter(lambda name, _: name in earlier["base"] or name not in begun)
    stored = Suite() if only_new or out is None else suite
    try:
        labelled = stored.records()
    except ValueError as error:
        raise ValueError(f"{error}, or pass only_new=True to store just the new ones") from None
    # Labels change nothing that is evolved, so they are no part of the request.
    records = [{k: v for k, v in record.items() if k != "labels"} for record in labelled]
    with Workers(n_jobs, executor) as workers:
        places = find_gaps(suite, arguments, measures, progress)
        request = [list(suite), records, places.occupied(), n_new, arguments]
        header = {"request": content_hash(request), "seed": seed, "base": list(suite)}
        # Extending a suite in its own file loses nothing.
        overwrite = overwrite or (out is not None and _holds_only(out, records + labelled))
        with open_job(workers, out, header, overwrite, n_new, progress) as job:
            job.include(stored)
            return job.finish(suite | places.fill(job, suite, n_new, seed))


def search_arguments(
    suite: Suite, n_var: int | None, measures: str, options: dict[str, Any]
) -> dict[str, Any]:
    """The checked arguments that all new problems share: `evolve_icop`'s, and `shapes`."""
    options, problems, in_ela = dict(options), suite.values(), coverage.is_ela(measures)
    if n_var is None:
        n_var = _the_suites("n_var", {problem.n_var for problem in problems})
    n_var = checks.integer("n_var", n_var)
    if "n_obj" not in options and (counts := {problem.n_obj for problem in problems}) - {1}:
        options["n_obj"] = _the_suites("n_obj", counts)
    if "space" not in options:
        options["space"] = _the_suites("space", {space_of(p).family for p in problems} or {"real"})
    encoding = encoding_for(options["space"])
    if in_ela:
        check_space(encoding.space)
        check_dimension(n_var)
        options.setdefault("shapes", "given" if "shape" in options else "varied")
    given = {"n_var": n_var, **options, "space": encoding.space.name}
    if encoding.seeds_for(n_var) != encoding.default_seeds:
        given.setdefault("n_seeds", encoding.seeds_for(n_var))
    arguments = checked_arguments({**given, "targets": {"fdc": 0}})
    del arguments["targets"]
    arguments = {**(ELA_SEARCH if in_ela else GRID_SEARCH), **arguments}
    return {**arguments, "budget": int(arguments["budget"])}


def _the_suites(option: str, values: set[Any]) -> Any:
    """The value that all of a suite's problems have for an option, which the new ones then get."""
    if len(values) != 1:
        listed, flag = " and ".join(map(str, sorted(values))), option.replace("_", "-")
        found = f"mixes {option} = {listed}" if values else "is empty"
        raise ValueError(f"the suite {found}; give {option} (--{flag}) for the new problems")
    return values.pop()


def find_gaps(
    suite: Suite, arguments: dict[str, Any], measures: str, progress: bool | None
) -> GridGaps | ElaGaps:
    """Measure the problems that share the new ones' space and size."""
    kind = arguments["space"], arguments["n_var"], arguments.get("n_obj", 1)
    alike = suite.filter(lambda _, p: (space_of(p).family, p.n_var, p.n_obj) == kind)
    if coverage.is_ela(measures):
        return ElaGaps(alike, arguments)
    features = alike.features(progress=False if progress is False else None)
    if lost := coverage.unplaced(features):
        warnings.warn(
            f"these problems are unplaced and fill no cell: {', '.join(lost)}. Each is flat or "
            'unmeasurable, or has no known optimum; with one objective, measures="ela" needs none',
            stacklevel=3,
        )
    return GridGaps(features, arguments)


def _holds_only(out: PathLike, records: list[dict[str, Any]]) -> bool:
    try:
        held = files.read_json(out, "suite")["problems"]
    except (OSError, ValueError, KeyError):
        return False
    return {content_hash(record) for record in held} <= {content_hash(record) for record in records}
