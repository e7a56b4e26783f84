"""A part of a study: some problems, some algorithms, or the start of each run."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from .._util import checks
from ..running.fronts.hypervolume import cut_trace
from ..running.record import OUTDATED, REASONS, Run
from .records import ProblemRecord
from .study_record import StudyRecord
from .words import count, listing

# Functions are given a row of the table of problems, with its columns and `name` as attributes.
Problems = str | Iterable[str] | Iterable[bool] | Callable[[Any], bool]
Budget = int | Callable[[Any], float]


def rows(table: pd.DataFrame) -> dict[str, SimpleNamespace]:
    """Each problem's row, as users' functions are given it."""
    named = table.assign(name=table.index)
    return {name: SimpleNamespace(**row) for name, row in named.to_dict("index").items()}


def chosen_problems(table: pd.DataFrame, wanted: Problems) -> list[str]:
    """The names that a user asks for, in the study's order."""
    if callable(wanted):
        if checks.binding_fault(wanted, None) is not None:
            raise TypeError(
                "a function that selects problems takes one row: lambda p: p.n_var == 5"
            )
        wanted = [name for name, row in rows(table).items() if wanted(row)]
    elif isinstance(wanted, pd.DataFrame):
        wanted = wanted.index
    elif isinstance(wanted, pd.Series) and pd.api.types.is_bool_dtype(wanted):
        wanted = wanted.index[wanted]
    elif isinstance(wanted, list | np.ndarray) and pd.api.types.infer_dtype(wanted) == "boolean":
        if len(wanted) != len(table):
            raise ValueError(
                f"the mask has {len(wanted)} entries for {len(table)} problems; give one each"
            )
        wanted = table.index[wanted]
    names = set(known("problem", wanted, table.index))
    return [name for name in table.index if name in names]


def known(what: str, wanted: Any, valid: Collection[str]) -> list[str]:
    """One name or several, which must be in the study, in the order given."""
    names = checks.one_or_several(wanted)
    for name in names:
        if not isinstance(name, str) or name not in valid:
            raise ValueError(f"there is no {what} {checks.brief(name)}; there are {listing(valid)}")
    if not names:
        raise ValueError(f"the slice is empty: it has no {what}; there are {listing(valid)}")
    return list(dict.fromkeys(names))


def budgets(table: pd.DataFrame, budget: Budget) -> dict[str, int]:
    """The smaller budget of each problem."""
    found = {}
    for name, row in rows(table).items():
        found[name] = checks.integer("budget", budget(row) if callable(budget) else budget)
        if found[name] > row.budget:
            raise ValueError(
                f"a budget of {found[name]:,} is above the study's, which is {row.budget:,} on "
                f"{name!r}; ask for less, leave that problem out, or run a longer study"
            )
    return found


def part(study: StudyRecord, problems: list[str], algorithms: list[str]) -> StudyRecord:
    """The runs of these algorithms on these problems."""
    pairs = ((problem, algorithm) for algorithm in algorithms for problem in problems)
    planned = {pair: study.planned[pair] for pair in pairs if pair in study.planned}
    if not planned:
        raise ValueError(
            f"the slice is empty: {listing(algorithms)} did not run on {listing(problems)}"
        )
    used = {problem for problem, _ in planned}
    return replace(
        study,
        problems={name: study.problems[name] for name in problems if name in used},
        planned=planned,
        runs=[run for run in study.runs if (run.problem, run.algorithm) in planned],
    )


def renamed(study: StudyRecord, names: dict[str, str]) -> StudyRecord:
    """The study with other names for its algorithms. `names` has one for each."""
    if len(set(names.values())) < len(names):
        raise ValueError(f"two algorithms would have the same name: {listing(names.values())}")
    return replace(
        study,
        problems={
            name: replace(old, strayed=[names[each] for each in old.strayed if each in names])
            for name, old in study.problems.items()
        },
        planned={(problem, names[old]): runs for (problem, old), runs in study.planned.items()},
        runs=[r._replace(algorithm=names[r.algorithm]) for r in study.runs if r.algorithm in names],
    )


def shortened(study: StudyRecord, allowed: dict[str, int]) -> StudyRecord:
    """The study as if each problem had had this budget."""
    cut = any(allowed[name] < record.budget for name, record in study.problems.items())
    return replace(
        study,
        problems={name: replace(old, budget=allowed[name]) for name, old in study.problems.items()},
        runs=[
            _shortened(run, study.problems[run.problem], allowed[run.problem], study.precision)
            for run in study.runs
        ],
        cut=study.cut or cut,
    )


def _shortened(run: Run, problem: ProblemRecord, budget: int, precision: float) -> Run:
    if run.n_eval < budget or (run.status == "failed" and budget == problem.budget):
        return run
    trace, hit = run.trace.until(budget), run.hit_evaluation
    if run.archive is not None and problem.scale is not None:
        trace = cut_trace(run.trace, run.archive, problem.scale, budget)
        hit = trace.hit_evaluation(problem.hit_value(precision))
    elif run.status == "failed":  # It failed later, perhaps after a hit.
        hit = None if problem.repeat else trace.hit_evaluation(problem.hit_value(precision))
    if run.reason != OUTDATED:
        hit = None if hit is None or hit > budget else hit
        status = "budget" if hit is None else "hit"
        run = run._replace(status=status, reason=REASONS[status], hit_evaluation=hit, error=None)
    return run._replace(
        n_eval=budget,
        trace=trace,
        best_x=run.best_x if len(trace.values) == len(run.trace.values) else None,
        seconds=run.seconds if run.n_eval == budget else None,
        archive=None if run.archive is None else run.archive.until(budget),
        violations=None if run.violations is None else run.violations.until(budget),
        recommended=None if run.recommended is None else run.recommended.until(budget),
    )


def grouped(table: pd.DataFrame, column: str) -> dict[Any, list[str]]:
    """The problems by their value in a column: numbers in rising order, then names as they come."""
    groups: dict[Any, list[str]] = {}
    for name, value in table[column].to_dict().items():
        groups.setdefault(f"no {column}" if pd.isna(value) else value, []).append(name)
    order = sorted(groups, key=lambda value: (1, 0) if isinstance(value, str) else (0, value))
    return {value: groups[value] for value in order}


def title(column: str, value: Any) -> str:
    """What a slice is called above a plot."""
    if column == "n_var":
        return f"{value}-D"
    if column == "n_obj":
        return count(value, "objective")
    if isinstance(value, str):
        return value
    return f"{column} {value:.12g}" if isinstance(value, float) else f"{column} {value}"
