"""What a reader must know about the hypervolumes of a study."""

from ..problems.fronts import REFERENCE
from ..running.hypervolume import DIRECTIONS, MAX_EXACT
from .tables import Analysis
from .words import count, listing


def front_notes(results: Analysis) -> list[str]:
    """How the objectives were scaled, and where the hypervolume is not exact."""
    records, runs, notes = results.records, results.runs, []
    if given := [name for name, each in records.items() if each.rescaled]:
        notes.append(f"On {listing(given)} the objectives are on a scale that was given.")
    if unknown := [n for n, each in records.items() if each.front is None and not each.rescaled]:
        notes.append(
            f"On {listing(unknown)} the front is unknown, so the objectives are scaled by the "
            "union of the whole study's fronts. Adding runs can change every hypervolume there, "
            "and they do not compare with another study's."
        )
    doubts: dict[str, list[str]] = {}
    for name, each in records.items():
        if each.doubt and each.front is None:
            doubts.setdefault(each.doubt, []).append(name)
    notes += [
        f"On {listing(names)}, pareto_front() is not used: {why}." for why, names in doubts.items()
    ]
    if sampled := [n for n, each in records.items() if each.front and each.optimum is None]:
        notes.append(
            f"On {listing(sampled)} the front is known as a sample. That gives IGD+ and the usual "
            "scale, but no optimum: runs cannot hit, and their targets start from the best run."
        )
    if len(outside := runs[runs["final_f"] >= 0]):
        notes.append(
            f"{count(len(outside), 'run')} of {listing(outside['algorithm'])} never dominated the "
            f"reference point at {REFERENCE}, on {listing(outside['problem'])}. Such a run has "
            "a hypervolume of 0, and is ranked by its distance from that point."
        )
    if any(each.n_obj > 2 for each in records.values()):
        notes.append(
            "With more than two objectives the hypervolume is taken on a grid of evaluations, so "
            "runtimes are rounded up to it."
        )
    if estimated := [name for name, each in records.items() if each.n_obj > MAX_EXACT]:
        notes.append(
            f"On {listing(estimated)}, with more than {MAX_EXACT} objectives, the hypervolume is "
            f"moocore's estimate from {DIRECTIONS:,} fixed directions, and may be off by some "
            "percent."
        )
    return notes
