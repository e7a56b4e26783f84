"""Named problems."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from pymoo.core.problem import Problem

from .._util import checks, files
from .._util.files import PathLike
from .._util.progress import progress_bar
from ..landscape.base import BaseMeasure
from ..landscape.ela.measures import OnDesigns
from ..landscape.features import (
    DEFAULT_SAMPLES,
    MIN_SAMPLES,
    Measures,
    WrongOptimum,
    check_suits_ela,
    measure,
)
from ..landscape.registry import BUILT_IN, further_measures
from ..problems.base import check_problem
from ..problems.storage import from_record, to_record
from ..spaces.registry import space_of
from . import coverage

if TYPE_CHECKING:  # Workers load this module, and start sooner without pandas.
    import pandas as pd


class Suite(Mapping[str, Problem]):
    """A read-only mapping of names to pymoo problems. `a | b` joins two.

    Examples:
        >>> from icop_pymoo import ICOP, get_suite
        >>> suite = get_suite("pymoo", n_var=3) | {"mine": ICOP.random(3, 10, seed=1)}
        >>> list(suite.filter(lambda name, problem: "s" not in name))
        ['ackley', 'griewank', 'zakharov', 'mine']
    """

    def __init__(self, mapping: Mapping[str, Problem] | None = None) -> None:
        mapping = {} if mapping is None else mapping
        checks.names("problems", mapping)
        for name, problem in mapping.items():
            check_problem(problem, f"the entry {name!r}")
        self._problems = dict(mapping)

    def __getitem__(self, name: str) -> Problem:
        return self._problems[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._problems)

    def __len__(self) -> int:
        return len(self._problems)

    def __repr__(self) -> str:
        names = ", ".join(map(repr, list(self)[:3]))
        more = ", ..." if len(self) > 3 else ""
        return f"<Suite of {len(self)} problems: {names}{more}>"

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
        self,
        *,
        n_samples: int = DEFAULT_SAMPLES,
        seed: int = 0,
        measures: Measures = (),
        progress: bool | None = None,
    ) -> "pd.DataFrame":
        """A table with a row of landscape measures for each problem, as `measure` takes them.

        Its columns are `fdc`, `il`, `dm` and their standard errors. `measures="ela"` adds the eight
        ELA features. Where the `optimum` column says "unknown" or "wrong", FDC and IL are NaN.
        Where it says "unmeasured", all the measures are NaN, and a warning gives the cause.
        """
        checks.integer("n_samples", n_samples, MIN_SAMPLES, checks.MAX_SAMPLES)
        checks.random_seed(seed)
        further = further_measures(measures)
        names = [*BUILT_IN, *(each.name for each in further)]
        numbers = [*names, *(f"{name}_stderr" for name in names)]
        rows = []
        with progress_bar(len(self), "problem", progress) as bar:
            for name, problem in self.items():
                row: dict[str, Any] = dict.fromkeys(numbers, math.nan)
                row.update(n_var=problem.n_var, space=space_of(problem).name, optimum="unmeasured")
                try:
                    row |= _measured(name, problem, further, n_samples, seed)
                except Exception as error:
                    warnings.warn(f"{name!r} is unplaced: cannot measure it: {error}", stacklevel=2)
                rows.append(row)
                bar.update()
        columns = [*numbers, "n_var", "space", "optimum"]
        import pandas as pd

        return pd.DataFrame(rows, pd.Index(list(self), name="problem"), columns)

    def coverage(
        self, *, n_samples: int = DEFAULT_SAMPLES, seed: int = 0, progress: bool | None = None
    ) -> int:
        """How many cells of the 10 x 10 grid over FDC and DM hold a problem of the suite.

        Bit strings and permutations have ten bins of FDC only. The options are as for `features`.
        """
        features = self.features(n_samples=n_samples, seed=seed, progress=progress)
        return len(coverage.occupied(features))

    def save(self, path: PathLike) -> None:
        """Write the suite to a JSON file, atomically. The file holds data only, and no code.

        Raises:
            ValueError: Naming each problem that is defined by code. Nothing is written then.
        """
        files.write_json(path, "suite", {"problems": self.records()})

    def records(self) -> list[dict[str, Any]]:
        """The problems as plain data, as the file holds them."""
        records, refused = [], []
        for name, problem in self.items():
            try:
                records.append({"name": name, **to_record(problem)})
            except ValueError as error:
                refused.append(f"{name!r} ({error})")
        if refused:
            raise ValueError(
                f"cannot store {'; '.join(refused)}. Leave these out with Suite.filter"
            )
        return records

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file that `save` wrote."""
        return cls.from_document(files.read_json(path, "suite"), path)

    @classmethod
    def from_document(cls, document: dict[str, Any], path: PathLike) -> Self:
        """The suite in a file that has been parsed already."""
        problems = {}
        with files.damaged(path):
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


def _measured(
    name: str, problem: Problem, further: list[BaseMeasure], n_samples: int, seed: int
) -> dict[str, Any]:
    """The measures that hold, their standard errors, and what is known of the optimum."""
    if any(isinstance(each, OnDesigns) for each in further):
        try:
            check_suits_ela(problem)
        except ValueError as error:
            warnings.warn(f"{name!r} has no ELA features: {error}", stacklevel=3)
            further = [each for each in further if not isinstance(each, OnDesigns)]
    options: dict[str, Any] = {"n_samples": n_samples, "seed": seed, "measures": further}
    try:
        found = measure(problem, **options)
        valid, optimum = list(found.values), found.optimum
    except WrongOptimum as error:
        warnings.warn(f"{name!r} is unplaced: {error}", stacklevel=3)
        found = measure(problem, **options, optima="best")
        valid = [each.name for each in (*BUILT_IN.values(), *further) if not each.needs_optimum]
        optimum = "wrong"
    row: dict[str, Any] = {"optimum": optimum}
    for key in valid:
        row[key], row[f"{key}_stderr"] = found.values[key], found.stderr[key]
    return row
