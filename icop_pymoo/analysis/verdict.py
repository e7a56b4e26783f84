"""A study's outcome, and its caveats, in plain words."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..studies.study import OUTDATED
from .leaders import hit_counts, leaders
from .rank_tests import holm
from .statistics import ALPHA, blocks_needed, least_p

if TYPE_CHECKING:
    from .tables import Results


def count(number: int, noun: str) -> str:
    """'1 run', '2 runs'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Iterable[str], most: int = 6) -> str:
    """'A', 'A and B', 'A, B and C'; a long list is cut."""
    items = list(dict.fromkeys(names))
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def percent(share: float) -> str:
    """'37%'. Only none is 0%, and only all is 100%."""
    text = f"{share:.0%}"
    if text == "0%" and share > 0:
        return "<1%"
    return ">99%" if text == "100%" and share < 1 else text


def verdict(results: "Results") -> list[str]:
    """Sentences whose claims of significance are wrong in at most 5% of studies."""
    if results.runs.empty:
        return ["No run has finished yet."]
    overall = results.overall()
    if overall.ranks.empty:
        return ["No problem has runs of every algorithm yet, so there is nothing to compare."]
    counts = hit_counts(results)
    rates = _hit_rates(results, counts)
    if len(results.algorithms) == 1:
        return [rates, "There is no other algorithm to compare it with."]
    leading = leaders(results, counts)
    claims = _across(results, leading) if overall.enough_problems else _one_by_one(results)
    return [*claims, _who_leads(results, leading), rates, _what_is_ranked(results, counts)]


def problems_compared(results: "Results") -> str:
    """'24 problems', or '120 problems in 24 blocks'."""
    overall = results.overall()
    problems = count(len(overall.ranks), "problem")
    grouped = overall.n_blocks < len(overall.ranks)
    return f"{problems} in {count(overall.n_blocks, 'block')}" if grouped else problems


def _across(results: "Results", leading: dict[str, list[str]]) -> list[str]:
    overall, problems = results.overall(), problems_compared(results)
    beaten = _beaten(overall.pairs, list(overall.mean_ranks.index))
    if not beaten:
        return [
            f"No algorithm is significantly better than another across the {problems}. "
            "That does not show them to be equal."
        ]
    first = overall.mean_ranks.index[0]
    in_all = [a for a in results.algorithms if all(a in names for names in leading.values())]
    if not in_all:
        head = f"No algorithm leads by every measure across the {problems}."
    elif first not in in_all:
        head = (
            f"The ranks and the measures disagree across the {problems}: {first} has the best "
            "mean rank, but does not lead by every measure."
        )
    elif len(beaten.get(first, [])) == len(results.algorithms) - 1:
        head = f"{first} is best across the {problems}."
    else:
        head = f"{first} leads across the {problems}, but not significantly over all the others."
    claims = [f"By rank, {a} is significantly better than {listing(b)}." for a, b in beaten.items()]
    return [head, *claims]


def _one_by_one(results: "Results") -> list[str]:
    tests, overall = results.tests(), results.overall()
    # These sentences span all problems, so the correction must too.
    certain = tests[holm(tests["p"]) < ALPHA]
    places: dict[tuple[str, str], list[str]] = {}
    for problem, group in certain.groupby("problem", sort=False):
        for winner, losers in _beaten(group, results.algorithms).items():
            places.setdefault((winner, listing(losers)), []).append(problem)
    sentences = [
        f"On {listing(problems)}, {winner} is significantly better than {losers} by rank."
        for (winner, losers), problems in places.items()
    ]
    most = int(results.runs.groupby(["problem", "algorithm"]).size().max())
    if not sentences and least_p(most, most) * len(tests) >= ALPHA:
        sentences = ["There are too few runs to detect any difference; use 10 or more."]
    sentences = sentences or [
        "No significant difference was found. That does not show the algorithms to be equal."
    ]
    if len(overall.ranks) > 1:
        unit = " blocks" if overall.n_blocks < len(overall.ranks) else ""
        sentences.append(
            f"{problems_compared(results)} are too few to detect an overall difference; it takes "
            f"{blocks_needed(len(results.algorithms))}{unit}."
        )
    else:
        sentences.append("One problem is too few to say anything about others.")
    return sentences


def _who_leads(results: "Results", leading: dict[str, list[str]]) -> str:
    criteria: dict[tuple[str, ...], list[str]] = {}
    for criterion, names in leading.items():
        criteria.setdefault(tuple(names), []).append(criterion)
    clauses = [
        f"the algorithms are level in {listing(what)}"
        if len(names) == len(results.algorithms)
        else f"{listing(names)} {'leads' if len(names) == 1 else 'lead'} in {listing(what)}"
        for names, what in criteria.items()
    ]
    return f"Significant or not, {'; '.join(clauses)}."


def _hit_rates(results: "Results", counts: pd.DataFrame) -> str:
    if counts.empty:
        return "No optimum is known, so no run can hit one."
    counts = counts.sort_values("rate", ascending=False, kind="stable")
    where = ", where it is known" if results.problems["optimum"].isna().any() else ""
    if np.allclose(counts["rate"], counts["hits"] / counts["runs"]):
        rates = [
            f"{name} {percent(hits / runs)} ({hits:,} of {runs:,})"
            for name, hits, runs, _ in counts.itertuples()
        ]
    else:
        where += ", as a mean over problems with unequal numbers of runs"
        rates = [f"{name} {percent(rate)}" for name, rate in counts["rate"].items()]
    return f"Runs that hit the optimum{where}: {', '.join(rates)}."


def _what_is_ranked(results: "Results", counts: pd.DataFrame) -> str:
    first = "" if counts.empty else "by the evaluations to a hit, and without a hit "
    return f"Runs are ranked {first}by their final value; values within {results.precision:g} tie."


def _beaten(pairs: pd.DataFrame, order: list[str]) -> dict[str, list[str]]:
    losers = pairs["a"].where(pairs["better"] == pairs["b"], pairs["b"])
    beaten = {name: list(losers[pairs["better"] == name]) for name in order}
    return {name: others for name, others in beaten.items() if others}


def problems_to_heed(results: "Results") -> list[str]:
    """What may make the figures wrong."""
    runs, notes = results.runs, []
    if len(failed := runs[runs["status"] == "failed"]):
        cause = failed["error"].iloc[0].strip().splitlines()[-1]
        notes.append(
            f"{count(len(failed), 'run')} of {listing(failed['algorithm'])} failed, the first "
            f"with: {cause}. They rank last, and are tried again when the study is resumed."
        )
    for name, facts in results.facts.items():
        if facts.get("doubt"):
            notes.append(f"The stated optimum of {name} is not used: {facts['doubt']}.")
    if beaten := [name for name, facts in results.facts.items() if "beaten" in facts]:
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
    found = results.versions
    for library in dict.fromkeys(name for versions in found for name in versions):
        if len(seen := {versions[library] for versions in found if library in versions}) > 1:
            notes.append(f"This study mixes versions {listing(sorted(seen))} of {library}.")
    return notes


def _first_reason(runs: pd.DataFrame) -> str:
    reasons = runs["reason"].dropna()
    return f" (the first: {reasons.iloc[0]})" if len(reasons) else ""


def notes(results: "Results") -> list[str]:
    """All that a reader should know about the figures."""
    found, runs = problems_to_heed(results), results.runs
    if len(runs) < results.n_planned:
        found.append(f"The study is partial: it has {len(runs):,} of {results.n_planned:,} runs.")
    if len(
        left_out := results.problems.index.difference(results.overall().ranks.index, sort=False)
    ):
        found.append(
            f"Not every algorithm has runs on {listing(left_out)}, so overall figures leave "
            f"{'them' if len(left_out) > 1 else 'it'} out."
        )
    if len(stopped := runs[runs["status"] == "stopped"]):
        found.append(
            f"{count(len(stopped), 'run')} of {listing(stopped['algorithm'])} stopped before the "
            f"budget was spent, and were not restarted{_first_reason(stopped)}."
        )
    if len(empty := runs[runs["best_f"].isna() & (runs["status"] != "failed")]):
        found.append(
            f"{count(len(empty), 'run')} of {listing(empty['algorithm'])} found no feasible "
            "point. They rank behind all that did, and a median over mostly such runs is not drawn."
        )
    if len(unknown := results.problems.index[results.problems["optimum"].isna()]):
        found.append(
            f"The optimum of {listing(unknown)} is unknown: runs there cannot hit, are ranked by "
            "their final value, and have targets that start from the least value found."
        )
    if tiny := [name for name, each in results.precisions.items() if each != results.precision]:
        found.append(
            f"On {listing(tiny)} a typical run gains less than the precision, so two values there "
            "tie only within that share of the gain."
        )
    tests = results.tests()
    if len(weak := tests[~tests["enough_runs"].astype(bool)]):
        where = count(weak["problem"].nunique(), "problem")
        found.append(f"On {where} there are too few runs for a test there to detect anything.")
    return found
