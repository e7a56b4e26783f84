"""Hitting times over a grid of parameters."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .tables import Analysis, study_of

Grid = dict[str, dict[str, Any]]  # the parameters of each problem or algorithm, by its name
COLUMNS = ("problem", "algorithm", "budget", "runs", "hits", "q25", "median", "q75", "mean", "ert")


@dataclass(frozen=True)
class RuntimeTable:
    """A row for each point of a grid, and the names of the grid's axes."""

    table: pd.DataFrame
    parameters: list[str]


def hitting_times(results: Analysis, problems: Grid, algorithms: Grid) -> pd.DataFrame:
    """A row for each problem and algorithm. A run that was cut off counts as infinitely long.

    A problem whose optimum was given up during the study has no hitting times.
    """
    ert = results.summary().set_index(["problem", "algorithm"])["ert"]
    rows = []
    for (name, label), runs in results.runs.groupby(["problem", "algorithm"], sort=False):
        times = runs["hit_evaluation"].to_numpy()
        if study_of(results).problems[name].optimum is not None:
            times = np.where(np.isnan(times), np.inf, times)
        q25, q75 = np.quantile(times, [0.25, 0.75], method="inverted_cdf")
        rows.append(
            {
                **problems[name],
                **algorithms[label],
                "problem": name,
                "algorithm": label,
                "budget": results.problems.at[name, "budget"],
                "runs": len(times),
                "hits": np.isfinite(times).sum(),
                "q25": q25,
                "median": np.median(times),
                "q75": q75,
                "mean": runs["hit_evaluation"].mean(skipna=False),
                "ert": ert[name, label],
            }
        )
    return pd.DataFrame(rows)
