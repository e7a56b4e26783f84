"""Checking that the copies on a worker are what the caller holds."""

import types
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._workers import source
from ..running.pair import Pair
from .dispatch import NoAnswer, Pairs, PickledPair
from .identity.evidence import Evidence
from .identity.fingerprints.changes import changes, in_words
from .identity.fingerprints.description import (
    Description,
    Fingerprint,
    definition_parts,
    describe,
    digest,
)

_DATA_DEPTH = 4  # of nested lists and mappings that are compared; it also ends any circle


class _Copy(NamedTuple):
    """What is compared between the caller and a worker."""

    problem: Fingerprint
    imported: Fingerprint  # the code and data of the definitions that a worker is not sent


def check_copies(pairs: Pairs) -> None:
    """Refuse, naming n_jobs=1, what does not arrive whole."""
    originals, checks = {}, {}
    seen: set[Description] = set()
    for (name, label), sent in pairs.sent.items():
        planned = pairs.plan.problems[name]
        found = [planned.problem.description, planned.algorithms[label].description]
        custom = {each for each in found if each.custom}
        if isinstance(sent, PickledPair) and (custom - seen or not sent.pickled.by_value):
            seen |= custom
            originals[name, label] = _copy(found, sent.pickled.by_value)
            checks[name, label] = partial(_inspect, by_value=sent.pickled.by_value)
    doubtful: dict[tuple[str, str], Any] = {}
    for key, copy in pairs.ask(checks).items():
        if isinstance(copy, NoAnswer):
            raise _refusal(key, copy.cause)
        if change := in_words(changes(originals[key].imported, copy.imported)):
            raise _refusal(key, f"a worker imports other code or settings than you hold: {change}")
        # A copy may well drop a cache or a handle. Then only its values can tell.
        lost = changes(originals[key].problem, copy.problem)
        by_name = not checks[key].keywords["by_value"]
        if by_name or any(not change.path.endswith(".source") for change in lost):
            try:
                original = Evidence.of_random_points(pairs.plan.problems[key[0]].pair(key[1]))
            except Exception:  # It takes only special points.
                continue
            doubtful[key] = original.contradiction
    for key, answer in pairs.ask(doubtful).items():
        if answer is not None:
            cause = answer.cause if isinstance(answer, NoAnswer) else answer
            raise _refusal(key, f"the problem's copy evaluates differently: {cause}")


def _refusal(key: tuple[str, str], cause: str) -> ValueError:
    return ValueError(
        f"{key[0]!r} with {key[1]!r} cannot be sent to a worker ({cause}); keep all their "
        "settings in attributes that are pickled, or pass n_jobs=1"
    )


def _inspect(pair: Pair, by_value: bool) -> _Copy:
    return _copy([describe(pair.problem), describe(pair.algorithm)], by_value)


def _copy(found: list[Description], by_value: bool) -> _Copy:
    """From the descriptions of a problem and of an algorithm."""
    state = {}
    for definition in (each for description in found for each in description.definitions):
        in_main = getattr(definition, "__module__", None) == "__main__"
        if in_main or (by_value and not source.is_installed(definition)):
            continue
        parts = definition_parts(definition)
        if isinstance(definition, types.FunctionType):
            code, variables = definition.__code__, definition.__globals__
            parts |= {k: variables[k] for k in source.names(code, "LOAD_GLOBAL") & variables.keys()}
            parts["source"] = digest(source.bytecode(code))  # A worker may not have the file.
        name = getattr(definition, "__qualname__", definition.__name__)
        state[name] = {key: parts[key] for key in sorted(parts) if _is_data(parts[key])}
    return _Copy(found[0].fingerprint, describe(dict(sorted(state.items()))).fingerprint)


def _is_data(value: Any, depth: int = _DATA_DEPTH) -> bool:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return depth > 0 and all(_is_data(item, depth - 1) for item in value)
    if isinstance(value, np.ndarray):
        return value.dtype != object
    return value is None or isinstance(value, str | bytes | int | float | np.generic)
