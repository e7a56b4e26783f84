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

# Multiply-adds that repay the start of a thread.
_WORK_PER_THREAD = 10_000_000
_local = threading.local()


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

    One that came through a pickle may be read-only, which numba takes for another type.
    """
    return array if array.flags.carray and array.dtype == dtype else array.astype(dtype, order="C")


class _SharedLimit:
    """BLAS has one limit per process: the first thread in sets it, the last out restores it."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._pools: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if self._pools is None:
                import scipy.linalg  # noqa: F401  (so that scipy's own BLAS is found too)

                self._pools = ThreadpoolController()
            if not self._users:
                self._limit = self._pools.limit(limits=1)
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_single_blas = _SharedLimit()


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep our kernels, BLAS and OpenMP to one thread."""
    before, _local.single = getattr(_local, "single", False), True
    try:
        with _single_blas:
            yield
    finally:
        _local.single = before


def in_chunks(task: Callable[[int, int], None], n_rows: int, work_per_row: int) -> None:
    """Call `task(start, stop)` over all rows, on several threads if there is enough work.

    numba's own `parallel=True` can abort the process when two threads call it.
    """
    work = n_rows * work_per_row
    if work < 2 * _WORK_PER_THREAD:
        task(0, n_rows)
        return
    threads = 1 if getattr(_local, "single", False) else numba.config.NUMBA_NUM_THREADS
    # Chunks end within a fraction of a second, which lets Ctrl-C through.
    n_chunks = min(n_rows, max(min(threads, work // _WORK_PER_THREAD), work // 500_000_000))
    edges = [n_rows * i // n_chunks for i in range(n_chunks + 1)]
    if threads == 1:
        list(map(task, edges[:-1], edges[1:]))
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(task, edges[:-1], edges[1:]))
