"""Filling the blind spots of a suite."""

import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

from pymoo.core.problem import Problem

from .._util import checks, files
from .._util.files import PathLike
from .._util.progress import progress_bar
from .._workers.parallel import Workers
from ..generation.encodings.registry import encoding_for
from ..landscape.ela.designs import check_dimension
from ..landscape.ela.measures import check_space
from ..problems.icop.shape import FRONT_OPTIONS, SHAPE_OPTIONS
from ..spaces.registry import space_named, space_of
from . import coverage, ela_gaps, gaps
from .ela_gaps import ElaGaps
from .gaps import Gaps
from .job import checked_arguments, open_job, signature, stored_job
from .suite import Suite

MAX_NEW = 10_000
PROBLEM_OPTIONS: tuple[str, ...] = (
    "space",
    "power",
    "xl",
    "xu",
    "gap",
    "n_samples",
    *SHAPE_OPTIONS,
    *FRONT_OPTIONS,
    "shapes",
)
OPTIONS: tuple[str, ...] = ("measures", "n_seeds", "budget", *PROBLEM_OPTIONS)


def extend_suite(
    suite: Mapping[str, Problem],
    n_new: int,
    *,
    seed: int | None = None,
    n_var: int | None = None,
    measures: str = coverage.FDC_DM,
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
    least crowded ones are filled. With `measures="ela"`, each is the farthest of four that were
    evolved away from all before it. The result does not depend on the number of workers.

    Args:
        suite: Problems by name. It may be empty, or hold problems of your own.
        n_new: How many to add.
        seed: The random seed.
        n_var: Their dimension, needed if the suite is empty or mixes dimensions. Only problems
            of this dimension count as covering a cell.
        measures: "fdc-dm" for the grid, or "ela" for the space of the eight ELA features. That
            needs no optima, and real vectors.
        out: A suite file that is rewritten as each problem finishes. The same call resumes it.
        n_jobs: As for `compare`.
        executor: As for `compare`.
        progress: As for `compare`.
        overwrite: Replace `out` if something else wrote it.
        only_new: Write only the new problems to `out`, for a suite that cannot be stored.
        **options: `evolve_icop`'s `space`, `n_seeds` (30, or 10 for permutations), `budget` (1,000
            for each try, or 400 with "ela"), `power`, `xl`, `xu`, `gap`, `n_samples`, and its
            shape. `shapes="varied"` draws a shape and a number of seeds for each problem, as far as
            they are not given, and names it in `group`. That is the default with "ela", where
            `shapes="given"` turns it off. `n_obj` is by default the suite's.

    Examples:
        >>> extend_suite({}, 2, n_var=3, seed=1, n_jobs=1).coverage()
        2
    """
    suite, n_new = Suite(suite), checks.integer("n_new", n_new, 0, MAX_NEW)
    arguments = search_arguments(suite, n_var, {**options, "measures": measures})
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
        header = {"request": signature(request), "seed": seed, "base": list(suite)}
        # Extending a suite in its own file loses nothing.
        overwrite = overwrite or (out is not None and _holds_only(out, records + labelled))
        with (
            progress_bar(n_new, "problem", progress) as bar,
            open_job(workers, bar, out, header, overwrite) as job,
        ):
            job.include(stored)
            return job.finish(suite | places.fill(job, suite, n_new, arguments, seed))


def search_arguments(suite: Suite, n_var: int | None, options: dict[str, Any]) -> dict[str, Any]:
    """The checked arguments that all new problems share: `evolve_icop`'s, and `shapes`."""
    checks.keywords("extend_suite", options, OPTIONS)
    options = dict(options)
    in_ela = coverage.is_ela(options.pop("measures", coverage.FDC_DM))
    if n_var is None:
        dimensions = sorted({problem.n_var for problem in suite.values()})
        if len(dimensions) != 1:
            found = f"mixes the dimensions {dimensions}" if dimensions else "is empty"
            raise ValueError(f"the suite {found}; give the new ones' dimension as n_var (--n-var)")
        n_var = dimensions[0]
    n_var = checks.integer("n_var", n_var)
    counts = sorted({problem.n_obj for problem in suite.values()} or {1})
    if len(counts) > 1 and "n_obj" not in options:
        raise ValueError(
            f"the suite mixes {counts} objectives; give the new ones' as n_obj (--n-obj)"
        )
    if counts[0] > 1:
        options.setdefault("n_obj", counts[0])
    families = sorted({space_of(problem).family for problem in suite.values()}, reverse=True)
    if len(families) > 1 and "space" not in options:
        raise ValueError(
            f"the suite mixes {' and '.join(families)} problems; "
            "give the new ones' as space= (--space)"
        )
    encoding = encoding_for(options.get("space", families[0] if families else "real"))
    if in_ela:
        check_space(encoding.space)
        check_dimension(n_var)
        options.setdefault("shapes", "varied")
    given = {"n_var": n_var, **options, "space": encoding.space.name}
    if encoding.seeds_for(n_var) != encoding.default_seeds:
        given.setdefault("n_seeds", encoding.seeds_for(n_var))
    arguments = checked_arguments({**given, "targets": {"fdc": 0}})
    del arguments["targets"]
    arguments = {**(ela_gaps.SEARCH if in_ela else gaps.SEARCH), **arguments}
    return {**arguments, "budget": int(arguments["budget"])}


def find_gaps(
    suite: Suite, arguments: dict[str, Any], measures: str, progress: bool | None
) -> Gaps | ElaGaps:
    """Measure the problems that share the new ones' space and size."""
    space, n_var = space_named(arguments["space"]), arguments["n_var"]
    alike = suite.filter(lambda _, p: p.n_var == n_var and space_of(p).family == space.name)
    alike = alike.filter(lambda _, p: p.n_obj == arguments.get("n_obj", 1))
    if coverage.is_ela(measures):
        return ElaGaps(alike, n_var)
    features = alike.features(progress=False if progress is False else None)
    if lost := coverage.unplaced(features):
        warnings.warn(
            f"unplaced, since they are flat, unmeasured or of unknown optimum: {', '.join(lost)}"
            + ('. measures="ela" needs no optima' if arguments.get("n_obj", 1) == 1 else ""),
            stacklevel=3,
        )
    # With varied shapes a failure may be that one shape's, so a cell gets more tries.
    return Gaps(features, space, patience=5 if arguments.get("shapes") == "varied" else 2)


def _holds_only(out: PathLike, records: list[dict[str, Any]]) -> bool:
    try:
        held = files.read_json(out, "suite")["problems"]
    except (OSError, ValueError, KeyError):
        return False
    return {signature(record) for record in held} <= {signature(record) for record in records}
