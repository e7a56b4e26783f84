"""Which algorithms lead in hits, in speed and in final values."""

import pandas as pd

from . import metrics
from .metrics import Standing
from .statistics.comparisons import DECIMALS, algorithm_ranks
from .tables import Analysis, study_of

HITS, ERT, AREA, FINAL = "hits", "ert", "area", "final values"  # the criteria


def hit_counts(results: Analysis) -> pd.DataFrame:
    """Each algorithm's `hits`, `runs` and `rate`, on the compared problems with a known optimum.

    Each problem weighs the same in the rate, whatever its number of runs.
    """
    known = results.problems["optimum"].loc[results.overall().ranks.index].dropna().index
    runs = results.runs[results.runs["problem"].isin(known)]
    hit = (runs["status"] == "hit").groupby([runs["algorithm"], runs["problem"]], sort=False)
    cells = pd.DataFrame({"hits": hit.sum(), "runs": hit.size(), "rate": hit.mean()})
    return cells.groupby("algorithm", sort=False).agg(
        {"hits": "sum", "runs": "sum", "rate": "mean"}
    )


def leaders(results: Analysis, counts: pd.DataFrame) -> dict[str, list[str]]:
    """The leaders by each criterion that applies, significant or not.

    Speed is ranked by ERT on the problems that some run hit. If none did, it is ranked by the area
    over the convergence curve. `counts` is the table of `hit_counts`.
    """
    overall = results.overall()
    study, final, ert = study_of(results), {}, {}
    for problem, runs in results.runs.groupby("problem", sort=False):
        if problem in overall.ranks.index:
            # If runs go on after a hit, those that hit do not tie.
            ended = runs if study.kind.hit_ends_run else runs.replace({"status": {"hit": "budget"}})
            rank = Standing.of(ended, timed=False).ranks(study.ties[problem])
            final[problem] = algorithm_ranks(runs, rank)
            if (hit := (runs["status"] == "hit").to_numpy()).any():
                cost = metrics.spent(runs, study.problems[problem].budget)
                labels = runs["algorithm"].to_numpy()
                own = {name: labels == name for name in study.algorithms}
                ert[problem] = {name: metrics.ert(cost[at], hit[at]) for name, at in own.items()}
    if ert:
        scores = {HITS: -counts["rate"]}
        scores[ERT] = overall.mean_of(pd.DataFrame(ert).T.rank(axis=1))
    else:
        area = results.summary().pivot(index="problem", columns="algorithm", values="aocc")
        area = area.loc[overall.ranks.index].round(DECIMALS)
        scores = {AREA: overall.mean_of(area.rank(axis=1, ascending=False))}
    scores[FINAL] = overall.mean_of(pd.DataFrame(final).T)
    return {
        criterion: [a for a in results.algorithms if score[a] <= score.min() + 10.0**-DECIMALS]
        for criterion, score in scores.items()
    }
