"""IOHprofiler files, for iohinspector and IOHanalyzer.

iohinspector charges every run without a hit `eval_max`, where we charge what the run used.
"""

import json
import math
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._util import files
from ..._util.files import PathLike
from ...problems.external.ioh_problem import BBOB_NAMES
from ..tables import Analysis, study_of
from ..words import count, listing
from .writing import file_name

_MAX_ID, _MAX_DIMENSION = 2**15 - 1, 2**16 - 1  # The readers keep each in 16 bits.
_AFTER_BBOB = 1001  # the first id of other functions, clear of all that COCO uses


class _Function(NamedTuple):
    """What readers pool: they go by the id."""

    id: int
    name: str
    suite: str


def write(results: Analysis, folder: PathLike) -> None:
    """One folder per algorithm, and in it one index per function."""
    root, functions = Path(folder), _functions(results)
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise ValueError(f"{folder} must be a new or empty folder: readers load all that it holds")
    too_many = any(function.id > _MAX_ID for function in functions.values())
    if too_many or (results.problems["n_var"] > _MAX_DIMENSION).any():
        raise ValueError(
            f"the IOHprofiler format holds at most {_MAX_ID:,} functions of {_MAX_DIMENSION:,} "
            "variables; export a part of the study, with select"
        )
    empty = results.runs["n_eval"] == 0
    if empty.any():
        warnings.warn(
            f"{count(empty.sum(), 'run')} of {listing(results.runs['algorithm'][empty])} failed at "
            "once or evaluated nothing, and are left out; so other tools will rate those too well",
            stacklevel=3,
        )
    runs = results.runs[~empty]
    runs = runs.assign(
        function=[functions[name].id for name in runs["problem"]],
        n_var=results.problems["n_var"].loc[runs["problem"]].to_numpy(),
    )
    with files.staged_folder(root) as staging:
        for (_, algorithm), own in runs.groupby(["function", "algorithm"], sort=False):
            home = staging / f"{results.algorithms.index(algorithm) + 1}_{file_name(algorithm)}"
            _write_function(results, home, functions[own["problem"].iloc[0]], own)


def _functions(results: Analysis) -> dict[str, _Function]:
    """BBOB's keep their numbers and names. The others are numbered in the study's order."""
    records = study_of(results).problems
    found = {
        name: _Function(number := int(each.function or 0), BBOB_NAMES[number], "BBOB")
        for name, each in records.items()
        if each.bbob
    }
    first = _AFTER_BBOB if found else 1
    others = {name: each for name, each in records.items() if name not in found}
    members = Counter(each.family for each in others.values())
    places = Counter((each.family, each.n_var, each.instance) for each in others.values())
    # Values of different instances compare only as heights above their optima, on one scale.
    apart = {family for (family, _, _), times in places.items() if times > 1} | {
        each.family for each in others.values() if each.optimum is None or not each.poolable
    }
    numbers: dict[tuple[str, bool], int] = {}
    for name, each in others.items():
        shared = each.family not in {None, *apart} and members[each.family] > 1
        label = str(each.family) if shared else name
        number = numbers.setdefault((label, shared), first + len(numbers))
        found[name] = _Function(number, label, "icop_pymoo")
    return found


def _write_function(results: Analysis, home: Path, function: _Function, runs: pd.DataFrame) -> None:
    stem, scenarios = f"f{function.id}_{file_name(function.name)}", []
    for dimension, own in runs.groupby("n_var"):
        for part, (lines, entries) in enumerate(_data_files(results, own)):
            suffix = f"-{part}" if part else ""
            path = f"data_{stem}/IOHprofiler_f{function.id}_DIM{dimension}{suffix}.dat"
            files.write_text(home / path, "".join(lines))
            scenarios.append({"dimension": int(dimension), "path": path, "runs": entries})
    document = {
        "version": "0.3.3",
        "suite": function.suite,
        "function_id": function.id,
        "function_name": function.name,
        "maximization": False,
        "algorithm": {"name": runs["algorithm"].iloc[0], "info": f"study seed {results.seed}"},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": scenarios,
    }
    text = json.dumps(document, indent=1, allow_nan=False)
    files.write_text(home / f"IOHprofiler_{stem}.json", text)


def _data_files(results: Analysis, runs: pd.DataFrame) -> Iterator[tuple[list[str], list[Any]]]:
    """The lines of each data file, and the entries of the runs in it."""
    lines: list[str] = []
    entries: list[Any] = []
    previous = None
    for run in runs.itertuples():
        record = study_of(results).problems[run.problem]
        key = run.problem, run.algorithm, run.run
        evaluations, values = results.trace(*key)
        heights = values - (record.optimum or 0.0)
        # Readers split runs at evaluation 1. Before a feasible point, the best value is infinite.
        rows = {1: math.inf, **dict(zip(evaluations.tolist(), heights.tolist(), strict=True))}
        at, best = list(rows.items())[-1]
        rows.setdefault(run.n_eval, best)
        # iohinspector drops a first row that equals the best of the run before it in the file.
        if rows[1] == previous:
            yield lines, entries
            lines, entries = [], []
        previous = best
        lines += ["evaluations raw_y\n", *(f"{t} {y!r}\n" for t, y in rows.items())]
        numbered = isinstance(record.instance, int) and 0 <= record.instance <= _MAX_ID
        entries.append(
            {
                "instance": record.instance if numbered else 1,
                "evals": run.n_eval,
                "best": {
                    "evals": at,
                    "x": _best_point(results, key),
                    "y": best if math.isfinite(best) else None,  # JSON has no infinity.
                },
            }
        )
    yield lines, entries


def _best_point(results: Analysis, key: tuple[str, str, int]) -> list[Any]:
    """Empty if it was not kept, or is not made of numbers."""
    with suppress(ValueError):
        x = results.best_x(*key)
        if isinstance(x, np.ndarray) and x.dtype.kind in "biuf":
            return (x + 0).tolist()
    return []
