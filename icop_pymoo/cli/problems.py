"""The commands that show, make and extend suites."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import icop_pymoo

from . import options
from .options import SUITE_HELP, Force, Instances, Jobs, NVar, Scheduler, Seed, SuiteName

if TYPE_CHECKING:
    import pandas as pd

_GOAL = "a target number, min or max."
# The flags that `generate` and `extend` share, in the order in which a suite file lists them.
_SHAPING = ("condition", "ruggedness", "rotated", "shapes")
_EVOLVING = ("n_seeds", "space", "budget", "n_obj", "front", *_SHAPING)


def generate(
    recipe: Annotated[Path | None, Argument(help="A TOML recipe, in place of the flags.")] = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", help="The suite file.  [default: RECIPE's name, or suite.json]"),
    ] = None,
    n_var: Annotated[int | None, Option(help="The dimension.")] = None,
    fdc: Annotated[str | None, Option(help=f"Fitness-distance correlation: {_GOAL}")] = None,
    il: Annotated[str | None, Option(help=f"Information landscape: {_GOAL}")] = None,
    dm: Annotated[str | None, Option(help=f"Dispersion metric: {_GOAL}")] = None,
    target: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="A target for any landscape feature. Repeatable."),
    ] = None,
    copies: Annotated[int | None, Option(help="How many problems with these targets.")] = None,
    fill: Annotated[int | None, Option(help="Spread this many problems over FDC and DM.")] = None,
    n_seeds: options.NSeeds = None,
    space: options.NewSpace = None,
    condition: options.Condition = None,
    ruggedness: options.Ruggedness = None,
    rotated: options.Rotated = None,
    shapes: options.Shapes = None,
    n_obj: options.NewNObj = None,
    front: options.Front = None,
    budget: options.SearchBudget = None,
    seed: Annotated[int | None, Option(help="The random seed.  [default: 0]")] = None,
    n_jobs: Jobs = -1,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Make problems to order, from flags or a recipe.

    The same command again resumes an interrupted one.

    Example: icop generate --n-var 5 --fdc -0.6 --dm 0.1 --copies 3 -o deceptive.json
    """
    from .._workers.parallel import Workers
    from ..suites.recipe import build_suite, run_recipe

    flags = dict(locals())
    targets = _given(flags, "fdc", "il", "dm")
    for name, equals, goal in (text.partition("=") for text in target or []):
        if not equals:
            raise ValueError(f"--target {name} lacks its value; write it as {name}=0.5")
        if name in targets:
            raise ValueError(f"{name} has two targets; keep one")
        targets[name] = goal
    shared, steps = _given(flags, "n_var", *_EVOLVING), _given(flags, "seed")
    if targets or copies is not None:
        steps["icop"] = {**shared, **_given(flags, "copies"), "targets": targets}
    if fill is not None:
        steps["extend"] = {**shared, "n_new": fill}
    if recipe is not None and (steps or shared):
        raise ValueError("give a recipe or flags, not both; put the settings in the recipe")
    if recipe is None and (n_var is None or not (targets or fill)):
        raise ValueError("give a recipe, or --n-var with --fdc, --il, --dm, --target or --fill")
    out = out or Path("suite.json" if recipe is None else f"{recipe.stem}.json")
    _check_new_or_unfinished(out, force)
    with options.cluster(scheduler) as executor:
        if recipe is None:
            with Workers(n_jobs, executor) as workers:
                suite = build_suite(steps, "the flags", workers, out, None, force)
        else:
            suite = run_recipe(recipe, out=out, n_jobs=n_jobs, executor=executor, overwrite=force)
    _print_made(suite, out)


def extend(
    suite: SuiteName,
    n_new: Annotated[int, Argument(help="How many problems to add.")],
    out: Annotated[Path, Option("--out", "-o", help="The suite file.")] = Path("extended.json"),
    n_var: Annotated[int | None, Option(help="The dimension.  [default: the file's]")] = None,
    instances: Instances = None,
    n_obj: options.NewNObj = None,
    space: options.NewSpace = None,
    measures: options.Measures = "fdc-dm",
    n_seeds: options.NSeeds = None,
    front: options.Front = None,
    budget: options.SearchBudget = None,
    condition: options.Condition = None,
    ruggedness: options.Ruggedness = None,
    rotated: options.Rotated = None,
    shapes: options.Shapes = None,
    seed: Seed = 0,
    n_jobs: Jobs = -1,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Add problems where a suite has none.

    The same command again resumes an interrupted one.

    Example: icop extend bbob 30 --n-var 5 -o bbob-plus.json
    """
    _check_new_or_unfinished(out, force)
    old = options.open_suite(suite, n_var, instances, n_obj)
    given = _given(locals(), "seed", "n_var", "measures", "out", "n_jobs", *_EVOLVING)
    with options.cluster(scheduler) as executor:
        extended = icop_pymoo.extend_suite(old, n_new, executor=executor, overwrite=force, **given)
    _print_made(extended, out, skip=old)


def map_(
    suites: Annotated[list[str], Argument(help="Suites' names, or suite files.")],
    out: Annotated[Path, Option("--out", "-o", help="A PNG, SVG or PDF file.")] = Path("map.png"),
    n_var: NVar = None,
    instances: Instances = None,
    n_obj: options.NObj = None,
    measures: options.Measures = "fdc-dm",
    force: Force = False,
) -> None:
    """Draw suites in the FDC-DM plane, with the cells that they leave empty; or in ELA space.

    Example: icop map bbob atlas --n-var 5
    """
    from ..suites.coverage import is_ela

    options.check_new_picture(out, force)
    opened = {name: options.chosen_suite(name, n_var, instances, n_obj) for name in suites}
    further = ["ela"] if is_ela(measures) else []
    tables = {name: suite.features(measures=further) for name, suite in opened.items()}
    with options.picture(out, (7.5, 5.6)) as ax:
        icop_pymoo.plot_coverage(tables, measures=measures, ax=ax)
    if not further:  # ELA space has no cells to count.
        for name, table in tables.items():
            _print_coverage(name, table)
    print(f"Wrote {out}")


def measure(
    suite: SuiteName,
    n_var: NVar = None,
    instances: Instances = None,
    n_obj: options.NObj = None,
    n_samples: Annotated[int, Option(help="Points to evaluate on each problem.")] = 16_384,
    measures: options.Measures = "fdc-dm",
    seed: Seed = 0,
    csv: Annotated[Path | None, Option(help="Also write the table to this file.")] = None,
    force: Force = False,
) -> None:
    """Measure FDC, IL and DM of each problem, and the suite's coverage; or ELA features too."""
    from ..analysis.export.writing import write_csv
    from ..landscape.ela.features import SHORT_NAMES
    from ..spaces.registry import SPACES
    from ..suites.coverage import is_ela

    if csv is not None:
        options.check_new(csv, force)
    problems = options.chosen_suite(suite, n_var, instances, n_obj)
    further = ["ela"] if is_ela(measures) else []
    features = problems.features(n_samples=n_samples, seed=seed, measures=further)
    shown = features.rename_axis(None).round(3)
    if further:  # The CSV file has the full names, and the errors.
        shown = shown.filter(regex="(?<!_stderr)$").rename(columns=SHORT_NAMES)
    print(shown.to_string())
    for _, part in features.groupby(features["space"].map(lambda name: SPACES[name].family)):
        _print_coverage(suite, part)
    if csv is not None:
        write_csv(features.reset_index(), csv)


def list_(
    suite: Annotated[str | None, Argument(metavar="[SUITE]", help=SUITE_HELP)] = None,
    n_var: NVar = None,
    instances: Instances = None,
    n_obj: options.NObj = None,
) -> None:
    """List the named suites and algorithms, or a suite's problems."""
    from ..running.adapters.baselines import BASELINES
    from ..studies.short_names import SHORT_NAMES
    from ..suites.catalogue import named_suites

    if suite is not None:
        for name, problem in options.chosen_suite(suite, n_var, instances, n_obj).items():
            objectives = f"\tn_obj={problem.n_obj}" if problem.n_obj > 1 else ""
            print(f"{name}\t{type(problem).__name__}\tn_var={problem.n_var}{objectives}")
        return
    suites = named_suites().values()
    rows = [f"{each.name:<10}{each.space.name:<8}{each.summary}" for each in suites]
    print("Suites:", *rows, sep="\n  ")
    rows = [f"{name:<20}{home.rpartition('.')[2]}" for name, home in SHORT_NAMES.items()]
    print("Algorithms:", *rows, sep="\n  ")
    rows = [f"{name:<20}{function.__doc__}" for name, function in BASELINES.items()]
    print("Baselines:", *rows, sep="\n  ")


def _print_coverage(name: str, features: "pd.DataFrame") -> None:
    from ..suites import coverage

    space = coverage.space_of_table(features)
    grid = f"10 bins of FDC. {space.caveat}" if space.homogeneous else "100 cells of FDC and DM"
    print(f"{name} covers {len(coverage.occupied(features))} of {grid}")
    if lost := coverage.unplaced(features):
        print(f"Unplaced (no known optimum, flat or not measurable): {', '.join(lost)}")


def _given(flags: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """The flags of these names that have a value. The others keep their defaults in Python."""
    return {name: flags[name] for name in names if flags[name] is not None}


def _check_new_or_unfinished(out: Path, force: bool) -> None:
    from ..suites.job import stored_job

    if stored_job(out).get("finished", True):
        options.check_new(out, force)


def _print_made(suite: Mapping[str, Any], out: Path, skip: Container[str] = ()) -> None:
    from ..analysis.words import count
    from ..landscape.ela.features import SHORT_NAMES

    for name, problem in suite.items():
        if name not in skip:
            features = getattr(problem, "features", {}).items()
            numbers = [f"{SHORT_NAMES.get(key, key)} {value:+.3f}" for key, value in features]
            group = [f"({problem.group})"] if hasattr(problem, "group") else []
            print(name, *numbers, *group, sep="  ")
    print(f"Wrote {out}, with {count(len(suite), 'problem')}")
