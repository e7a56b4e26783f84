"""Mean ranks as the budget grows."""

import numpy as np
import pandas as pd
from scipy import stats

from ..final_values import final_values, least_violations
from ..metrics import Standing
from ..tables import Analysis, study_of

_GRID = 40  # budgets at which ranks are taken: enough for a smooth line


def ranks_by_budget(results: Analysis) -> pd.DataFrame:
    """See `Results.ranks_by_budget`."""
    overall = results.overall()
    if overall.ranks.empty:
        raise ValueError("no problem has runs of every algorithm yet, so there are no ranks")
    axis, units = _axis(results.problems.loc[overall.ranks.index])
    ranks = {
        problem: _ranks(results, problem, runs, np.maximum(np.round(axis * units[problem]), 1))
        for problem, runs in results.runs.groupby("problem", sort=False)
        if problem in units
    }
    tables = np.array(list(ranks.values())).swapaxes(0, 1)  # by budget, problem and algorithm
    means = [
        overall.mean_of(pd.DataFrame(each, list(ranks), results.algorithms)) for each in tables
    ]
    return pd.DataFrame(means, axis)


def _axis(problems: pd.DataFrame) -> tuple[pd.Index, pd.Series]:
    """The budgets in a unit that all problems share, and how many evaluations that is on each."""
    budget = problems["budget"]
    for name, units in (
        ("evaluations", budget // budget),
        ("evaluations / dimension", problems["n_var"]),
    ):
        if (ends := budget / units).nunique() == 1:
            end = ends.iloc[0]
            steps = np.geomspace(1, max(end, 1), _GRID).round()
            return pd.Index([*np.unique(steps[steps < end]), end], name=name), units
    return pd.Index(np.geomspace(1 / budget.min(), 1, _GRID), name="share of the budget"), budget


def _ranks(results: Analysis, problem: str, runs: pd.DataFrame, budgets: pd.Index) -> np.ndarray:
    """The algorithms' ranks on one problem, with a row for each budget."""
    study, at = study_of(results), budgets.to_numpy()
    record, held = study.problems[problem], study.runs_on(problem)
    finals = np.array([final_values(run, record, at) for run in held])
    violations = np.array([least_violations(run, at) for run in held])
    hit_at, failed = runs["hit_evaluation"].to_numpy(), (runs["status"] == "failed").to_numpy()
    failed_at = np.where(failed, np.minimum(runs["n_eval"] + 1, record.budget), np.inf)
    own = [(runs["algorithm"] == name).to_numpy() for name in results.algorithms]
    means = []
    for budget, final, violation in zip(at, finals.T, violations.T, strict=True):
        standing = Standing.by(hit_at <= budget, failed_at <= budget, hit_at, final, violation)
        rank = standing.ranks(study.ties[problem])
        means.append([rank[each].mean() for each in own])
    return stats.rankdata(means, axis=1)
