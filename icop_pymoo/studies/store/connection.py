"""Connecting to a study's file, and telling damage to it from the troubles of its disk."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..._util import files, peek, sqlite

_PATIENCE = 600  # seconds for which a reader and the writer wait for each other

_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC")
_NO_LOCKS = (
    "SQLITE_IOERR_LOCK",
    "SQLITE_IOERR_RDLOCK",
    "SQLITE_IOERR_UNLOCK",
    "SQLITE_IOERR_CHECKRESERVEDLOCK",
    "SQLITE_IOERR_SHMLOCK",
    "SQLITE_PERM",
    "SQLITE_PROTOCOL",
)
# SQLITE_ERROR is what a missing table or column gives.
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")


@contextmanager
def connected(path: Path | None, *, writing: bool) -> Iterator[sqlite3.Connection]:
    """A connection to the file, or to memory. SQLite's errors in the block name their cause."""
    mode = "mode=rwc" if writing else "mode=rw"  # A reader may have to apply a journal.
    uri = ":memory:" if path is None else sqlite.address(path.resolve(), mode)
    # The rollback journal, not WAL: a study then is one file at rest, and works on a network disk.
    with (
        _reported(path),
        closing(sqlite3.connect(uri, 0, isolation_level=None, uri=True)) as connection,
    ):
        connection.execute("PRAGMA trusted_schema = OFF")
        if path is not None:
            _check_locks(connection, path)
        connection.execute(f"PRAGMA busy_timeout = {_PATIENCE * 1000}")
        with schema_as_text():
            connection.execute("PRAGMA synchronous = NORMAL")  # It reads the schema.
        if writing and path is not None:  # Reading does not use the indexes, but writing does.
            _check_integrity(connection, path)
        yield connection


@contextmanager
def schema_as_text() -> Iterator[None]:
    """Take a schema that is not UTF-8 for damage."""
    try:
        yield
    except UnicodeDecodeError as error:  # in a column's name, or in SQLite's message about it
        raise sqlite3.DatabaseError("its schema is not text") from error


def _check_locks(connection: sqlite3.Connection, path: Path) -> None:
    """SQLite takes ENOLCK, a disk's "no locks available", for another's lock, and would wait."""
    try:
        connection.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        if not sqlite.error_name(error).startswith("SQLITE_BUSY"):
            raise
        if not peek.can_be_locked(path):
            raise _no_locks(path) from error


def _check_integrity(connection: sqlite3.Connection, path: Path) -> None:
    if (verdict := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        _check_readable(path)  # A page that could not be read gives such a verdict too.
        raise sqlite3.DatabaseError(verdict)


def _check_readable(path: Path) -> None:
    try:
        peek.check_readable(path)
    except OSError as error:
        raise _unusable(path, error.strerror) from error


@contextmanager
def _reported(path: Path | None) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = sqlite.error_name(error)
        if name in _NO_ROOM:
            raise files.disk_full(
                path, "The runs in it are kept: make room, and repeat the call"
            ) from error
        if name in _NO_LOCKS:
            raise _no_locks(path) from error
        if name.startswith("SQLITE_BUSY"):
            raise ValueError(
                f"{path} stays locked; close the program that has it open, or keep the study on "
                "a local disk. The runs in it are kept"
            ) from error
        if name and not name.startswith(_DAMAGE):
            raise _unusable(path, f"{error} ({name})") from error
        if name == "SQLITE_CORRUPT" and path is not None:
            _check_readable(path)  # SQLite reports a read that fails with EIO as corruption.
        raise ValueError(f"{path} is damaged: {error}; restore it from a copy") from error


def _no_locks(path: Path | None) -> ValueError:
    return ValueError(
        f"{path} is on a disk without working file locks, which a study needs. Keep the study on "
        "a local disk while you write or read it; a finished one may be copied anywhere"
    )


def _unusable(path: Path | None, cause: str | None) -> ValueError:
    return ValueError(
        f"{path} cannot be used: {cause}. The runs in it are kept: check the disk and your "
        "permissions, or copy the study to a local disk, and repeat the call"
    )
