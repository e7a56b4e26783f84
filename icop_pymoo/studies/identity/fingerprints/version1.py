"""Comparing an object with the fingerprint that a version-1 study holds of it.

Such a fingerprint maps the path of each setting to its text. It leaves out the attributes and
variables of the user's code that evaluation seemed to write, what leads back to an enclosing
object, and the parts of a definition that it has listed elsewhere. So a change goes unnoticed in
the rest of a list or mapping into which evaluation writes, and in an algorithm's behaviour after
the evaluations that `evidence.replay` makes again.
"""

import re
from collections.abc import Container, Mapping
from itertools import accumulate
from typing import Any

import joblib

from .changes import Change
from .description import OWN, Walk, digest, short_text

FingerprintV1 = dict[str, str]


def changes(old: FingerprintV1, thing: Any, exempt: Container[str]) -> list[Change]:
    """The settings of `thing` that differ from `old`, or are missing from it without a reason."""
    nodes, known = _WalkV1(thing).found.fingerprint, {p for path in old for p in _prefixes(path)}
    new: FingerprintV1 = {}
    pending: list[tuple[str, int, tuple[int, ...]]] = [("", 0, (0,))]
    for path, number, enclosing in pending:
        node = nodes[number]
        for key, part in node.parts.items():
            where = f"{path}.{key}".lstrip(".")
            if where not in known and (node.kind == OWN or part in enclosing):
                continue
            if isinstance(part, str):
                new[where] = part
            elif name := nodes[part].name:
                new[where] = name
            elif where not in known and nodes[part].parts:
                new[where] = "present"
            if isinstance(part, int) and where in known:
                pending.append((where, part, (*enclosing, part)))
    return differences(old, new, exempt)


def differences(old: FingerprintV1, new: FingerprintV1, exempt: Container[str]) -> list[Change]:
    """Those between two such fingerprints, nearest first."""
    return [
        Change(path, old.get(path, "absent"), new.get(path, "absent"))
        for path in sorted(old.keys() | new.keys(), key=lambda path: (path.count("."), path))
        if old.get(path) != new.get(path) and not any(p in exempt for p in _prefixes(path))
    ]


def _prefixes(path: str) -> list[str]:
    return list(accumulate(path.split("."), lambda left, right: f"{left}.{right}"))


class _WalkV1(Walk):
    """Keys, members of sets and other libraries' objects go by a hash of their pickle."""

    def text(self, value: Any) -> str | None:
        return short_text(value)

    def entries(self, mapping: Mapping[Any, Any]) -> dict[str, Any]:
        return {k if isinstance(k, str) else _hashed(k): v for k, v in mapping.items()}

    def members(self, members: set[Any] | frozenset[Any]) -> list[Any]:
        return sorted(map(_hashed, members))

    def other(self, value: Any) -> dict[str, Any]:
        return {"value": _hashed(value)}


def _hashed(value: Any) -> str:
    if (text := short_text(value)) is not None:
        return text
    try:
        return digest(joblib.hash(value))
    except Exception:
        return re.sub(r"0x[0-9a-fA-F]+", "", repr(value))
