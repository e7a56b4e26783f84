"""A study's caveats, in plain words."""

from collections.abc import Callable

import pandas as pd

from ..running.record import OUTDATED
from .records import ProblemRecord
from .tables import Analysis, study_of
from .words import count, listing

_RESUME = "Resume the study to have those runs made again."


def serious_notes(results: Analysis) -> list[str]:
    """What may make the figures wrong."""
    study, runs, notes = study_of(results), results.runs, []

    def where(holds: Callable[[ProblemRecord], object]) -> list[str]:
        return [name for name, record in study.problems.items() if holds(record)]

    if len(failed := runs[runs["status"] == "failed"]):
        cause = failed["error"].iloc[0].strip().splitlines()[-1]
        notes.append(
            f"{_these(failed)} failed, the first with: {cause}. Failed runs rank last, and are "
            "tried again when the study is resumed."
        )
    notes += study.kind.serious_notes(study.problems, study.runs_on)
    for name in where(lambda record: record.repeat):
        notes.append(_noise(name, study.problems[name], study.precision))
    for algorithm in study.algorithms:
        if strayed := [name for name, each in study.problems.items() if algorithm in each.strayed]:
            notes.append(
                f"{algorithm} found its best points on {listing(strayed)} outside the bounds or "
                "the space, and those points do not count. Keep the algorithm inside, for example "
                "with x.clip(xl, xu)."
            )
    if beaten := where(lambda record: record.beaten is not None):
        notes.append(
            f"Runs beat the stated optimum of {listing(beaten)}, so that optimum is wrong and is "
            "not used."
        )
    if len(beyond := runs[runs["beats_optimum"] & (runs["status"] == "hit")]):
        notes.append(
            f"Runs beat the stated optimum of {listing(beyond['problem'])}, so that optimum is "
            f"wrong, and so are the hits counted there. {_RESUME}"
        )
    if len(outdated := runs[runs["reason"] == OUTDATED]):
        notes.append(
            f"The known optimum has changed since {_these(outdated)} ended, so their hits or "
            f"misses no longer hold, and each has the status 'stopped'. {_RESUME}"
        )
    if len(lost := runs[runs["best_f"].notna() & runs["final_f"].isna()]):
        notes.append(
            f"{_these(lost)} ended by recommending a point that is infeasible, outside the "
            "bounds or without a value. Such runs rank behind all that recommend a valid point."
        )
    if older := [name for name in where(lambda record: record.sd) if name not in study.noisy]:
        notes.append(
            f"The file does not say which points the runs on {listing(older)} recommend. So "
            "those runs are ranked by the best points that they visited, which favours random "
            f"search. {_RESUME}"
        )
    if misled := [n for n in where(lambda each: each.has_failures) if n in study.with_older_runs]:
        notes.append(
            f"Some points of {listing(misled)} have no value. Runs of an earlier release saw NaN "
            f"there, which misleads many algorithms. {_RESUME}"
        )
    found = results.versions
    for library in dict.fromkeys(name for versions in found for name in versions):
        if len(seen := {versions[library] for versions in found if library in versions}) > 1:
            notes.append(f"This study mixes versions {listing(sorted(seen))} of {library}.")
    return notes


def _these(runs: pd.DataFrame) -> str:
    """'3 runs of DE and PSO'."""
    return f"{count(len(runs), 'run')} of {listing(runs['algorithm'])}"


def _noise(name: str, problem: ProblemRecord, precision: float) -> str:
    assert problem.repeat is not None
    if problem.too_noisy(precision):
        outcome = "No hit can be trusted, so the optimum is not used."
    else:
        outcome = "A hit counts only if noise of that size could not have caused it."
    return (
        f"{name} is noisy: a point that seemed a hit gave {problem.repeat.first:.12g}, and then a "
        f"different value, {problem.repeat.second:.12g}. {outcome} The best values are partly "
        "luck. To score true values, wrap the noise-free problem in Noisy."
    )


def notes(results: Analysis) -> list[str]:
    """All that a reader should know about the figures."""
    study, runs, found = study_of(results), results.runs, serious_notes(results)
    if len(runs) < results.n_planned:
        found.append(f"The study is partial: it has {len(runs):,} of {results.n_planned:,} runs.")
    if study.cut:
        found.append(
            "The runs were cut from longer ones. An algorithm that plans by its budget, as L-SHADE "
            "does, would have searched differently with this budget."
        )
    if study.noisy:
        found.append(
            f"On {listing(study.noisy)} the algorithms saw noise. Ranks and final values use the "
            "true value of the point that a run recommends at its end. Hits, targets and "
            "convergence curves use the true values of all points that the run evaluated."
        )
    left_out = results.problems.index.difference(results.overall().ranks.index, sort=False)
    if len(left_out):
        found.append(
            f"Not every algorithm has runs on {listing(left_out)}, so overall figures leave "
            f"{'them' if len(left_out) > 1 else 'it'} out."
        )
    if len(stopped := runs[runs["status"] == "stopped"]):
        reasons = stopped["reason"].dropna()
        why = f" (the first: {reasons.iloc[0]})" if len(reasons) else ""
        found.append(
            f"{_these(stopped)} stopped before the budget was spent{why}. To use the whole budget, "
            "wrap the algorithm in Restarted."
        )
    if len(empty := runs[runs["best_f"].isna() & (runs["status"] != "failed")]):
        found.append(
            f"{_these(empty)} found no feasible point with a finite value. Such runs rank behind "
            "all that did, in the order of their least constraint violation. Where most runs have "
            "no feasible point, the plots draw no median."
        )
    found += study.kind.notes(study.problems, runs)
    if tiny := [name for name, tie in study.ties.items() if tie != study.tie]:
        found.append(
            f"On {listing(tiny)} a typical run gains less than the precision. So the tolerance for "
            "ties there is scaled by the median run's improvement."
        )
    tests = results.tests()
    if len(weak := tests[~tests["enough_runs"].astype(bool)]):
        problems = count(weak["problem"].nunique(), "problem")
        found.append(f"On {problems} there are too few runs for a test to detect any difference.")
    return found
