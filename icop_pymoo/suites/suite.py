"""Named problems."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import pandas as pd
from pymoo.core.problem import Problem

from .. import _checks, _files
from .._files import PathLike
from .._progress import progress_bar
from ..landscape.features import DEFAULT_SAMPLES, MIN_SAMPLES, WrongOptimum, measure
from ..landscape.own import BUILT_IN
from ..problems.base import check_single_objective, is_binary
from ..problems.records import from_record, to_record
from . import coverage


class Suite(Mapping[str, Problem]):
    """A read-only mapping of names to single-objective pymoo problems. `a | b` joins two.

    Examples:
        >>> from icop_pymoo import ICOP, get_suite
        >>> suite = get_suite("pymoo", n_var=3) | {"mine": ICOP.random(3, 10, seed=1)}
        >>> list(suite.filter(lambda name, problem: "s" not in name))
        ['ackley', 'griewank', 'zakharov', 'mine']
    """

    def __init__(self, mapping: Mapping[str, Problem] | None = None) -> None:
        mapping = {} if mapping is None else mapping
        check_names(mapping, "problems")
        for name, problem in mapping.items():
            check_single_objective(problem, f"the entry {name!r}")
        self._problems = dict(mapping)

    def __getitem__(self, name: str) -> Problem:
        return self._problems[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._problems)

    def __len__(self) -> int:
        return len(self._problems)

    def __repr__(self) -> str:
        names = ", ".join([*map(repr, list(self)[:3]), *["..."] * (len(self) > 3)])
        return f"<Suite of {len(self)} problems: {names}>"

    def __or__(self, other: Mapping[str, Problem]) -> "Suite":
        for name, problem in Suite(other).items():
            if self.get(name, problem) is not problem:
                raise ValueError(
                    f"both suites have a problem named {name!r}; rename one, for example with "
                    "Suite({'new ' + name: problem for name, problem in suite.items()})"
                )
        return Suite({**self, **other})

    def __ror__(self, other: Mapping[str, Problem]) -> "Suite":
        return Suite(other) | self

    def filter(self, keep: Callable[[str, Problem], bool]) -> "Suite":
        """The problems for which `keep(name, problem)` is true."""
        return Suite({name: problem for name, problem in self.items() if keep(name, problem)})

    def features(
        self, *, n_samples: int = DEFAULT_SAMPLES, seed: int = 0, progress: bool | None = None
    ) -> pd.DataFrame:
        """`measure` every problem: a table of fdc, il, dm and their standard errors, by name.

        Where the `optimum` column says "unknown" or "wrong", FDC and IL are NaN. A problem that
        cannot be measured has "unmeasured" there and no numbers, and a warning says why.
        """
        _checks.integer("n_samples", n_samples, MIN_SAMPLES, _checks.MAX_SAMPLES)
        _checks.random_seed(seed)
        errors = [f"{name}_stderr" for name in BUILT_IN]
        rows = {}
        with progress_bar(len(self), "problem", progress) as bar:
            for name, problem in self.items():
                try:
                    numbers, optimum = _measure(name, problem, n_samples, seed)
                except Exception as error:
                    warnings.warn(f"{name!r} is unplaced: cannot measure it: {error}", stacklevel=2)
                    numbers, optimum = [math.nan] * 2 * len(BUILT_IN), "unmeasured"
                space = "binary" if is_binary(problem) else "real"
                rows[name] = [*numbers, problem.n_var, space, optimum]
                bar.update()
        columns = [*BUILT_IN, *errors, "n_var", "space", "optimum"]
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="problem"), columns)

    def coverage(self, **options: Any) -> int:
        """The occupied cells of the 10 x 10 grid over FDC and DM; on bits, of ten bins of FDC.

        The options are those of `features`.
        """
        return len(coverage.occupied(self.features(**options)))

    def save(self, path: PathLike) -> None:
        """Write the suite to a JSON file, in one step. It holds data only.

        Raises:
            ValueError: Naming each problem that is defined by code. Nothing is written then.
        """
        _files.write_json(path, "suite", {"problems": self.records()})

    def records(self) -> list[dict[str, Any]]:
        """The problems as plain data, as the file holds them."""
        records, refused = [], []
        for name, problem in self.items():
            try:
                records.append({"name": name, **to_record(problem)})
            except ValueError as error:
                refused.append(f"{name!r} ({error})")
        if refused:
            raise ValueError(f"cannot store {'; '.join(refused)}. Leave out with Suite.filter")
        return records

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file that `save` wrote."""
        return cls.from_document(_files.read_json(path, "suite"), path)

    @classmethod
    def from_document(cls, document: dict[str, Any], path: PathLike) -> Self:
        """The suite in a file that has been parsed already."""
        problems = {}
        with _files.damaged(path):
            if not document.get("job", {}).get("finished", True):
                warnings.warn(
                    f"{path} is unfinished; repeat the call or command that began it to resume",
                    stacklevel=3,
                )
            for record in document["problems"]:
                if record["name"] in problems:
                    raise ValueError(f"two problems are named {record['name']!r}")
                problems[record["name"]] = from_record(record)
            return cls(problems)


def check_names(mapping: Any, what: str) -> None:
    """Refuse anything but a mapping whose keys are names."""
    if not isinstance(mapping, Mapping):
        raise TypeError(f"{what} must be a mapping by name, not a {type(mapping).__name__}")
    for name in mapping:
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"the names of {what} must be non-empty strings, not {name!r}")


def _measure(name: str, problem: Problem, n_samples: int, seed: int) -> tuple[list[float], str]:
    """The measures and then their standard errors; and what is known of the optimum."""
    try:
        found = measure(problem, n_samples=n_samples, seed=seed)
    except WrongOptimum as error:
        warnings.warn(f"{name!r} is unplaced: {error}", stacklevel=3)
        found = measure(problem, n_samples=n_samples, seed=seed, optima="best")
        numbers = [*found.values.items(), *found.stderr.items()]
        return [value if key == "dm" else math.nan for key, value in numbers], "wrong"
    return [*found.values.values(), *found.stderr.values()], found.optimum
