"""Naming a file to SQLite, and telling a database from other files without a lock."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

from . import peek

_MAGIC = b"SQLite format 3\0"
_APPLICATION_ID = slice(68, 72)  # of the header


def address(path: PurePath, options: str) -> str:
    """The URI from which SQLite gets exactly this absolute path.

    `as_uri` would turn the server of a Windows share into a host, which SQLite refuses.
    """
    return f"file:{quote(os.fsencode(path), safe='')}?{options}"


def application_id(path: Path) -> int | None:
    """The application id of an SQLite database, or None for any other file.

    The file is not changed. SQLite or a child process does the looking, for the reason in `peek`.
    """
    if path.stat().st_size < peek.HEADER_BYTES:
        return None
    # On an immutable file SQLite takes no lock, and neither makes nor applies a journal.
    uri = address(path.resolve(), "mode=ro&immutable=1")
    try:
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            return connection.execute("PRAGMA application_id").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if error_name(error) == "SQLITE_NOTADB":
            return None
    header = peek.header(path)  # The file is half written or cut short, or SQLite cannot read it.
    return int.from_bytes(header[_APPLICATION_ID]) if header.startswith(_MAGIC) else None


def is_database(path: Path) -> bool:
    """Whether the file is an SQLite database, which must then not be opened as a plain file."""
    if not path.is_file():
        return False
    # During its first transaction, a database has a journal but no header yet.
    return os.path.exists(f"{path.resolve()}-journal") or application_id(path) is not None


def error_name(error: sqlite3.Error) -> str:
    """Such as SQLITE_IOERR_LOCK; empty if SQLite itself did not raise the error."""
    return getattr(error, "sqlite_errorname", "")
