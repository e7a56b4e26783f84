"""Evolving many ICOPs in parallel, and keeping each in a suite file as it finishes."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from pymoo.core.problem import Problem
from tqdm import tqdm

from .._util import checks, files
from .._util.files import PathLike
from .._util.progress import progress_bar
from .._workers.parallel import Workers
from .._workers.processes import Task, WorkerDied
from ..generation.encodings.box import BoxEncoding
from ..generation.encodings.registry import encoding_for
from ..generation.evolve import POPULATION, Evolved, evolve_icop
from ..generation.seed_evolution import SeedEvolution
from ..problems.icop.real_only import refuse_real_options
from ..problems.icop.shape import Shape
from ..problems.storage import to_record
from ..spaces.registry import space_named
from .shapes import drawn_options, group_of
from .suite import Suite

_METHOD = 2  # the version of the search, which a job's file records
Judge = Callable[[str, Evolved], bool]  # whether to keep the result of the request of this name


@dataclass(frozen=True)
class Request:
    """One call of `evolve_icop`, and the name of what it makes."""

    name: str
    arguments: dict[str, Any]
    grouped: bool = False  # Whether the problem gets its shape as its `group`.

    @classmethod
    def seeded(cls, name: str, arguments: dict[str, Any], seed: int, turn: int) -> Self:
        """With a random seed of its own. Under `shapes="varied"` it draws what is not given."""
        own = {**arguments, "seed": derived_seed(seed, name)}
        if varied := own.pop("shapes", "given") == "varied":
            turn += derived_seed(seed, "shapes")  # Otherwise small jobs would all be alike.
            own = {**drawn_options(own["n_var"], derived_seed(seed, name, "shape"), turn), **own}
        return cls(name, own, grouped=varied)

    @property
    def key(self) -> str:
        """What a rejection is remembered by: other arguments deserve another try."""
        return f"{self.name} {content_hash(self.arguments)[:8]}"


def name_prefix(arguments: dict[str, Any]) -> str:
    """How the names of the problems that are evolved with these arguments begin: "icop-d5"."""
    by_keywords = Shape(arguments.get("condition", 1), arguments.get("ruggedness", 0))
    shaped = not arguments.get("shape", by_keywords).euclidean
    kind = "shaped" if shaped or arguments.get("shapes") == "varied" else "icop"
    if (n_obj := arguments.get("n_obj", 1)) != 1:
        kind = f"{kind}-m{n_obj}"
    return f"{kind}-{space_named(arguments.get('space', 'real')).size_label}{arguments['n_var']}"


def derived_seed(*identity: Any) -> int:
    """A random seed that depends on `identity` alone."""
    return int(content_hash(identity)[:12], 16)


def content_hash(content: Any) -> str:
    """A hash of plain data, which may hold arrays and shapes."""

    def plain(value: Any) -> Any:
        return value.settings() if isinstance(value, Shape) else np.asarray(value).tolist()

    text = json.dumps(content, sort_keys=True, default=plain)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _evolve(arguments: dict[str, Any]) -> Evolved:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The result's message repeats any warning.
        return evolve_icop(**arguments, progress=False)


class SuiteJob:
    """Evolves problems. What the same job finished or rejected earlier is taken from its file."""

    def __init__(
        self, workers: Workers, bar: tqdm, out: Path | None, header: dict[str, Any]
    ) -> None:
        self._workers, self._bar, self._out, self._header = workers, bar, out, header
        self._records: dict[str, dict[str, Any]] = {}
        self._made: dict[str, Problem] = {}
        self._rejected: set[str] = set()

    def resume(self, document: dict[str, Any]) -> None:
        """Take over the content of the job's file."""
        assert self._out is not None
        self._made = dict(Suite.from_document({"problems": document.get("problems")}, self._out))
        with files.damaged(self._out):
            self._records = {record["name"]: record for record in document["problems"]}
            self._header, self._rejected = document["job"], set(document["job"]["rejected"])

    def include(self, suite: Suite) -> None:
        """Put problems that need no evolving into the file."""
        if self._out is not None:
            self._records |= {record["name"]: record for record in suite.records()}

    def evolve(self, requests: list[Request], accept: Judge) -> dict[str, Problem]:
        """The problems that are accepted, in the order of `requests`."""

        def keep(request: Request, result: Evolved) -> None:
            if accept(request.name, result):
                self._add(request.name, result.problem)
            else:
                self._rejected.add(request.key)
            self._save(list(self._records), finished=False)

        self._bar.update(sum(request.name in self._made for request in requests))
        todo = [r for r in requests if r.name not in self._made and r.key not in self._rejected]
        self._run(todo, keep)
        return {r.name: self._made[r.name] for r in requests if r.name in self._made}

    def evolve_best(
        self, name: str, requests: list[Request], pick: Callable[[list[Evolved]], Problem]
    ) -> Problem:
        """The problem that `pick` chooses. It gets the results in the order of `requests`."""
        if name in self._made:
            self._bar.update()
        else:
            results: dict[str, Evolved] = {}
            self._run(requests, lambda request, result: results.update({request.name: result}))
            self._add(name, pick([results[request.name] for request in requests]))
            self._save(list(self._records), finished=False)
        return self._made[name]

    def finish(self, suite: Suite) -> Suite:
        """Write the file for the last time, in the order of `suite`."""
        self._save([name for name in suite if name in self._records], finished=True)
        return suite

    def _run(self, requests: list[Request], keep: Callable[[Request, Evolved], None]) -> None:
        def arrived(request: Request, result: Evolved | Exception) -> None:
            if isinstance(result, Exception):
                raise WorkerDied(f"evolving {request.name!r} failed: {result}")
            if request.grouped:
                result.problem.group = group_of(result.problem)
            keep(request, result)

        tasks = [Task(r, r.name, partial(_evolve, r.arguments)) for r in requests]
        self._workers.run(tasks, arrived)

    def _add(self, name: str, problem: Problem) -> None:
        self._made[name] = problem
        self._records[name] = {"name": name, **to_record(problem)}
        self._bar.update()

    def _save(self, names: list[str], finished: bool) -> None:
        if self._out is not None:
            job = {**self._header, "finished": finished, "rejected": sorted(self._rejected)}
            problems = [self._records[name] for name in names]
            files.write_json(self._out, "suite", {"job": job, "problems": problems})


def stored_job(path: PathLike) -> dict[str, Any]:
    """The job that wrote a file; empty if it is no such file."""
    try:
        job = files.read_json(path, "suite").get("job")
    except (FileNotFoundError, ValueError):
        return {}
    return job if isinstance(job, dict) else {}


@contextmanager
def open_job(
    workers: Workers, out: PathLike | None, header: dict, overwrite: bool, total: int, progress: Any
) -> Iterator[SuiteJob]:
    """A job of `total` problems. It resumes `out` if that has the same header."""
    path = None if out is None else Path(out).resolve()
    with progress_bar(total, "problem", progress) as bar, ExitStack() as stack:
        job = SuiteJob(workers, bar, path, {**header, "method": _METHOD})
        if path is not None:
            stack.enter_context(files.exclusive(path))
            if header.items() <= stored_job(path).items():
                job.resume(files.read_json(path, "suite"))
            elif path.is_dir() or (path.exists() and path.stat().st_size and not overwrite):
                raise ValueError(
                    f"{out} exists, and was not written by this same request; choose another "
                    "name, or replace it with overwrite=True (--force)"
                )
        yield job


def checked_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """A request's arguments with their default number of seeds. Bad ones are refused at once."""
    if "shapes" in arguments:
        shapes = checks.choice("value of shapes", arguments["shapes"], ("given", "varied"))
        arguments = {**arguments, "shapes": shapes}
    encoding = encoding_for(arguments.get("space", "real"))
    if arguments.get("shapes") != "varied":
        arguments = {"n_seeds": encoding.default_seeds, **arguments}
    elif "shape" in arguments:
        raise ValueError('shapes="varied" draws the shapes; leave out either shapes or shape')
    elif encoding is not BoxEncoding:
        refuse_real_options(encoding.space.noun, ["shapes"])
    checks.integer("n_var", arguments["n_var"])
    checks.integer("budget", arguments.get("budget", POPULATION), POPULATION)
    own = Request.seeded("", arguments, seed=0, turn=0).arguments
    SeedEvolution(**{k: v for k, v in own.items() if k not in ("budget", "polish")})
    return arguments
