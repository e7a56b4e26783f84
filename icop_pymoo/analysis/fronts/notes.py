"""What a reader must know about the hypervolumes of a study."""

import numpy as np

from ...problems.icop.pareto.fronts import REFERENCE
from ...running.fronts.archive import non_dominated
from ...running.fronts.hypervolume import DIRECTIONS, MAX_EXACT
from ..tables import Analysis
from ..words import count, listing

_BULK, _SQUEEZED = 0.9, 0.05  # So large a share of a union is squeezed into so little of its range.


def doubtful_scales(results: Analysis) -> list[str]:
    """Where runs contradict a stated front, or a steep end of a union sets its scale."""
    notes, squeezed = [], []
    if beaten := [name for name, record in results.records.items() if record.front_beaten]:
        notes.append(
            f"On {listing(beaten)}, runs went well beyond the stated front. So that is wrong or "
            "partial, or the problem is noisy, and the front is not used."
        )
    for name, record in results.records.items():
        if record.scale is not None and record.front is None and not record.rescaled:
            fronts = [F for each in results.algorithms for F in results.fronts(name, each)]
            union = non_dominated(np.vstack([np.empty((0, record.n_obj)), *fronts]))
            if len(union) > 2 and _is_squeezed(record.scale.apply(union)):
                squeezed.append(name)
    if squeezed:
        notes.append(
            f"On {listing(squeezed)}, a few far points set the nadir. They are a real trade-off, "
            "but the hypervolume hardly tells the runs apart in some objective. If they do not "
            "matter, give a scale with results.rescaled({name: (ideal, nadir)})."
        )
    return notes


def _is_squeezed(scaled: np.ndarray) -> bool:
    bulk = np.quantile(scaled, _BULK, axis=0, method="lower")
    return bool(((bulk > 0) & (bulk < _SQUEEZED)).any())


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
