"""A study's caveats, in plain words."""

import pandas as pd

from .fronts.notes import doubtful_scales, front_notes
from .records import OUTDATED, ProblemRecord
from .tables import Analysis
from .words import count, listing


def serious_notes(results: Analysis) -> list[str]:
    """What may make the figures wrong."""
    runs, notes = results.runs, []
    if len(failed := runs[runs["status"] == "failed"]):
        cause = failed["error"].iloc[0].strip().splitlines()[-1]
        notes.append(
            f"{count(len(failed), 'run')} of {listing(failed['algorithm'])} failed, the first "
            f"with: {cause}. They rank last, and are tried again when the study is resumed."
        )
    for name, problem in results.records.items():
        if problem.doubt and problem.n_obj == 1:
            notes.append(f"The stated optimum of {name} is not used: {problem.doubt}.")
        if problem.repeat is not None:
            notes.append(_noise(name, problem, results.precision))
    for algorithm in results.algorithms:
        if where := [name for name, each in results.records.items() if algorithm in each.strayed]:
            notes.append(
                f"{algorithm} found its best points on {listing(where)} outside the bounds or the "
                "space, and they do not count. Keep it inside, for example with x.clip(xl, xu)."
            )
    if beaten := [name for name, problem in results.records.items() if problem.beaten is not None]:
        notes.append(
            f"Runs beat the stated optimum of {listing(beaten)}, so it is wrong and is not used."
        )
    if len(beyond := runs[runs["beats_optimum"] & (runs["status"] == "hit")]):
        notes.append(
            f"Runs beat the stated optimum of {listing(beyond['problem'])}, so it is wrong, and "
            "so are the hits counted there. Resume the study to have those runs made again."
        )
    if len(outdated := runs[runs["reason"] == OUTDATED]):
        notes.append(
            f"{count(len(outdated), 'run')} of {listing(outdated['algorithm'])} went by an optimum "
            "that has changed since, and count as stopped. Resume the study with those algorithms "
            "to have them made again."
        )
    if results.multi_objective:
        notes += doubtful_scales(results)
    if len(lost := runs[runs["best_f"].notna() & runs["final_f"].isna()]):
        notes.append(
            f"{count(len(lost), 'run')} of {listing(lost['algorithm'])} would hand back a point "
            "that is infeasible, outside the bounds or without a value. They rank behind all runs "
            "that would hand back a valid point."
        )
    if older := [n for n, each in results.records.items() if each.sd and n not in results.noisy]:
        notes.append(
            f"The file does not say which points the runs on {listing(older)} would hand back, so "
            "they are ranked by the best points that they visited, which favours random search. "
            "Resume the study to have those runs made again."
        )
    if misled := [
        name
        for name, each in results.records.items()
        if each.has_failures and name in results._with_older_runs
    ]:
        notes.append(
            f"Some points of {listing(misled)} have no value, and runs of an earlier release saw "
            "NaN there, which misleads many algorithms. Resume the study with those algorithms to "
            "have their runs made again."
        )
    found = results.versions
    for library in dict.fromkeys(name for versions in found for name in versions):
        if len(seen := {versions[library] for versions in found if library in versions}) > 1:
            notes.append(f"This study mixes versions {listing(sorted(seen))} of {library}.")
    return notes


def _noise(name: str, problem: ProblemRecord, precision: float) -> str:
    assert problem.repeat is not None
    if problem.too_noisy(precision):
        outcome = "No hit can be trusted, so its optimum is not used, and its best values are"
    else:
        outcome = "Only hits that clear that difference count, but its best values are"
    return (
        f"{name} is noisy: a point that seemed a hit gave {problem.repeat.first:.12g}, and then a "
        f"different value, {problem.repeat.second:.12g}. {outcome} partly luck. To score true "
        "values, wrap the noise-free problem in Noisy."
    )


def _first_reason(runs: pd.DataFrame) -> str:
    reasons = runs["reason"].dropna()
    return f" (the first: {reasons.iloc[0]})" if len(reasons) else ""


def notes(results: Analysis) -> list[str]:
    """All that a reader should know about the figures."""
    found, runs = serious_notes(results), results.runs
    if len(runs) < results.n_planned:
        found.append(f"The study is partial: it has {len(runs):,} of {results.n_planned:,} runs.")
    if results.cut:
        found.append(
            "The runs were cut from longer ones. An algorithm that plans by its budget, as L-SHADE "
            "does, would have run otherwise."
        )
    if results.noisy:
        found.append(
            f"On {listing(results.noisy)} the algorithms saw noise. Ranks and final values are the "
            "true values of what a run would hand back. Hits, targets and convergence curves go by "
            "the true values of the points that it visited, whether or not it could tell."
        )
    left_out = results.problems.index.difference(results.overall().ranks.index, sort=False)
    if len(left_out):
        found.append(
            f"Not every algorithm has runs on {listing(left_out)}, so overall figures leave "
            f"{'them' if len(left_out) > 1 else 'it'} out."
        )
    if len(stopped := runs[runs["status"] == "stopped"]):
        found.append(
            f"{count(len(stopped), 'run')} of {listing(stopped['algorithm'])} stopped before the "
            f"budget was spent, and were not restarted{_first_reason(stopped)}. See Restarted."
        )
    if len(empty := runs[runs["best_f"].isna() & (runs["status"] != "failed")]):
        found.append(
            f"{count(len(empty), 'run')} of {listing(empty['algorithm'])} found no feasible "
            "point with a finite value. They rank behind all that did, by their least violation, "
            "and a median over mostly such runs is not drawn."
        )
    if results.multi_objective:
        found += front_notes(results)
    elif len(unknown := results.problems.index[results.problems["optimum"].isna()]):
        found.append(
            f"The optimum of {listing(unknown)} is unknown: runs there cannot hit, are ranked by "
            "their final value, and have targets that are quantiles of the runs' values."
        )
    if tiny := [name for name, each in results.precisions.items() if each != results.tie]:
        found.append(
            f"On {listing(tiny)} a typical run gains less than the precision, so two values there "
            "tie only within that share of the gain."
        )
    tests = results.tests()
    if len(weak := tests[~tests["enough_runs"].astype(bool)]):
        where = count(weak["problem"].nunique(), "problem")
        found.append(f"On {where} there are too few runs for a test there to detect anything.")
    return found
