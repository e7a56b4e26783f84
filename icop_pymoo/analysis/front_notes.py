"""What a reader must know about the hypervolumes of a study."""

from ..problems.fronts import REFERENCE
from ..running.hypervolume import DIRECTIONS, MAX_EXACT
from .tables import Analysis
from .words import count, listing


def front_notes(results: Analysis) -> list[str]:
    """How the objectives were scaled, and where the hypervolume is not exact."""
    records, runs, notes = results.records, results.runs, []
    if unknown := [name for name, each in records.items() if each.front is None]:
        notes.append(
            f"The front of {listing(unknown)} is unknown, so the objectives are scaled by the "
            "union of the whole study's fronts. Adding runs can change every hypervolume there, "
            "and they do not compare with another study's."
        )
    doubts: dict[str, list[str]] = {}
    for name, each in records.items():
        if each.doubt and each.front is None:
            doubts.setdefault(each.doubt, []).append(name)
    notes += [
        f"The front that {listing(names)} may state is not used: {why}."
        for why, names in doubts.items()
    ]
    if sampled := [n for n, each in records.items() if each.front and each.optimum is None]:
        notes.append(
            f"The front of {listing(sampled)} is known as a sample. It gives the scale and IGD+, "
            "but no optimum: runs there cannot hit, and their targets start from the best run."
        )
    if len(outside := runs[runs["best_f"] >= 0]):
        notes.append(
            f"{count(len(outside), 'run')} of {listing(outside['algorithm'])} never dominated the "
            f"reference point at {REFERENCE}, on {listing(outside['problem'])}. Their hypervolume "
            "is 0, and they are ranked by their distance from that point."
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
