"""Points as data, for the study's file."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np


def encode(x: Any) -> bytes | None:
    """A tag, a space and the content. None for a point of objects that are not plain data."""
    if isinstance(x, np.ndarray) and x.ndim == 1 and x.dtype == bool:
        return f"bits{len(x)} ".encode() + np.packbits(x).tobytes()
    if isinstance(x, np.ndarray) and x.ndim == 1 and x.dtype.kind in "iufU":
        return f"{x.dtype.str} ".encode() + x.tobytes()
    if isinstance(x, np.ndarray) and x.ndim == 1 and x.dtype == object:
        content: Any = [_plain(entry) for entry in x]
    elif isinstance(x, Mapping) and all(isinstance(name, str) for name in x):
        content = {name: _plain(entry) for name, entry in x.items()}
    else:
        return None
    entries = content.values() if isinstance(content, dict) else content
    if not all(type(entry) in (bool, int, float, str, type(None)) for entry in entries):
        return None
    return b"json " + json.dumps(content).encode()


def decode(data: bytes) -> Any:
    """The inverse of `encode`."""
    tag, _, content = data.partition(b" ")
    if tag == b"json":
        found = json.loads(content)
        return found if isinstance(found, dict) else np.array(found, dtype=object)
    if tag.startswith(b"bits"):
        return np.unpackbits(np.frombuffer(content, np.uint8), count=int(tag[4:])).astype(bool)
    return np.frombuffer(content, np.dtype(tag.decode())).copy()


def _plain(entry: Any) -> Any:
    return entry.item() if isinstance(entry, np.generic) else entry
