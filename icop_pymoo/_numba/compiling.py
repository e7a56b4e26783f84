"""How kernels are compiled, and how one is spread over threads."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

from .cache import KernelCache

_WORK_PER_THREAD = 10_000_000  # multiply-adds, which repay the start of a thread
_WORK_PER_CHUNK = 500_000_000  # These take a fraction of a second, so Ctrl-C is seen that soon.
_local = threading.local()
_BLAS_LOCK = threading.Lock()
_blas_users: list[Any] = []  # the one limit, once for each block of `one_thread` that is running


@cache
def _source_digest() -> str:
    here = Path(__file__)
    files = [*sorted(here.parent.parent.rglob("_[a-z]*.py")), here, here.with_name("lanes.py")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and cache it on disk where that is possible.

    Call it with one set of argument types only (writable, C-ordered arrays), since each further set
    costs a compilation. There is no fast-math, so results do not depend on how a loop is
    vectorised.
    """
    # numba's cache notices a change in the kernel's own file, but not in those that it calls into.
    function.__qualname__ += f"_{_source_digest()}"
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError, OSError):  # Neither the install nor the user's cache is writable.
        compiled._cache = KernelCache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It may not allocate arrays."""
    # Without the runtime (_nrt), passing an array costs no atomic reference count.
    return numba.njit(
        function, error_model="numpy", forceinline=True, no_cpython_wrapper=True, _nrt=False
    )


def for_kernel(array: np.ndarray, dtype: type = float) -> np.ndarray:
    """The array, or else a copy, that is writable, C-ordered and of this type.

    An array that came through a pickle may be read-only, which numba takes for another type.
    """
    return array if array.flags.carray and array.dtype == dtype else array.astype(dtype, order="C")


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (so that scipy's own BLAS is found too)

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep our kernels, BLAS and OpenMP to one thread.

    BLAS has one limit per process: the first thread in sets it, and the last out restores it.
    """
    with _BLAS_LOCK:
        _blas_users.append(_blas_users[0] if _blas_users else _thread_pools().limit(limits=1))
    before, _local.single = getattr(_local, "single", False), True
    try:
        yield
    finally:
        _local.single = before
        with _BLAS_LOCK:
            limit = _blas_users.pop()
            if not _blas_users:
                limit.restore_original_limits()


def in_chunks(task: Callable[[int, int], None], n_rows: int, work_per_row: int) -> None:
    """Call `task(start, stop)` over all rows, on several threads if there is enough work.

    numba's own `parallel=True` can abort the process when two threads call it.
    """
    work = n_rows * work_per_row
    if work < 2 * _WORK_PER_THREAD:
        task(0, n_rows)
        return
    threads = 1 if getattr(_local, "single", False) else numba.config.NUMBA_NUM_THREADS
    busy_threads = min(threads, work // _WORK_PER_THREAD)
    n_chunks = min(n_rows, max(busy_threads, work // _WORK_PER_CHUNK))
    edges = [n_rows * i // n_chunks for i in range(n_chunks + 1)]
    if threads == 1:
        list(map(task, edges[:-1], edges[1:]))
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(task, edges[:-1], edges[1:]))
