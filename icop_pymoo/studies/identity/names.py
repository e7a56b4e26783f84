"""One name is one thing, also where two calls or two files have no problem in common."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ...analysis.records import ProblemRecord
from ...analysis.words import listing
from ..store.database import Contents
from ..store.reading import exempt_paths, fingerprint_of, problem_record
from .evidence import landmarks_change
from .fingerprints.changes import changes, in_words, path_digests, summary
from .fingerprints.description import Fingerprint
from .fingerprints.outline import AnyFingerprint, baseline_editions, class_of, has_own_code
from .opening import Digests, first_difference

FIXED, ALGORITHMS = "fixed algorithms", "algorithms"  # the names of rows among the settings
DEPENDS_ON_PROBLEM = "If it depends on the problem, give compare one function that makes it"
OLDER_BASELINE = "some runs are those of an earlier release's baseline, which searched otherwise"
_NORMALISED = {"MOEAD": "NormalisedMOEAD", "NSGA3": "NormalisedNSGA3"}


class AlgorithmRecord(NamedTuple):
    """What a file holds of an algorithm, whatever the problem."""

    maker: str | None  # the id of the fingerprint of the function that makes it, if one does
    exempt: list[str]  # the paths in that fingerprint which were seen to change in use
    signatures: dict[str, Digests]  # on each kind of space, if it has code of the user's


UNRECORDED = AlgorithmRecord(None, [], {})


class NamedAlgorithm(NamedTuple):
    """An algorithm on one problem."""

    fingerprint: AnyFingerprint
    exempt: set[str]  # the paths in its fingerprint that evaluation changes
    fixed: bool  # whether it was given as one object for all problems
    maker: Fingerprint | None  # of the function that made it. Older files lack that.
    record: AlgorithmRecord


class NamedProblem(NamedTuple):
    """A problem, and the paths in its fingerprint that evaluation changes."""

    name: str
    record: ProblemRecord
    fingerprint: AnyFingerprint
    exempt: set[str]


def fixed_algorithms(contents: Contents) -> set[str]:
    """Those that were given as one object for all problems. Version 1 does not say."""
    return set(json.loads(contents.settings[FIXED].value)) if FIXED in contents.settings else set()


def recorded_algorithms(contents: Contents) -> dict[str, AlgorithmRecord]:
    """By name. Files older than version 4 have none."""
    row = contents.settings.get(ALGORITHMS)
    return {k: AlgorithmRecord(*v) for k, v in json.loads(row.value).items()} if row else {}


def stored_algorithms(
    contents: Contents, pairs: Iterable[tuple[str, str]]
) -> dict[str, dict[str, NamedAlgorithm]]:
    """The algorithm of each of these pairs, by its name and then by the problem's."""
    fixed, records = fixed_algorithms(contents), recorded_algorithms(contents)
    parsed = cache(lambda text_id: fingerprint_of(contents, text_id))
    found: dict[str, dict[str, NamedAlgorithm]] = {}
    for name, label in pairs:
        row, record = contents.pairs[name, label], records.get(label, UNRECORDED)
        maker = None if record.maker is None else parsed(record.maker)
        found.setdefault(label, {})[name] = NamedAlgorithm(
            parsed(row.fingerprint), exempt_paths(row.exempt), label in fixed, maker, record
        )
    return found


def stored_problem(contents: Contents, name: str) -> NamedProblem:
    """The problem of this name."""
    row = contents.problems[name]
    fingerprint = fingerprint_of(contents, row.fingerprint)
    return NamedProblem(name, problem_record(contents, name), fingerprint, exempt_paths(row.exempt))


def algorithm_change(old: NamedAlgorithm, new: NamedAlgorithm) -> str | None:
    """How an algorithm differs between two problems in a way that it may not, in words."""
    a, b = old.fingerprint, new.fingerprint
    for kind in old.record.signatures.keys() & new.record.signatures.keys():
        if first_difference(old.record.signatures[kind], new.record.signatures[kind]) is not None:
            return "on one and the same test problem it asks for other points"
    if a == b and old.maker == new.maker:
        return None
    if is_older_baseline(a, b) or is_older_baseline(b, a):
        return OLDER_BASELINE
    if old.maker is not None and new.maker is not None:
        change = in_words(changes(old.maker, new.maker, {*old.record.exempt, *new.record.exempt}))
        return f"the function that makes it is another: {change}" if change else None
    if (old.fixed or new.fixed) and not (isinstance(a, dict) or isinstance(b, dict)):
        return in_words(changes(a, b, old.exempt | new.exempt)) or None
    # An older file does not say what made it. Of two such files, nothing can be asked.
    if any(each.fixed or each.maker for each in (old, new)) and class_of(a) != class_of(b):
        return f"class was {class_of(a)} and is now {class_of(b)}"
    return None


def is_older_baseline(old: AnyFingerprint, new: AnyFingerprint) -> bool:
    """Whether both are baselines, and the first searches as an earlier release's did."""
    before, now = baseline_editions(old), baseline_editions(new)
    if before and now:
        return max(map(int, before)) < max(map(int, now))
    return (name := class_of(old)) in _NORMALISED and _NORMALISED[str(name)] == class_of(new)


def twins(problems: list[NamedProblem]) -> Iterator[tuple[str, str]]:
    """Each two names of one problem with one budget, in the order given.

    Problems with code of a user's must also be known to give the same values.
    """
    exempt = path_digests({"function", "group"}.union(*(each.exempt for each in problems)))
    groups: dict[tuple[str, int], list[NamedProblem]] = {}
    for each in problems:
        if not isinstance(each.fingerprint, dict):
            key = summary(each.fingerprint, exempt), each.record.budget
            groups.setdefault(key, []).append(each)
    for group in groups.values():
        for a, b in combinations(group, 2):
            first, second = a.record.landmarks, b.record.landmarks
            if first and second:
                same = landmarks_change(first, second, a.record.n_obj) is None
            else:
                same = not has_own_code(a.fingerprint)
            if same:
                yield a.name, b.name


def counted_twice(who_holds: str, first: str, second: str, remedy: str) -> ValueError:
    """The refusal of two such names."""
    return ValueError(
        f"{who_holds} one problem both as {first!r} and as {second!r}, so it would count twice. "
        f"{remedy}. pymoo's suite has the dimension in its names only if that is given as a list, "
        "such as n_var=[5] or `--n-var 5,`"
    )


def check_permutations(name: str, record: ProblemRecord, algorithms: Iterable[str]) -> None:
    """Refuse algorithms that disagree on what a point is."""
    others = [label for label in algorithms if label not in record.permuting]
    if record.permuting and others:
        raise ValueError(
            f"{name!r} declares no space, and is searched as permutations by "
            f"{listing(record.permuting)}, but not by {listing(others)}, which could win by "
            'repeating an item. Give the problem the attribute space = "permutation", or '
            f'space = "{record.space}" if other points count too'
        )
