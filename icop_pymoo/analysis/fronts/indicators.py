"""The fronts that runs found: their common scale, their indicators, and what they attain."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import moocore
import numpy as np

from ..._util import checks
from ...running.fronts.archive import non_dominated
from ...running.fronts.hypervolume import Scale, has_extent, trace_of
from ...running.record import Run
from ..records import ProblemRecord
from ..study_record import StudyRecord
from .scales import Union, goes_beyond


def check_has_fronts(study: StudyRecord, what: str) -> None:
    """Refuse what only a study of several objectives has."""
    if not study.kind.has_fronts:
        raise ValueError(f"{what} needs several objectives, and this study has one; see best_f")


def scaled_by_union(study: StudyRecord) -> StudyRecord:
    """Score the runs on each problem without a known front, by the front of all those runs.

    A stated front is no longer known once they go well beyond it.
    """
    problems, scales = dict(study.problems), {}
    # A run that beats an exact front does away with its optimum instead.
    inexact = [name for name, record in problems.items() if record.front_shape is None]
    for name in inexact if study.kind.has_fronts else ():
        if (union := Union.of(study.runs_on(name))) is None:
            continue
        if _is_beaten(problems[name], union.front):
            problems[name] = replace(problems[name], front=None, scale=None, front_beaten=True)
        if problems[name].scale is None:
            scales[name] = union.scale()
    return _scored(replace(study, problems=problems), scales) if scales else study


def _is_beaten(record: ProblemRecord, found: np.ndarray) -> bool:
    if record.front is None or record.scale is None:
        return False
    return goes_beyond(record.scale.apply(found), record.scale.apply(np.array(record.front)))


def rescaled(study: StudyRecord, given: Mapping[str, Any]) -> StudyRecord:
    """See `Results.rescaled`."""
    scales = {}
    for name, pair in given.items():
        record, ends = study.problems[name], checks.finite_array(f"the scale of {name!r}", pair, 2)
        if record.front_shape is not None:
            raise ValueError(f"the front of {name!r} is exact, and so is its scale; leave it out")
        if ends.shape != (2, record.n_obj) or not has_extent(*ends).all():
            raise ValueError(
                f"the scale of {name!r} must be a pair (ideal, nadir) of {record.n_obj} numbers "
                "each, with the nadir above the ideal"
            )
        scales[name] = Scale(*ends.tolist())
    marked = {name: replace(study.problems[name], rescaled=True) for name in scales}
    return _scored(replace(study, problems=study.problems | marked), scales)


def _scored(study: StudyRecord, scales: dict[str, Scale]) -> StudyRecord:
    def scored(run: Run) -> Run:
        if run.problem not in scales or run.archive is None or not len(run.archive.F):
            return run
        return run._replace(trace=trace_of(run.archive, scales[run.problem], run.n_eval))

    problems = {name: replace(study.problems[name], scale=scale) for name, scale in scales.items()}
    runs = list(map(scored, study.planned_runs))
    return replace(study, problems=study.problems | problems, runs=runs)


def igd_plus(record: ProblemRecord, front: np.ndarray) -> float:
    """IGD+ on the scaled objectives: NaN without a known front, and infinite without a point."""
    if record.front is None or record.scale is None:
        return math.nan
    if not len(front):
        return math.inf
    return moocore.igd_plus(record.scale.apply(front), record.scale.apply(np.array(record.front)))


def median_surface(fronts: Sequence[np.ndarray]) -> np.ndarray:
    """The corners of what at least half of some fronts of two objectives attain, left to right.

    An empty front attains nothing.

    Examples:
        >>> fronts = [np.array([[1.0, 3.0]]), np.array([[2.0, 2.0]]), np.empty((0, 2))]
        >>> median_surface(fronts).tolist()
        [[2.0, 3.0]]
    """
    needed, present = math.ceil(len(fronts) / 2), [front for front in fronts if len(front)]
    if not 0 < needed <= len(present):
        return np.empty((0, 2))
    sets = np.repeat(np.arange(len(present)), [len(front) for front in present])
    share = 100 * (needed - 0.5) / len(present)  # moocore rounds up to whole fronts.
    corners = moocore.eaf(np.vstack(present), sets, percentiles=[share])[:, :2]
    return corners[np.argsort(corners[:, 0])]


def section(front: np.ndarray, shown: Sequence[int], levels: np.ndarray) -> np.ndarray:
    """What a front attains in two objectives, where each of the others is at its level."""
    hidden = np.setdiff1d(np.arange(front.shape[1]), shown)
    return non_dominated(front[(front[:, hidden] <= levels[hidden]).all(axis=1)][:, list(shown)])
