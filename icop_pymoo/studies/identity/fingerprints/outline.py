"""Single facts that are read from a fingerprint, so that older files have them too."""

from .description import OWN, Fingerprint, digest
from .version1 import FingerprintV1

AnyFingerprint = Fingerprint | FingerprintV1

_SEEDS = ("positions", "values", "pieces")  # the settings of an ICOP that no shape changes


def seeds_of(fingerprint: AnyFingerprint) -> str | None:
    """A digest of the seeds of the ICOPs that a problem is or holds; None if there are none."""
    tables = [fingerprint] if isinstance(fingerprint, dict) else [n.parts for n in fingerprint]
    found = [
        [parts.get(key) for key in _SEEDS]
        for parts in tables
        if "power" in parts and all(isinstance(parts.get(key), str) for key in _SEEDS[:2])
    ]
    return digest(repr(found)) if found else None


def class_of(fingerprint: AnyFingerprint) -> str | None:
    """The name of the problem's or the algorithm's class."""
    if isinstance(fingerprint, dict):
        return fingerprint.get("class")
    part = fingerprint[0].parts.get("class")
    return fingerprint[part].name if isinstance(part, int) else part


def has_own_code(fingerprint: AnyFingerprint) -> bool:
    """Whether it may hold a user's code, of which the settings do not say all."""
    return isinstance(fingerprint, dict) or any(node.kind == OWN for node in fingerprint)


def baseline_editions(fingerprint: AnyFingerprint) -> set[str]:
    """The edition of each baseline for one objective that an algorithm is or holds."""
    if isinstance(fingerprint, dict):
        return set()
    return {
        str(node.parts.get("edition", 1))
        for node in fingerprint
        if isinstance(cls := node.parts.get("class"), int) and fingerprint[cls].name == "Baseline"
    }
