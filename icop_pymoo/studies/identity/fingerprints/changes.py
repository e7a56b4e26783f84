"""Comparing fingerprints, by which a store notices that a problem or algorithm has changed."""

from collections import deque
from collections.abc import Container, Iterable, Iterator
from typing import Any, NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from ....problems.base import LABELS
from .description import MAPPING, SEQUENCE, Description, Fingerprint, describe, digest

_ABSENT = "absent"
_KEYS = "(keys)"  # the part of a mapping that changes when an entry comes or goes
_LONGEST_PATH = 200  # characters, beyond which a path is cut
_SHOWN = 4  # changes that a message lists


class Change(NamedTuple):
    """The path of a setting, such as "mating.crossover.eta.value", and its two texts."""

    path: str
    old: str
    new: str

    @property
    def adds_label(self) -> bool:
        """Whether a problem was given a `function`, `instance` or `group` where it had none."""
        return self.path in LABELS and self.old == _ABSENT

    def __str__(self) -> str:
        if "#" in self.old + self.new or self.old == self.new:
            return f"{self.path} differs"
        return f"{self.path} was {self.old} and is now {self.new}"


def in_words(changes: Iterable[Change]) -> str:
    """The first few changes; empty if there are none."""
    words = [str(change) for change in changes]
    more = [f"and {len(words) - _SHOWN} more"] if len(words) > _SHOWN else []
    return "; ".join(words[:_SHOWN] + more)


def changes(old: Fingerprint, new: Fingerprint, exempt: Container[str] = ()) -> list[Change]:
    """The differences, nearest first, apart from those at or below a path that is `exempt`."""
    return list(_walk(old, new, exempt))


def changed_since(before: Description, thing: Any) -> set[str]:
    """What to exempt, if only evaluation has happened to `thing` since it was described."""
    if not before.custom:
        return set()
    return {change.path for change in _walk(before.fingerprint, describe(thing).fingerprint, ())}


def path_digests(paths: Iterable[str]) -> list[str]:
    """Exempt paths as `summary` takes them."""
    return sorted({digest(path)[1:9] for path in paths})


def summary(fingerprint: Fingerprint, exempt: Container[str]) -> str:
    """A digest of all but the parts at the exempt paths, for a file that must not show any."""
    numbers, queue, seen = {0: 0}, deque([("", 0)]), []
    while queue:
        path, node = queue.popleft()
        kind, name, parts = fingerprint[node]
        seen.append(f"{kind} {name}")
        for key, part in sorted(parts.items()):
            if path_digests([join(path, key)])[0] in exempt:
                continue
            if isinstance(part, int) and part not in numbers:
                numbers[part] = len(numbers)
                queue.append((join(path, key), part))
            seen.append(repr((key, numbers[part] if isinstance(part, int) else part)))
    return digest("\n".join(seen))[1:]


def _walk(old: Fingerprint, new: Fingerprint, exempt: Container[str]) -> Iterator[Change]:
    """Hopcroft and Karp's test of two graphs for equivalence, in nearly linear time."""
    if old == new:
        return
    matched = DisjointSet(range(len(old) + len(new)))
    queue: deque[tuple[str, str | int | None, str | int | None]] = deque([("", 0, 0)])
    while queue:
        path, a, b = queue.popleft()
        if path in exempt:
            continue
        if not (isinstance(a, int) and isinstance(b, int)):
            if a != b:
                yield Change(path, _text(old, a), _text(new, b))
        elif (old[a].kind, old[a].name) != (new[b].kind, new[b].name) and path:
            yield Change(path, _text(old, a), _text(new, b))
        elif matched.merge(a, len(old) + b):
            first, second = old[a].parts, new[b].parts
            keys = first.keys() | second.keys()
            if first.keys() != second.keys() and old[a].kind == SEQUENCE:
                yield Change(path, _text(old, a), _text(new, b))
                continue
            if first.keys() != second.keys() and old[a].kind == MAPPING:
                keys = (first.keys() & second.keys()) - {"(order)"}
                if join(path, _KEYS) not in exempt:
                    yield Change(join(path, _KEYS), _only(first, second), _only(second, first))
            for key in sorted(keys, key=lambda key: (key != "class", key)):
                if key != "(order)" or join(path, _KEYS) not in exempt:
                    queue.append((join(path, key), first.get(key), second.get(key)))


def join(path: str, key: str) -> str:
    """The path of a part. A long one is cut, so that a chain of objects costs linear time."""
    if len(path) > _LONGEST_PATH:
        path = f"{path[:40]}...{digest(path)[1:13]}"
    return f"{path}.{key}" if path else key


def _text(fingerprint: Fingerprint, reference: str | int | None) -> str:
    if not isinstance(reference, int):
        return _ABSENT if reference is None else reference
    kind, name, parts = fingerprint[reference]
    return name or (f"a {kind} of {len(parts)}" if kind in (MAPPING, SEQUENCE) else "an object")


def _only(these: Iterable[str], others: Container[str]) -> str:
    keys = [key for key in these if key not in others and key != "(order)"]
    return f"with {keys[0][:40]}" if keys else "without it"
