"""IOHprofiler files, for iohinspector and IOHanalyzer."""

import json
import math
import re
from pathlib import Path
from typing import Any

import pandas as pd

from .. import _files
from .._files import PathLike
from .tables import Analysis

_NO_VALUE = 1e300  # JSON has no infinity.
_MAX_ID = 2**15 - 1  # Ids and dimensions have 16 bits.


def write(results: Analysis, folder: PathLike) -> None:
    """One folder per algorithm. Problems are numbered from 1, in the study's order."""
    root = Path(folder)
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise ValueError(f"{folder} must be a new or empty folder: readers load all that it holds")
    if len(results.problems) > _MAX_ID or (results.problems["n_var"] > 2**16 - 1).any():
        raise ValueError("the IOHprofiler format holds 32,767 problems of 65,535 variables at most")
    with _files.staged_folder(root) as staging:
        _write_files(results, staging)


def _write_files(results: Analysis, root: Path) -> None:
    ids = {name: number for number, name in enumerate(results.problems.index, 1)}
    finished = results.runs[(results.runs["status"] != "failed") & (results.runs["n_eval"] > 0)]
    for (problem, algorithm), runs in finished.groupby(["problem", "algorithm"], sort=False):
        home = root / f"{results.algorithms.index(algorithm) + 1}_{_file_name(algorithm)}"
        stem = f"f{ids[problem]}_{_file_name(problem)}"
        dimension, scenarios = int(results.problems.at[problem, "n_var"]), []
        for part, (lines, entries) in enumerate(_data_files(results, runs)):
            suffix = f"-{part}" if part else ""
            path = f"data_{stem}/IOHprofiler_f{ids[problem]}_DIM{dimension}{suffix}.dat"
            _files.write_text(home / path, "".join(lines))
            scenarios.append({"dimension": dimension, "path": path, "runs": entries})
        document = {
            "version": "0.3.3",
            "suite": "icop_pymoo",
            "function_id": ids[problem],
            "function_name": problem,
            "maximization": False,
            "algorithm": {"name": algorithm, "info": ""},
            "attributes": ["evaluations", "raw_y"],
            "scenarios": scenarios,
        }
        _files.write_text(home / f"IOHprofiler_{stem}.json", json.dumps(document, indent=1))


def _data_files(results: Analysis, runs: pd.DataFrame) -> list[tuple[list[str], list[Any]]]:
    """The lines of each data file, and the entries of the runs in it."""
    optimum = results.problems.at[runs["problem"].iloc[0], "optimum"]
    files: list[tuple[list[str], list[Any]]] = []
    previous = None
    for run in runs.itertuples():
        evaluations, values = results.trace(run.problem, run.algorithm, run.run)
        heights = (values - (0.0 if math.isnan(optimum) else optimum)).clip(min=-_NO_VALUE)
        # Readers split runs at evaluation 1, so it needs a row even if it was infeasible.
        rows = {1: _NO_VALUE, **dict(zip(evaluations.tolist(), heights.tolist(), strict=True))}
        at, best = list(rows.items())[-1]
        rows.setdefault(run.n_eval, best)
        # iohinspector drops a first row that equals the best of the run before it in the file.
        if not files or rows[1] == previous:
            files.append(([], []))
        previous = best
        lines, entries = files[-1]
        lines.extend(["evaluations raw_y\n", *(f"{t} {y!r}\n" for t, y in rows.items())])
        entries.append(
            {"instance": 1, "evals": run.n_eval, "best": {"evals": at, "x": [], "y": best}}
        )
    return files


def _file_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", name)[:60]
