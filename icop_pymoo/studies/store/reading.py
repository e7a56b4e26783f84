"""The store's rows as fingerprints, and as the records that the analysis takes."""

import json
from typing import Any

from ...analysis.records import ProblemRecord
from ...analysis.study_record import StudyRecord
from ...problems.external.ioh_problem import BBOB, BBOB_GROUPS
from ...running.fronts.hypervolume import Scale
from ...running.metering.score import Repeat
from ...spaces.bits import Bits
from ..identity.fingerprints.description import Node
from ..identity.fingerprints.outline import seeds_of
from .database import Contents, PairRow, ProblemRow


def fingerprint_of(contents: Contents, text_id: str) -> Any:
    """A stored fingerprint: a list of nodes, or in version 1 a mapping."""
    stored = json.loads(contents.texts[text_id].json)
    return stored if isinstance(stored, dict) else [Node(*node) for node in stored]


def row_fingerprint(contents: Contents, row: ProblemRow | PairRow) -> Any:
    """That of a row's problem or algorithm. In version 1 a problem's held two facts as well."""
    stored = fingerprint_of(contents, row.fingerprint)
    if isinstance(stored, dict) and isinstance(row, ProblemRow):
        facts = json.loads(row.facts)
        extra = {"budget": str(facts["budget"]), "optimum": f"{facts['optimum'] or 0:.12g}"}
        return {path: text for path, text in stored.items() if extra.get(path) != text}
    return stored


def exempt_paths(stored: str | None) -> set[str]:
    """The paths in a row's `exempt`."""
    return set(json.loads(stored or "[]"))


def finished_pairs(contents: Contents) -> dict[tuple[str, str], None]:
    """Each problem and algorithm with a run that did not fail, in order."""
    runs = contents.runs.values()
    return {(run.problem, run.algorithm): None for run in runs if run.status != "failed"}


def facts_text(record: ProblemRecord) -> str:
    """A problem's record, as its row holds it."""
    return json.dumps(vars(record))


def problem_record(contents: Contents, name: str) -> ProblemRecord:
    """The inverse of `facts_text`, for the rows of any version."""
    row = contents.problems[name]
    facts = json.loads(row.facts)
    if "binary" in facts:  # Version 1 has it in place of the space.
        facts["space"] = Bits.name if facts.pop("binary") else None
    if "block" not in facts:  # Version 1 has it only in the fingerprint.
        settings = json.loads(contents.texts[row.fingerprint].json)
        if settings.get("class") == "BBOB" and "function" in settings:
            function, instance = int(settings["function"]), int(settings["instance"])
            facts.update(function=function, instance=instance, group=BBOB_GROUPS[function])
            facts.update(block=BBOB.block(function), bbob=True)
    if "seeds" not in facts:
        facts["seeds"] = seeds_of(fingerprint_of(contents, row.fingerprint))
    if facts.get("repeat") is not None:
        facts["repeat"] = Repeat(*facts["repeat"])
    if facts.get("scale") is not None:
        facts["scale"] = Scale(*facts["scale"])
    return ProblemRecord(**facts)


def study_record(contents: Contents) -> StudyRecord:
    """All that a store holds. One that has no runs yet may lack its settings too."""
    settings = {row.name: json.loads(row.value) for row in contents.settings.values()}
    return StudyRecord(
        problems={name: problem_record(contents, name) for name in contents.problems},
        planned={pair: row.runs for pair, row in contents.pairs.items()},
        runs=list(contents.runs.values()),
        seed=settings.get("seed", 0),
        precision=settings.get("precision", 0.0),
    )
