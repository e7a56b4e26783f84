"""Reading the TOML files that people type: line-ups and recipes."""

import tomllib
from collections.abc import Iterable
from typing import Any

from . import checks, files
from .files import PathLike

MAX_BYTES = 1_000_000  # far more than anyone types
VERSION = 1


def read(path: PathLike, keys: Iterable[str]) -> dict[str, Any]:
    """The file's top-level entries, which must be among `keys`. Its `version` is checked."""
    try:
        document = tomllib.loads(files.read_text(path, MAX_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    entries = table(str(path), document, [*keys, "version"])
    files.check_version(path, scalar(entries.pop("version", 1)), VERSION)
    return entries


def table(where: str, content: Any, keys: Iterable[str]) -> dict[str, Any]:
    """A table with its keys, typed in any letter case, spelt as in `keys`."""
    if not isinstance(content, dict):
        raise ValueError(f"{where} must be a table of settings, not {checks.brief(content)}")
    keys, entries = list(keys), {}
    for typed, value in content.items():
        try:
            key = checks.choice("key", typed, keys)
        except ValueError as error:
            raise ValueError(f"{where}: {error}") from None
        if key in entries:
            raise ValueError(f"{where} gives {key} twice; keep one")
        entries[key] = value
    return entries


def scalar(value: Any) -> Any:
    """What a value stands for: 5.0 and "5" are 5, and "true" is True. Other text stays text."""
    if isinstance(value, list):
        return [scalar(item) for item in value]
    if isinstance(value, str):
        if value.strip().lower() in ("true", "false"):
            return value.strip().lower() == "true"
        for kind in (int, float):
            try:
                return scalar(kind(value))
            except ValueError:
                continue
    return int(value) if isinstance(value, float) and value.is_integer() else value
