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
from .suite import Suite


@dataclass(frozen=True)
class Order:
    """One call of `evolve_icop`, and the name of what it makes."""

    name: str
    arguments: dict[str, Any]
    acceptable: Callable[[Evolved], bool] = lambda result: True

    @property
    def key(self) -> str:
        """What a rejection is remembered by: other arguments deserve another try."""
        return f"{self.name} {signature(self.arguments)[:8]}"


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


class Workshop:
    """Fills orders. What the same job finished or rejected earlier is taken from its file."""

    def __init__(self, workers: Workers, bar: tqdm, out: Path | None, job: dict[str, Any]) -> None:
        self._workers, self._bar, self._out, self.job = workers, bar, out, job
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

    def fill(self, orders: list[Order]) -> dict[str, Problem]:
        """The problems of the orders that turn out acceptable, in the orders' own sequence."""

        def keep(order: Order, result: Evolved | Exception) -> None:
            if isinstance(result, Exception):
                raise WorkerDied(f"evolving {order.name!r} failed: {result}")
            if order.acceptable(result):
                self._made[order.name] = result.problem
                self._records[order.name] = {"name": order.name, **to_record(result.problem)}
                self._bar.update()
            else:
                self._rejected.add(order.key)
            self._save(list(self._records), finished=False)

        self._bar.update(sum(order.name in self._made for order in orders))
        todo = [o for o in orders if o.name not in self._made and o.key not in self._rejected]
        self._workers.run([Task(o, o.name, partial(_evolve, o.arguments)) for o in todo], keep)
        return {order.name: self._made[order.name] for order in orders if order.name in self._made}

    def finish(self, suite: Suite) -> Suite:
        """Write the file for the last time, in the order of `suite`."""
        self._save([name for name in suite if name in self._records], finished=True)
        return suite

    def _save(self, names: list[str], finished: bool) -> None:
        if self._out is not None:
            job = {**self.job, "finished": finished, "rejected": sorted(self._rejected)}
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
def workshop(
    workers: Workers, bar: tqdm, out: PathLike | None, job: dict[str, Any], overwrite: bool
) -> Iterator[Workshop]:
    """A workshop that resumes `out` if this job wrote it, and never replaces another unasked."""
    path = None if out is None else Path(out).resolve()
    shop = Workshop(workers, bar, path, job)
    with ExitStack() as stack:
        if path is not None:
            stack.enter_context(_files.exclusive(path))
            if job.items() <= stored_job(path).items():
                shop.resume(_files.read_json(path, "suite"))
            elif path.is_dir() or (path.exists() and path.stat().st_size and not overwrite):
                raise ValueError(
                    f"{out} exists, and was not written by this same request; choose another "
                    "name, or replace it with overwrite=True (--force)"
                )
        yield shop
