"""Arguments that several commands share, and what they stand for."""

import io
import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..suites.suite import Suite

SUITE_HELP = "A suite's name (see `icop list`), or a suite or problem file."
SuiteName = Annotated[str, Argument(metavar="SUITE", help=SUITE_HELP)]
NVar = Annotated[
    int | None, Option(help="The dimension of a named suite, or the one to pick from a file.")
]
NObj = Annotated[
    int | None, Option(help="The objectives of dtlz or mo-atlas, or those to pick from a file.")
]
Instances = Annotated[int | None, Option(help="How many instances, for a suite given by name.")]
Seed = Annotated[int, Option(help="The random seed.")]
Jobs = Annotated[int, Option("--n-jobs", "-j", help="Worker processes; -1 is one per core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Measures = Annotated[
    str, Option(metavar="fdc-dm|ela", help="The FDC-DM plane, or the eight ELA features.")
]
Condition = Annotated[
    float | None,
    Option(help="The condition number at the optimum, from 1.  [default: 1, or varied]"),
]
Ruggedness = Annotated[
    float | None, Option(help="The strength of ripples, from 0 to 1.  [default: 0, or varied]")
]
Rotated = Annotated[
    bool | None,
    Option("--rotated/--no-rotated", help="Rotate that shape.  [default: yes, or varied]"),
]
Shapes = Annotated[
    str | None,
    Option(
        metavar="given|varied",
        help="With varied, each problem draws what is not given of its shape.  "
        "[default: given; varied with --measures ela]",
    ),
]
Force = Annotated[bool, Option("--force", help="Replace the output if it exists.")]


def open_suite(
    text: str,
    n_var: int | list[int] | None,
    instances: int | None,
    pick_later: bool = False,
    n_obj: int | None = None,
) -> "Suite":
    """The suite that an argument names. Of a file, `n_var` picks those dimensions' problems."""
    from .. import _files
    from ..problems.records import from_record
    from ..suites.catalogue import get_suite
    from ..suites.suite import Suite

    path = Path(text)
    if not (path.is_file() or path.suffix):
        return get_suite(text, n_var=n_var, instances=instances, n_obj=n_obj)
    if path.suffix.lower() == ".toml":
        raise ValueError(f"{path} is no suite file; make one from a recipe with `icop generate`")
    document = _files.read_json(path, "suite", "problem")
    if instances is not None:
        raise ValueError(f"--instances is for suites given by name, and {path} is a file")
    if "problems" in document:
        suite = Suite.from_document(document, path)
    else:
        with _files.damaged(path):
            suite = Suite({path.stem: from_record(document)})
    if n_obj is not None and not (suite := suite.filter(lambda _, p: p.n_obj == n_obj)):
        raise ValueError(f"{path} holds no problem with n_obj = {n_obj}; leave it out")
    if n_var is None or pick_later:
        return suite
    wanted = n_var if isinstance(n_var, list) else [n_var]
    if missing := set(wanted) - {problem.n_var for problem in suite.values()}:
        raise ValueError(f"{path} holds no problem with n_var = {min(missing)}; leave it out")
    return suite.filter(lambda _, problem: problem.n_var in wanted)


def check_new(path: Path, force: bool) -> None:
    """Refuse to overwrite a file unasked."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder; give the name of a file")
    if path.exists() and not force:
        raise ValueError(f"{path} exists; choose another name, or pass --force to replace it")


def check_new_picture(path: Path, force: bool) -> None:
    """Refuse that too, and a type of file that `picture` cannot write."""
    from .._checks import choice

    check_new(path, force)
    choice("type of picture", path.suffix, [".png", ".svg", ".pdf"])


@contextmanager
def picture(path: Path, size: tuple[float, float]) -> Iterator["Axes"]:
    """Axes to draw on, which are then written to the file."""
    from matplotlib.figure import Figure

    from .._files import write_bytes

    figure = Figure(figsize=size, layout="constrained")
    yield figure.subplots()
    figure.savefig(content := io.BytesIO(), format=path.suffix[1:].lower(), dpi=110)
    write_bytes(path, content.getvalue())


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """The executor of the Dask cluster at `address`, if one is given."""
    if address is None:
        yield None
        return
    from .._optional import require

    distributed = require("distributed", "dask", "--scheduler")
    # It logs tracebacks for a lost cluster, which the command reports in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    with distributed.Client(address, timeout=10) as client:
        yield client.get_executor()
