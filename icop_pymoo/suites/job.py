"""Evolving many ICOPs in parallel, and keeping each in a suite file as it finishes."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from tqdm import tqdm

from .. import _files
from .._files import PathLike
from .._parallel import Workers
from .._processes import Task, WorkerDied
from ..generation.evolve import Evolved, evolve_icop
from ..problems.records import to_record
from ..spaces.registry import space_named
from .suite import Suite


@dataclass(frozen=True)
class Request:
    """One call of `evolve_icop`, and the name of what it makes."""

    name: str
    arguments: dict[str, Any]
    acceptable: Callable[[Evolved], bool] = lambda result: True

    @property
    def key(self) -> str:
        """What a rejection is remembered by: other arguments deserve another try."""
        return f"{self.name} {signature(self.arguments)[:8]}"


def name_prefix(arguments: dict[str, Any]) -> str:
    """How the names of the problems that are evolved with these arguments begin: "icop-d5"."""
    return f"icop-{space_named(arguments.get('space', 'real')).size_label}{arguments['n_var']}"


def derived_seed(*identity: Any) -> int:
    """A random seed that depends on `identity` alone."""
    return int(signature(identity)[:12], 16)


def signature(content: Any) -> str:
    """A hash of plain data, which may hold arrays."""
    text = json.dumps(content, sort_keys=True, default=lambda array: np.asarray(array).tolist())
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _evolve(arguments: dict[str, Any]) -> Evolved:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The result says so itself, wherever it was made.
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
        with _files.damaged(self._out):
            self._records = {record["name"]: record for record in document["problems"]}
            self._rejected = set(document["job"]["rejected"])

    def include(self, suite: Suite) -> None:
        """Put problems that need no evolving into the file."""
        if self._out is not None:
            self._records |= {record["name"]: record for record in suite.records()}

    def evolve(self, requests: list[Request]) -> dict[str, Problem]:
        """The problems of the requests that turn out acceptable, in the same order."""

        def keep(request: Request, result: Evolved | Exception) -> None:
            if isinstance(result, Exception):
                raise WorkerDied(f"evolving {request.name!r} failed: {result}")
            if request.acceptable(result):
                self._made[request.name] = result.problem
                self._records[request.name] = {"name": request.name, **to_record(result.problem)}
                self._bar.update()
            else:
                self._rejected.add(request.key)
            self._save(list(self._records), finished=False)

        self._bar.update(sum(request.name in self._made for request in requests))
        todo = [r for r in requests if r.name not in self._made and r.key not in self._rejected]
        self._workers.run([Task(r, r.name, partial(_evolve, r.arguments)) for r in todo], keep)
        return {
            request.name: self._made[request.name]
            for request in requests
            if request.name in self._made
        }

    def finish(self, suite: Suite) -> Suite:
        """Write the file for the last time, in the order of `suite`."""
        self._save([name for name in suite if name in self._records], finished=True)
        return suite

    def _save(self, names: list[str], finished: bool) -> None:
        if self._out is not None:
            job = {**self._header, "finished": finished, "rejected": sorted(self._rejected)}
            problems = [self._records[name] for name in names]
            _files.write_json(self._out, "suite", {"job": job, "problems": problems})


def stored_job(path: PathLike) -> dict[str, Any]:
    """The job that wrote a file; empty if it is no such file."""
    try:
        job = _files.read_json(path, "suite").get("job")
    except (OSError, ValueError):
        return {}
    return job if isinstance(job, dict) else {}


@contextmanager
def open_job(
    workers: Workers, bar: tqdm, out: PathLike | None, header: dict[str, Any], overwrite: bool
) -> Iterator[SuiteJob]:
    """A job that resumes `out` if that has the same header, and never replaces another unasked."""
    path = None if out is None else Path(out).resolve()
    job = SuiteJob(workers, bar, path, header)
    with ExitStack() as stack:
        if path is not None:
            stack.enter_context(_files.exclusive(path))
            if header.items() <= stored_job(path).items():
                job.resume(_files.read_json(path, "suite"))
            elif path.is_dir() or (path.exists() and path.stat().st_size and not overwrite):
                raise ValueError(
                    f"{out} exists, and was not written by this same request; choose another "
                    "name, or replace it with overwrite=True (--force)"
                )
        yield job
