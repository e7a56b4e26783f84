"""Copies that take the user's code along, as it is in memory.

A worker that imported the user's modules would miss whatever was set at run time. So their
functions and classes are pickled by value, and so are the modules that these refer to. A copy
then shares nothing with the original, not even a global variable.
"""

import functools
import io
import pickle
import sys
import threading
import types
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import pairwise
from typing import Any, NamedTuple

import cloudpickle

from . import source
from .isolation import GLOBAL_GENERATORS, GLOBAL_STATE_LOCK

_LOSE_THEIR_POOL = {"StarmapParallelization", "DaskParallelization"}  # pymoo's, when pickled
_LOOK_UP_BY_NAME = {"globals", "eval", "exec"}
_IMPORT_BY_NAME = {"import_module", "__import__"}
_OF_THE_IMPORT = {"__builtins__", "__loader__", "__spec__", "__cached__"}
_REGISTRY = threading.Lock()  # cloudpickle's list of the modules that it sends by value


class CannotPickle(Exception):
    """`index` is that of the object at fault."""

    def __init__(self, index: int, cause: Exception) -> None:
        super().__init__(str(cause))
        self.index = index
        self.too_deep = isinstance(cause.__cause__ or cause, RecursionError)


class Pickled(NamedTuple):
    """Objects that were pickled in one go, so that their copies share what they shared."""

    pieces: tuple[bytes, ...]  # the pickle of each, and then that of what they need besides
    by_value: bool  # False if the user's modules have to be imported after all

    @contextmanager
    def opened(self) -> Iterator[list[Any]]:
        """Fresh copies. Meanwhile `import` finds the modules that came with them."""
        with GLOBAL_STATE_LOCK:
            unpickler = pickle.Unpickler(io.BytesIO(b"".join(self.pieces)))
            copies = [unpickler.load() for _ in self.pieces[:-1]]
            while isinstance(modules := unpickler.load(), list):
                pass  # Loading these has filled in the objects that came empty.
            replaced = {name: sys.modules[name] for name in modules if name in sys.modules}
            sys.modules.update(modules)
            try:
                yield copies
            finally:
                for name in modules:
                    sys.modules.pop(name, None)
                sys.modules.update(replaced)


class Packer:
    """Pickles several times, and holds each piece only once."""

    def __init__(self) -> None:
        self._pieces: dict[bytes, bytes] = {}
        self._sendable: dict[str, dict[str, Any]] = {}

    def pack(self, *things: Any) -> Pickled:
        """By value if that can be done. A module that uses a lock, say, must be imported."""
        try:
            return self._pack(things, by_value=True)
        except CannotPickle:
            return self._pack(things, by_value=False)

    def _pack(self, things: Sequence[Any], by_value: bool) -> Pickled:
        try:
            pieces = _Pickler(self._sendable, by_value, flat=False).pickles(things)
        except CannotPickle as error:
            if not error.too_deep:
                raise
            pieces = _Pickler(self._sendable, by_value, flat=True).pickles(things)
        return Pickled(tuple(self._pieces.setdefault(piece, piece) for piece in pieces), by_value)


class _Call(NamedTuple):
    """Unpickles as `function(*arguments)`, with `state` set on the result."""

    function: Any
    arguments: tuple[Any, ...]
    state: Any = None

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return tuple(self)


class _Pickler(cloudpickle.Pickler):
    """With `flat`, the user's objects come empty and are filled later, so no chain is too long."""

    def __init__(self, sendable: dict[str, dict[str, Any]], by_value: bool, flat: bool) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer)
        self._sendable, self._by_value, self._flat = sendable, by_value, flat
        self._later: list[Any] = []
        self._blank_modules: dict[str, _Call] = {}
        self._whole_modules: dict[str, types.ModuleType] = {}
        self._names: set[str] = set()  # of the attributes that the user's code looks up

    def pickles(self, things: Sequence[Any]) -> list[bytes]:
        """The pickle of each object, and the rest."""
        ends = [0]
        try:
            for thing in things:
                self.dump(thing)
                ends.append(self._buffer.tell())
            while self._later:
                batch, self._later = self._later, []
                self.dump(batch)
            self.dump({k: v for k, v in self._whole_modules.items() if k != "__main__"})
            for name, module in self._whole_modules.items():
                left_out = vars(module).keys() - self._sendable[name].keys() - _OF_THE_IMPORT
                if needed := left_out & self._names:
                    raise pickle.PicklingError(f"cannot pickle {name}.{min(needed)}")
        except Exception as error:
            done = len(ends) - 1  # A fault in what all the objects need is put down to the first.
            raise CannotPickle(done if done < len(things) else 0, error) from error
        content = self._buffer.getvalue()
        return [content[start:end] for start, end in pairwise([*ends, len(content)])]

    def reducer_override(self, obj: Any) -> Any:
        cls = type(obj)
        if not _LOSE_THEIR_POOL.isdisjoint(base.__name__ for base in cls.__mro__):
            raise pickle.PicklingError(f"a copy of its {cls.__name__} would lose the pool")
        for index, generator in enumerate(GLOBAL_GENERATORS):
            if obj is generator:
                return _global_generator, (index,)
        if isinstance(obj, types.FunctionType | type):
            return self._definition(obj)
        if self._by_value and source.is_users(obj):
            return self._whole(obj)
        if cls is functools.cached_property:  # It holds a lock in Python 3.11.
            return cls, (obj.func,), {"attrname": obj.attrname}
        if cls is functools._lru_cache_wrapper and self._by_value and _is_users(obj):
            return _cached, (obj.__wrapped__, obj.cache_parameters())
        if self._flat and _is_users(cls) and cls.__hash__ in (None, object.__hash__):
            constructor, arguments, *rest = obj.__reduce_ex__(4)
            state, *items = rest or [None]
            self._later.append(_Call(_same, (obj,), state))
            return constructor, arguments, None, *items
        return NotImplemented

    def _definition(self, definition: Any) -> Any:
        by_value = self._by_value and _is_users(definition)
        if by_value and isinstance(definition, types.FunctionType):
            self._note_needs(definition)
        with _by_value(_home(definition)) if by_value else nullcontext():
            reduced = super().reducer_override(definition)
        if isinstance(reduced, tuple) and reduced[0].__name__.startswith("_make_skeleton"):
            # With its tracking id, a class would be shared by all the runs of a process, and on a
            # worker that is a thread of the caller's, it would overwrite the original.
            make_class, (*arguments, _tracking_id, extra), *rest = reduced
            return make_class, (*arguments, None, extra), *rest
        return reduced

    def _note_needs(self, function: types.FunctionType) -> None:
        code = function.__code__
        self._names |= source.names(code, "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
        self._later += source.imports(function)
        if source.names(code, "LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD") & _IMPORT_BY_NAME:
            self._later += source.users_modules()
        home = sys.modules.get(function.__globals__.get("__name__", ""))
        if home is not None and source.is_users(home) and vars(home) is function.__globals__:
            # The function and its module go on sharing their variables.
            self.globals_ref.setdefault(id(vars(home)), _Call(vars, (self._blank(home),)))
            if source.names(code, "LOAD_GLOBAL") & _LOOK_UP_BY_NAME:
                self._later.append(home)

    def _blank(self, module: types.ModuleType) -> _Call:
        place = {k: v for k, v in vars(module).items() if k in ("__package__", "__file__")}
        blank = _Call(types.ModuleType, (module.__name__,), place)
        return self._blank_modules.setdefault(module.__name__, blank)

    def _whole(self, module: types.ModuleType) -> Any:
        name = module.__name__
        if name not in self._sendable:
            attributes = {k: v for k, v in vars(module).items() if k not in _OF_THE_IMPORT}
            if "__path__" in attributes:
                attributes["__path__"] = list(attributes["__path__"])
            self._sendable[name] = {k: v for k, v in attributes.items() if _Trial.passes(v)}
        self._whole_modules[name] = module
        return _same, (self._blank(module),), self._sendable[name]


class _Trial(_Pickler):
    """Finds out whether a module's attribute can be pickled, without entering other modules."""

    @classmethod
    def passes(cls, value: Any) -> bool:
        try:
            cls({}, by_value=True, flat=False).dump(value)
        except Exception:
            return False
        return True

    def _whole(self, module: types.ModuleType) -> Any:
        return str, ()


def _is_users(definition: Any) -> bool:
    return source.is_users(_home(definition))


def _home(definition: Any) -> Any:
    """The module from which pickle would import it. What `exec` made may not name one."""
    name = pickle.whichmodule(definition, definition.__qualname__)  # type: ignore[attr-defined]
    return sys.modules.get(name)


@contextmanager
def _by_value(module: types.ModuleType) -> Iterator[None]:
    with _REGISTRY:
        registered = module.__name__ in cloudpickle.list_registry_pickle_by_value()
        cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            if not registered:
                cloudpickle.unregister_pickle_by_value(module)


# What the pickles call.


def _same(thing: Any) -> Any:
    return thing


def _global_generator(index: int) -> Any:
    return GLOBAL_GENERATORS[index]


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
