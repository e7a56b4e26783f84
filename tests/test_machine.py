"""The troubles of a machine never become results: its caches, its locks, its disks and shares."""

import errno
import fcntl
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import unquote, urlsplit

import numba
import pytest
from helpers import Function, assert_same_runs, bowl, small_study
from numba.core.caching import IndexDataCacheFile, _CacheLocator

from icop_pymoo import Jump, MultiObjectiveICOP, Results
from icop_pymoo._numba.compiling import kernel
from icop_pymoo._util import files, peek, sqlite, toml
from icop_pymoo.studies.store import database

# numba's cache


def tiny_kernel():
    """The same kernel at each call, as a new process has it."""

    def add(x):
        return x + 0x1234_5678

    return kernel(add)


def came_from_the_cache(x=1):
    add = tiny_kernel()
    assert add(x) == x + 0x1234_5678
    return bool(add.stats.cache_hits)


def failing(number):
    def fail(*arguments, **options):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))  # Compiling reads the environment again.
    numba.config.reload_config()
    yield tmp_path
    monkeypatch.undo()
    numba.config.reload_config()


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda old: b"", lambda old: old[: len(old) // 2], lambda old: old[::-1], lambda old: b"N."],
    ids=["empty", "cut short", "garbage", "another pickle"],
)
def test_a_damaged_cache_costs_one_compilation(cache, suffix, damage):
    assert not came_from_the_cache()
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [came_from_the_cache(), came_from_the_cache()] == [False, True]


def test_changed_machine_code_is_not_run(cache):
    came_from_the_cache()
    (file,) = cache.rglob("*.nbc")
    file.write_bytes(file.read_bytes().replace(b"\x7fELF", b"\x7fELG").replace(b"xV4", b"yV4"))
    assert [came_from_the_cache(), came_from_the_cache()] == [False, True]


def test_code_for_other_types_is_not_run(cache):
    came_from_the_cache(1), came_from_the_cache(0.5)
    shutil.copy(*sorted(cache.rglob("*.nbc")))
    assert [came_from_the_cache(0.5), came_from_the_cache(0.5)] == [False, True]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_can_be_neither_read_nor_replaced_is_done_without(cache, suffix):
    came_from_the_cache()
    (file,) = cache.rglob(f"*.{suffix}")
    file.unlink()
    file.mkdir()  # This stops even root.
    assert not came_from_the_cache()


@pytest.mark.parametrize(
    ("cls", "method", "number"),
    [
        (IndexDataCacheFile, "_open_for_write", errno.EDQUOT),
        (IndexDataCacheFile, "_save_data", errno.ENOSPC),
        (_CacheLocator, "ensure_cache_path", errno.EROFS),
    ],
)
def test_a_cache_that_cannot_be_written_is_done_without(cache, monkeypatch, cls, method, number):
    monkeypatch.setattr(cls, method, failing(number))
    assert [came_from_the_cache(), came_from_the_cache()] == [False, False]


# Locks and disks


def study(out, runs=1):
    return small_study(Function(bowl), budget=20, runs=runs, out=out)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    path = tmp_path_factory.mktemp("machine") / "s.db"
    return path, study(path)


@pytest.fixture
def path(finished, tmp_path):
    return Path(shutil.copy(finished[0], tmp_path))


def break_sqlite(monkeypatch, name, at="statement"):
    def fail(*arguments, **options):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode, error.sqlite_errorname = getattr(sqlite3, name), name
        raise error

    broken, connect = type("Broken", (sqlite3.Connection,), {"execute": fail}), sqlite3.connect

    def connect_broken(*arguments, **options):
        return connect(*arguments, **options, factory=broken)

    monkeypatch.setattr(sqlite3, "connect", fail if at == "connect" else connect_broken)


@pytest.mark.parametrize("at", ["connect", "statement"])
def test_other_files_are_read_and_replaced_where_sqlite_fails(finished, tmp_path, monkeypatch, at):
    file, results = tmp_path / "file", finished[1]
    file.write_text("seed = 1\n" + "#" * 200)
    break_sqlite(monkeypatch, "SQLITE_IOERR_LOCK", at)
    assert toml.read(file, ["seed"]) == {"seed": 1}
    results.to_csv(file)
    Jump(99, 2, seed=1).save(file)
    assert Jump.load(file).n_var == 99


@pytest.mark.parametrize(
    ("name", "at", "words"),
    [
        ("SQLITE_IOERR_LOCK", "connect", "without working file locks"),
        ("SQLITE_IOERR_RDLOCK", "statement", "without working file locks"),
        ("SQLITE_IOERR_READ", "statement", "check the disk"),
        ("SQLITE_NOLFS", "statement", "check the disk"),
        ("SQLITE_CANTOPEN", "connect", "your permissions"),
    ],
)
def test_a_study_is_refused_for_the_true_reason_and_kept(path, monkeypatch, name, at, words):
    before = path.read_bytes()
    break_sqlite(monkeypatch, name, at)
    for call in (lambda: Results.load(path), lambda: study(path), lambda: study(f"{path}.new")):
        with pytest.raises(ValueError, match=words):
            call()
    with pytest.raises(ValueError, match="holds a study"):
        files.write_text(path, "")
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before


def test_a_disk_that_has_no_lock_to_give_is_not_waited_for(path, monkeypatch):
    """To SQLite, ENOLCK looks like the lock of another connection."""
    with monkeypatch.context() as patch:
        patch.setattr(fcntl, "lockf", failing(errno.ENOLCK))
        assert peek._answer("lock", path) == b"no"
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert peek.can_be_locked(path)
        assert sqlite.is_database(path)
        monkeypatch.setattr(peek, "can_be_locked", lambda path: False)
        with pytest.raises(ValueError, match="without working file locks"):
            Results.load(path)


def test_a_file_that_the_disk_cannot_read_is_not_called_damaged(path, monkeypatch):
    """To SQLite, a page that it cannot read looks like a corrupt one."""
    with pytest.raises(FileNotFoundError):
        peek.check_readable(path.with_name("missing"))
    os.truncate(path, 9000)
    monkeypatch.setattr(peek, "check_readable", failing(errno.EIO))
    with pytest.raises(ValueError, match="cannot be used: Input/output error"):
        Results.load(path)


def test_a_passing_failure_of_sqlite_drops_no_lock_that_the_process_holds(path, monkeypatch):
    probe = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        break_sqlite(monkeypatch, "SQLITE_IOERR_LOCK")
        with pytest.raises(ValueError, match="holds a study"):
            Jump.load(path)
        other = subprocess.run([sys.executable, "-c", probe, path], capture_output=True, text=True)
    assert "database is locked" in other.stderr


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_has_one_writer_without_flock(tmp_path, monkeypatch, number):
    monkeypatch.setattr(fcntl, "flock", failing(number))
    file = tmp_path / "s.json"
    with files.exclusive(file):
        files.write_text(file, "{}")
        with pytest.raises(ValueError, match=r"in use.*delete .*icop-lock"), files.exclusive(file):
            pass
    assert list(tmp_path.iterdir()) == [file]


# Names


@pytest.mark.parametrize(
    "path",
    [
        PureWindowsPath(r"\\server\share\my study.db"),
        PureWindowsPath(r"\\?\UNC\server\share\s.db"),
        PureWindowsPath(r"C:\100%\#1\é.db"),
        PurePosixPath("//server/share/s?.db"),
    ],
    ids=str,
)
def test_sqlite_is_given_the_very_path_and_no_host(path):
    parts = urlsplit(sqlite.address(path, "mode=ro"))
    assert (parts.netloc, unquote(parts.path), parts.query) == ("", str(path), "mode=ro")


def test_sqlite_takes_the_address_of_a_share(path, monkeypatch):
    share = PureWindowsPath(r"\\server\share\s.db")
    monkeypatch.chdir(path.parent)
    path.rename(str(share))  # Here that is the name of a file.
    with closing(sqlite3.connect(sqlite.address(share, "mode=ro"), uri=True)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (database.VERSION,)


@pytest.mark.parametrize("name", ["a b?mode=ro#%41é.db", "file:s.db", ":memory:"])
def test_a_study_may_have_any_name(finished, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    study(name)
    assert_same_runs(Results.load(name), finished[1])
    assert os.listdir() == [name]


# Libraries


def test_separate_pieces_are_not_taken_to_touch():
    """The nnls of scipy 1.15 says that they do."""
    for seed in range(10):
        assert len(MultiObjectiveICOP.random(1, 1, connected=False, seed=seed).pieces) == 3
