"""Atomic writes, and the versioned JSON in which problems and suites are stored."""

import errno
import json
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .checks import brief
from .sqlite import is_database

PathLike = str | os.PathLike[str]

MAX_JSON_BYTES = 2**30  # A file is parsed whole, in several times its size of memory.
VERSIONS = {"problem": 1, "suite": 1}


def write_text(path: PathLike, text: str) -> None:
    """`write_bytes`, in UTF-8."""
    write_bytes(path, text.encode())


def write_bytes(path: PathLike, content: bytes) -> None:
    """Replace the file in one step: a crash leaves the old content or the new, never a part."""
    target = Path(path).resolve()
    if target.is_dir():
        raise ValueError(f"{path} is a folder; give the name of a file")
    if is_database(target):
        raise ValueError(f"{path} holds a study or another database; write to another file")
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    with _naming_a_full_disk(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """A place to write files, which move into the new or empty `folder` once all are there."""
    existed, staging = folder.exists(), folder / f".{uuid.uuid4().hex}.tmp"
    with _naming_a_full_disk(folder):
        try:
            staging.mkdir(parents=True)
            yield staging
            for entry in list(staging.iterdir()):
                entry.rename(folder / entry.name)
        except BaseException:
            shutil.rmtree(staging if existed else folder, ignore_errors=True)
            raise
        staging.rmdir()


def disk_full(path: PathLike | None, remedy: str) -> OSError:
    """The error for a write that found no space."""
    message = f"the disk is full, or a quota or a limit on file size is reached. {remedy}"
    return OSError(errno.ENOSPC, message, str(path))


@contextmanager
def _naming_a_full_disk(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise disk_full(path, "Nothing was changed: make room, and try again") from error


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Be the one writer of `path`.

    The system frees the lock even if the process is killed. On a disk without locks, the existence
    of the lock's file is the lock, and that may outlast a killed process.
    """
    from filelock import FileLock, SoftFileLock, Timeout

    name = f"{path}.icop-lock"
    with _naming_a_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        by_system = _has_locks(path.parent)
        # A soft lock takes a second try, after it has removed the file of a dead process.
        lock = FileLock(name, timeout=0) if by_system else SoftFileLock(name, timeout=0.1)
        try:
            lock.acquire()
        except Timeout:
            left_over = f". Its disk has no locks, so if that job was killed, delete {name}"
            raise ValueError(
                f"{path} is in use by another job that is running; wait for it to end, or choose "
                f"another file{'' if by_system else left_over}"
            ) from None
    try:
        yield
    finally:
        if by_system:
            with suppress(OSError):
                os.unlink(name)
        lock.release()


def _has_locks(folder: Path) -> bool:
    """Whether the folder's disk has locks. filelock cannot tell: it may report a rival instead."""
    if sys.platform == "win32":
        return True
    import fcntl

    with suppress(PermissionError), tempfile.TemporaryFile(dir=folder) as file:
        try:
            fcntl.flock(file.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


def read_text(path: PathLike, max_bytes: int) -> str:
    """Read UTF-8, with or without a byte-order mark."""
    if os.path.getsize(path) > max_bytes:
        raise ValueError(f"{path} is larger than the limit of {max_bytes:,} bytes; split it")
    if is_database(Path(path)):
        raise ValueError(
            f"{path} holds a study or another database; open a study with Results.load"
        )
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def write_json(path: PathLike, kind: str, content: dict[str, Any]) -> None:
    """Write `content` under the name and version of its format."""
    document = {"format": f"icop_pymoo {kind}", "version": VERSIONS[kind], **content}
    write_text(path, json.dumps(document, allow_nan=False, separators=(",", ":")) + "\n")


def read_json(path: PathLike, *kinds: str) -> dict[str, Any]:
    """Read a file of one of the `kinds`, refusing any other and any newer version."""
    text = read_text(path, MAX_JSON_BYTES)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged, truncated or not JSON ({error}); restore it or make it again"
        ) from None
    found = str(document.get("format")) if isinstance(document, dict) else ""
    kind = found.removeprefix("icop_pymoo ")
    if found == kind or kind not in kinds:
        other = f", but a {kind} file" if kind in VERSIONS and found != kind else ""
        raise ValueError(f"{path} is not an icop_pymoo {' or '.join(kinds)} file{other}")
    check_version(path, document.get("version"), VERSIONS[kind])
    return document


def check_version(path: PathLike, found: Any, newest: int) -> None:
    """Refuse a format version that this release cannot read."""
    if type(found) is not int or found < 1:
        raise ValueError(f"{path} is damaged: its format version is {brief(found)}")
    if found > newest:
        raise ValueError(
            f"{path} has format version {found}, newer than the {newest} that this release "
            "reads; upgrade icop_pymoo"
        )


@contextmanager
def damaged(where: PathLike) -> Iterator[None]:
    """Report what goes wrong while a file's content is interpreted as damage to that file."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{where} is damaged: the entry {error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ValueError(f"{where} is damaged: {error}") from None
