"""Looking at a file from a child process, which runs this module as a script.

To close a plain handle on a database drops every lock that the process holds on it, a running
study's included. A child holds none.
"""

import errno
import os
import subprocess
import sys

HEADER_BYTES = 100  # of an SQLite database


def header(path: os.PathLike[str]) -> bytes:
    """The first bytes of the file."""
    return _in_child("header", path)


def check_readable(path: os.PathLike[str]) -> None:
    """Raise the OSError that reading the whole file meets, if there is one."""
    _in_child("read", path)


def can_be_locked(path: os.PathLike[str]) -> bool:
    """Whether the file's disk has the kind of lock that SQLite takes."""
    return sys.platform == "win32" or _in_child("lock", path) == b"yes"


def _in_child(task: str, path: os.PathLike[str]) -> bytes:
    command = [sys.executable, "-I", "-S", __file__, task, os.fspath(path)]
    child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    if child.returncode:
        number = int(child.stdout) if child.stdout.isdigit() else errno.EIO
        raise OSError(number, os.strerror(number), os.fspath(path))
    return child.stdout


def _answer(task: str, path: str) -> bytes:
    with open(path, "rb") as file:
        if task == "header":
            return file.read(HEADER_BYTES)
        if task == "read":
            while file.read(2**20):
                pass
            return b""
        import fcntl

        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, 1)  # SQLite locks other bytes.
        except OSError as error:
            return b"yes" if error.errno in (errno.EAGAIN, errno.EACCES) else b"no"
        return b"yes"


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(_answer(*sys.argv[1:]))
    except OSError as error:
        sys.stdout.write(str(error.errno))
        sys.exit(1)
