"""Between the store's rows and the records that the analysis takes."""

import json
from functools import cache
from typing import Any

from ..analysis.records import ProblemRecord, RunRecord, StudyRecord
from ..problems.ioh_problem import BBOB, BBOB_GROUPS
from ..running.archive import Archive
from ..running.hypervolume import Scale
from ..running.score import Repeat
from ..spaces.bits import Bits
from .store import Contents, RunRow

FIXED = "fixed algorithms"  # the name of a row among the settings


def fixed_algorithms(contents: Contents) -> set[str]:
    """Those that were given as one object for all problems. Version 1 does not say."""
    return set(json.loads(contents.settings[FIXED].value)) if FIXED in contents.settings else set()


def facts_text(record: ProblemRecord) -> str:
    """A problem's record, as its row holds it."""
    return json.dumps(vars(record))


def problem_record(contents: Contents, name: str) -> ProblemRecord:
    """The inverse of `facts_text`, for the rows of any version."""
    row = contents.problems[name]
    facts = json.loads(row.facts)
    if "binary" in facts:  # in place of the space
        facts["space"] = Bits.name if facts.pop("binary") else None
    if "block" not in facts:  # Version 1 has it only in the fingerprint.
        settings = json.loads(contents.texts[row.fingerprint].json)
        if settings.get("class") == "BBOB" and "function" in settings:
            function, instance = int(settings["function"]), int(settings["instance"])
            facts.update(function=function, instance=instance, group=BBOB_GROUPS[function])
            facts.update(block=BBOB.block(function), bbob=True)
    if facts.get("repeat") is not None:
        facts["repeat"] = Repeat(*facts["repeat"])
    if facts.get("scale") is not None:
        facts["scale"] = Scale(*facts["scale"])
    return ProblemRecord(**facts)


def run_records(contents: Contents) -> list[RunRecord]:
    """All runs."""
    n_obj = cache(lambda name: problem_record(contents, name).n_obj)

    def record(row: RunRow) -> RunRecord:
        archive = (
            None if row.archive is None else Archive.from_bytes(row.archive, n_obj(row.problem))
        )
        decoded: dict[str, Any] = {
            "versions": contents.texts[row.versions].json,
            "archive": archive,
        }
        return RunRecord(**{name: getattr(row, name) for name in RunRecord._fields} | decoded)

    return list(map(record, contents.runs.values()))


def study_record(contents: Contents) -> StudyRecord:
    """All that a store holds. One that has no runs yet may lack its settings too."""
    settings = {row.name: json.loads(row.value) for row in contents.settings.values()}
    return StudyRecord(
        problems={name: problem_record(contents, name) for name in contents.problems},
        planned={pair: row.runs for pair, row in contents.pairs.items()},
        runs=run_records(contents),
        seed=settings.get("seed", 0),
        precision=settings.get("precision", 0.0),
    )
