"""The walk through a problem or an algorithm that gives its fingerprint.

A fingerprint is the graph of all that an object holds, with a short text for each number, string
and function. It has nothing that differs between interpreters, such as addresses. Each object is
visited once, so the cost is linear however they refer to each other.
"""

import copyreg
import functools
import hashlib
import inspect
import re
import types
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.meta import Meta
from pymoo.core.problem import Problem

from ...._workers import source
from ...._workers.isolation import GENERATORS
from ....algorithms.bits.base import BitAlgorithm
from ....problems.base import BenchmarkProblem

# The kinds of node. OWN is an object, class, function or module that no known library defines.
MAPPING, SEQUENCE, OBJECT, OWN = "mapping", "sequence", "object", "own"

# Attributes that cannot change a run.
_INERT = {
    Problem: {"cache", "elementwise_runner", "exclude_from_serialization"},
    Algorithm: {"output", "display", "verbose", "seed", "save_history"},
}
_DERIVED = ("_built", "_objective", "_pair_bits")  # from the settings of one of our problems
# Stored fingerprints depend on these three, so they must not change.
_LONGEST_TEXT = 60  # characters, beyond which a value is kept as a digest
_SHOWN_NUMBERS = 3  # in an array that is kept as it is
_MODULE_DEPTH = 5  # of a name such as a.b.c, that is followed through a user's modules
_MAX_TABLE_DEPTH, _MAX_TABLE_SIZE = 8, 10**7  # of nested lists that are read as one array


class Node(NamedTuple):
    """An object. Each of its `parts` is a text, or the number of another node."""

    kind: str
    name: str | None
    parts: dict[str, str | int]


Fingerprint = list[Node]  # The first is the problem or the algorithm itself.


@dataclass(eq=False)
class Description:
    """What a walk through a problem or an algorithm finds within its reach."""

    fingerprint: Fingerprint = field(default_factory=list)  # its class, code and settings
    generators: list[Any] = field(default_factory=list)  # random ones, which each run must seed
    problems: list[Problem] = field(default_factory=list)  # itself included
    definitions: list[Any] = field(default_factory=list)  # code that is no known library's
    code: set[Any] = field(default_factory=set)  # modules, functions, classes and objects' classes
    custom: bool = False  # whether it holds any code or object that is no known library's


def describe(thing: Any) -> Description:
    """Walk through a problem or an algorithm."""
    return Walk(thing).found


def digest(content: str | bytes) -> str:
    """A short stand-in for long content."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    return "#" + hashlib.sha256(data).hexdigest()[:32]


class Walk:
    """Breadth first, and sets last: by then most of their members have a number to sort by."""

    def __init__(self, root: Any) -> None:
        self.found = Description()
        self._seen: dict[int, tuple[Any, str | int]] = {}  # It keeps each id in use.
        self._queue: deque[Any] = deque()
        self._sets: deque[Any] = deque()
        self._reference(root)
        while self._queue or self._sets:
            value = (self._queue or self._sets).popleft()
            kind, name, parts = self._contents(value)
            references = {str(key): self._reference(part) for key, part in parts.items()}
            self.found.fingerprint[int(self._seen[id(value)][1])] = Node(kind, name, references)

    def _reference(self, value: Any) -> str | int:
        if id(value) not in self._seen:
            self.found.code.add(value if isinstance(value, source.CODE) else type(value))
            reference: str | int | None = self.text(value)
            if reference is None:
                reference = len(self.found.fingerprint)
                self.found.fingerprint.append(Node(OBJECT, None, {}))
                (self._sets if isinstance(value, set | frozenset) else self._queue).append(value)
            self._seen[id(value)] = value, reference
        return self._seen[id(value)][1]

    def _contents(self, value: Any) -> tuple[str, str | None, Mapping[Any, Any]]:
        if isinstance(value, Mapping):
            parts = self.entries(value)
            order = {"(order)": digest(repr(list(parts)))} if len(parts) > 1 else {}
            return MAPPING, None, {**parts, **order}
        if isinstance(value, list | tuple | np.ndarray):
            items = value.flat if isinstance(value, np.ndarray) else value
            return SEQUENCE, None, dict(enumerate(items))
        if isinstance(value, set | frozenset):
            return OBJECT, None, {"members": self.members(value)}
        if isinstance(value, functools.partial):
            return OBJECT, None, {"function": value.func, "args": value.args, **value.keywords}
        if isinstance(value, types.MethodType):
            return OBJECT, None, {"function": value.__func__, "self": value.__self__}
        if isinstance(value, types.FunctionType | type | types.ModuleType):
            if source.is_library(value):
                return OBJECT, value.__name__, {}
            self.found.custom = True
            self.found.definitions.append(value)
            return OWN, value.__name__, definition_parts(value)
        if isinstance(owner := getattr(value, "__self__", value), GENERATORS):
            if all(owner is not known for known in self.found.generators):
                self.found.generators.append(owner)
            return OBJECT, None, {"class": type(owner), "method": getattr(value, "__name__", None)}
        if callable(value) and hasattr(value, "__wrapped__"):  # numba.njit, functools.cache
            return OBJECT, None, {"function": value.__wrapped__}
        if isinstance(value, Problem):
            self.found.problems.append(value)
        classes = type(value).__mro__
        from_pymoo = any(cls.__module__.startswith("pymoo.") for cls in classes)
        plain = isinstance(value, types.SimpleNamespace) or not source.is_installed(type(value))
        if hasattr(value, "__dict__") and (from_pymoo or plain):
            kind = OBJECT if all(map(source.is_library, classes)) else OWN
            return kind, None, {"class": type(value), **_settings(value)}
        self.found.custom = True
        return OBJECT, None, self.other(value)

    def text(self, value: Any) -> str | None:
        """The text of a value that has no parts."""
        return simple(value)

    def entries(self, mapping: Mapping[Any, Any]) -> dict[str, Any]:
        """A mapping's values by the text of their keys; where a key has none, by position."""
        parts = {}
        for position, (key, value) in enumerate(mapping.items()):
            if (text := key if isinstance(key, str) else simple(key)) is None:
                parts[f"(key {position})"], text = key, f"(value {position})"
            parts[text] = value
        return parts

    def members(self, members: set[Any] | frozenset[Any]) -> list[Any]:
        """A set's members, in an order that does not depend on their addresses."""
        return sorted(members, key=self._place)

    def other(self, value: Any) -> dict[str, Any]:
        """The parts of any other object: those that pickling would keep, or else its repr."""
        try:
            reducer: Any = copyreg.dispatch_table.get(type(value))
            reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:  # It cannot be pickled, as ioh's problems cannot.
            return {"value": re.sub(r"(0x|handle )[0-9a-fA-F]+", "", repr(value))}
        if isinstance(reduced, str):
            return {"value": reduced}
        arguments, state, items, entries = (list(reduced) + [()] * 3)[1:5]
        return {
            "class": _by_name(type(value)),
            "arguments": [_by_name(argument) for argument in arguments],
            "state": state,
            "items": list(items or ()),
            "entries": list(entries or ()),
        }

    def _place(self, member: Any) -> tuple[int, str]:
        def label(value: Any) -> str:
            known = self._seen.get(id(value))
            return str(known[1]) if known else simple(value) or type(value).__name__

        if isinstance(number := self._seen.get(id(member), (None, None))[1], int):
            return number, ""
        if (text := simple(member)) is not None:
            return -1, text
        if isinstance(member, frozenset):
            return -1, repr(sorted(map(label, member)))
        parts = member if isinstance(member, tuple) else _attributes(member).values()
        return -1, repr([type(member).__name__, *map(label, parts)] if parts else member)


def simple(value: Any) -> str | None:
    """A short text for a scalar or a table of numbers; None for anything else."""
    if isinstance(value, list | tuple) and not _may_be_table(value):
        return None
    if isinstance(value, np.ma.MaskedArray) and (text := short_text(value)):
        return digest(f"{text}{short_text(np.ma.getmaskarray(value))}")
    return short_text(value)


def short_text(value: Any) -> str | None:
    """`simple`, with numpy left to judge any list, however long that takes."""
    text = _text(value)
    return text if text is None or len(text) <= _LONGEST_TEXT else digest(text)


def _text(value: Any) -> str | None:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if value is None or isinstance(value, str | bytes | Number):
        return repr(value)
    if isinstance(value, types.ModuleType):
        return None if source.is_users(value) else value.__name__
    if isinstance(value, types.BuiltinFunctionType | np.ufunc):
        return None if isinstance(getattr(value, "__self__", None), GENERATORS) else value.__name__
    if isinstance(value, list | tuple | np.ndarray):
        with suppress(ValueError, TypeError):
            array = np.asarray(value)
            if array.dtype.kind in "biufc":
                if array.size <= _SHOWN_NUMBERS:
                    return repr((array + 0.0).tolist())
                return f"{array.shape}{digest((array + 0.0).tobytes())}"
    return None


def _may_be_table(value: Any) -> bool:
    """Whether numpy can read it quickly. Lists that share their items may unfold without end."""
    size = 1
    for _ in range(_MAX_TABLE_DEPTH):
        if not (isinstance(value, list | tuple) and value):
            return size <= _MAX_TABLE_SIZE and (
                isinstance(value, Number | list | tuple | range) or hasattr(value, "__array__")
            )
        size, value = size * len(value), value[0]
    return False


def _attributes(thing: Any) -> dict[str, Any]:
    """Those in its `__dict__` and in its slots."""
    slots = copyreg._slotnames(type(thing))  # type: ignore[attr-defined]
    filled = {name: getattr(thing, name) for name in slots if hasattr(thing, name)}
    return {**getattr(thing, "__dict__", {}), **filled}


def _settings(thing: Any) -> dict[str, Any]:
    skipped = {name for cls, names in _INERT.items() if isinstance(thing, cls) for name in names}
    library = source.is_library(type(thing))
    if library:
        skipped |= {"origin", "features"}  # our notes on a problem
    elif isinstance(thing, BenchmarkProblem):  # They come into being when they are first read.
        skipped |= {name for name in ("origin", "features") if vars(thing).get(name) == {}}
    state = {key: value for key, value in _attributes(thing).items() if key not in skipped}
    if isinstance(thing, Meta):  # pymoo makes a class for each wrapper, from the one defined.
        wrapper = type(thing).__bases__[0]
        state |= {} if source.is_library(wrapper) else {"(wrapper)": wrapper}
    if not isinstance(thing, BenchmarkProblem | BitAlgorithm):
        return state
    # Our own classes go by their public settings, which outlast changes to their insides.
    try:
        settings = thing.settings()
    except NotImplementedError:
        return state
    if library and not isinstance(thing, Meta):
        kept = ("xl", "xu", "termination", "callback", "evaluate", "_evaluate")
        state = {key: state[key] for key in kept if key in state}
    return {**{k: v for k, v in state.items() if k not in _DERIVED}, **settings}


def definition_parts(definition: Any) -> dict[str, Any]:
    """What a class, a function or a user's module consists of."""
    if isinstance(definition, types.FunctionType):
        return _function_parts(definition)
    if isinstance(definition, types.ModuleType):
        return {k: _by_name(v) for k, v in vars(definition).items() if not k.startswith("__")}
    parts: dict[str, Any] = {"bases": [base for base in definition.__bases__ if base is not object]}
    for name, member in vars(definition).items():
        member = _unwrapped(member)
        internal = name.startswith("__") or name == "_abc_impl"
        if isinstance(member, types.FunctionType) or not (
            internal or inspect.ismemberdescriptor(member)
        ):
            parts[name] = member
    return parts


def _unwrapped(member: Any) -> Any:
    """The function in a property, a static method or the like."""
    if isinstance(member, functools.cached_property):
        return member.func
    if isinstance(member, property):
        return member.fget
    return member.__func__ if isinstance(member, staticmethod | classmethod) else member


def _by_name(value: Any) -> Any:
    """Installed code goes by its name, and anything else stays as it is."""
    is_code = isinstance(value, types.FunctionType | type | types.ModuleType)
    return value.__name__ if is_code and source.is_installed(value) else value


def _function_parts(function: types.FunctionType) -> dict[str, Any]:
    """The code, its defaults, and the outside variables that it names."""
    code, outside = function.__code__, {}
    if not source.is_installed(function):
        attributes = source.names(code, "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
        used = source.names(code, "LOAD_GLOBAL") & function.__globals__.keys()
        pending = [(name, function.__globals__[name]) for name in sorted(used)]
        pending += [(f"(import {module.__name__})", module) for module in source.imports(function)]
        for name, value in pending:  # It grows by what the code reaches through a user's module.
            outside[name] = value = _by_name(value)
            if isinstance(value, types.ModuleType):
                outside[name] = _ModuleName(value.__name__)
                if name.count(".") < _MODULE_DEPTH:
                    reached = sorted(attributes & vars(value).keys())
                    pending += [(f"{name}.{key}", vars(value)[key]) for key in reached]
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # an empty cell
            outside[name] = cell.cell_contents
    return {
        "source": digest(source.text(code)),
        "defaults": [*(function.__defaults__ or ()), function.__kwdefaults__],
        **outside,
    }


class _ModuleName(str):
    """Stands for a module of which only the attributes that are named count."""

    def __repr__(self) -> str:
        return str(self)
