"""What a reader must know about the hypervolumes of a study."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from ...problems.icop.pareto.fronts import REFERENCE
from ...running.fronts.hypervolume import DIRECTIONS, MAX_EXACT
from ...running.record import Run
from ..records import ProblemRecord
from ..words import count, listing
from .scales import Union

if TYPE_CHECKING:  # Workers load this module, and start sooner without pandas.
    import pandas as pd

# An objective is squeezed if 90% of a front's points lie in the lowest 5% of its range.
_BULK, _SQUEEZED = 0.9, 0.05

RunsOn = Callable[[str], list[Run]]  # gives the runs on the problem of this name


def doubtful_scales(records: Mapping[str, ProblemRecord], runs_on: RunsOn) -> list[str]:
    """Where runs contradict a stated front, or a steep end of their front sets its scale."""
    notes, squeezed = [], []
    if beaten := [name for name, record in records.items() if record.front_beaten]:
        notes.append(
            f"On {listing(beaten)}, runs went well beyond the stated front, so that front is not "
            "used. It is wrong or partial, or the problem is noisy."
        )
    for name, record in records.items():
        if record.scale is not None and record.front is None and not record.rescaled:
            union = Union.of(runs_on(name))
            if union and len(union.front) > 2 and _is_squeezed(record.scale.apply(union.front)):
                squeezed.append(name)
    if squeezed:
        notes.append(
            f"On {listing(squeezed)}, a few extreme points stretch the scale of the objectives. "
            "They are a real trade-off, but with them the hypervolume hardly tells the runs "
            "apart in some objective. If they do not matter to you, give a scale with "
            "results.rescaled({name: (ideal, nadir)})."
        )
    return notes


def _is_squeezed(scaled: np.ndarray) -> bool:
    bulk = np.quantile(scaled, _BULK, axis=0, method="lower")
    return bool(((bulk > 0) & (bulk < _SQUEEZED)).any())


def front_notes(records: Mapping[str, ProblemRecord], runs: "pd.DataFrame") -> list[str]:
    """How the objectives were scaled, and where the hypervolume is not exact."""
    notes = []
    if given := [name for name, each in records.items() if each.rescaled]:
        notes.append(f"On {listing(given)} the objectives are on the scale that you gave.")
    if unknown := [n for n, each in records.items() if each.front is None and not each.rescaled]:
        notes.append(
            f"On {listing(unknown)} the front is unknown, so the objectives are scaled by the "
            "union of the whole study's fronts. Adding runs can change every hypervolume there, "
            "and those hypervolumes do not compare with another study's."
        )
    doubts: dict[str, list[str]] = {}
    for name, each in records.items():
        if each.doubt and each.front is None:
            doubts.setdefault(each.doubt, []).append(name)
    notes += [
        f"On {listing(names)}, pareto_front() is not used, because {why}."
        for why, names in doubts.items()
    ]
    if sampled := [n for n, each in records.items() if each.front and each.optimum is None]:
        notes.append(
            f"On {listing(sampled)} the front is known as a sample of points. The sample sets the "
            "scale and gives IGD+ (the inverted generational distance plus), but no exact "
            "hypervolume. So runs cannot hit, and the targets are quantiles of their own values."
        )
    if len(outside := runs[runs["final_f"] >= 0]):
        notes.append(
            f"{count(len(outside), 'run')} of {listing(outside['algorithm'])} never dominated the "
            f"reference point at {REFERENCE}, on {listing(outside['problem'])}. Such a run has "
            "a hypervolume of 0, and is ranked by how far it is from dominating that point."
        )
    if any(each.n_obj > 2 for each in records.values()):
        notes.append(
            "With more than two objectives the hypervolume is computed on a grid of evaluations, "
            "so each runtime is rounded up to the next point of that grid."
        )
    if estimated := [name for name, each in records.items() if each.n_obj > MAX_EXACT]:
        notes.append(
            f"On {listing(estimated)}, with more than {MAX_EXACT} objectives, the hypervolume is "
            f"moocore's estimate from {DIRECTIONS:,} fixed directions, and may be off by some "
            "percent."
        )
    return notes
