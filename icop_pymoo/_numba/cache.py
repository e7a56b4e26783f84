"""numba's cache on disk, changed so that a fault in it costs only a compilation.

numba's own raises if a file is cut short or cannot be written, and runs whatever machine code a
data file holds.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile


class KernelCache(FunctionCache):
    """The cache of one kernel. What cannot be loaded is compiled, and then saved over the fault."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # Unpickling garbage can raise anything.
            return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):
    """A data file also holds its checksum, and says what it was compiled for.

    The index is written first. If writing the data then fails, the index points to an older file,
    which may be for other types, another processor or another version of numba.
    """

    def save(self, key: Any, data: Any) -> None:
        content = self._dump((self._purpose(key), data))
        super().save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: Any) -> Any:
        if (stored := super().load(key)) is None:
            return None
        checksum, content = stored
        if hashlib.sha256(content).digest() != checksum:
            return None
        purpose, data = pickle.loads(content)
        return data if purpose == self._purpose(key) else None

    def _purpose(self, key: Any) -> tuple[Any, ...]:
        return self._version, self._source_stamp, key

    def _load_index(self) -> dict[Any, str]:
        """Its sound entries. Saving reads the index too, and so replaces a damaged one."""
        try:
            index = super()._load_index()
            names = {self._data_name(number + 1) for number in range(len(index))}
            return {key: name for key, name in index.items() if name in names}
        except Exception:
            return {}
