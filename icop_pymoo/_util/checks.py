"""Argument checks, and the limits of size that they enforce."""

import inspect
import math
import reprlib
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

# These limits stop a mistyped size before it fills the memory or overflows a number.
MAX_REAL_VARIABLES = 10_000
MAX_BITS = 10_000_000
MAX_ITEMS = 5000  # of a permutation
MAX_OBJECTIVES = 20
MAX_SEEDS = 100_000
MAX_POPULATION = 1_000_000
MAX_VARIABLES = 100_000_000  # of the problems of one call together. Each takes tens of bytes.
MAX_SAMPLES = 250_000
MAX_ARRAY = 100_000_000  # numbers in one array that we would have to allocate
MAX_MAGNITUDE = 1e100  # of an ICOP's bounds and values
MAX_COUNT = 2**62  # evaluations, iterations

_BY_AXES = {1: "a list of numbers", 2: "a table with one row per point", 3: "a list of tables"}


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxother = 2, 80, 80

    def repr_ndarray(self, array: np.ndarray, level: int) -> str:
        return f"an array of shape {array.shape}"


def brief(value: Any) -> str:
    """A user's value for a message: its repr, cut short. An array is only described."""
    return _Brief().repr(value)


def integer(name: str, value: Any, least: int = 1, most: int = MAX_COUNT) -> int:
    """Return `value` as an int in [least, most]. Whole floats such as 1e6 pass."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a whole number, not {brief(value)}")
    if not isinstance(value, Integral) and not float(value).is_integer():
        raise ValueError(f"{name} must be a whole number, not {brief(value)}")
    whole = int(value)  # type: ignore[call-overload]
    if whole < least:
        raise ValueError(f"{name} must be at least {least:,}, not {whole:,}")
    if whole > most:
        raise ValueError(f"{name} must be at most {most:,}, not {whole:,}")
    return whole


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """Return `value` as a finite float in [least, most]."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {brief(value)}")
    result = float(value)
    if not math.isfinite(result):
        raise ValueError(f"{name} must be finite, not {result}")
    if not least <= result <= most:
        limit = f"at least {least:g}" if most == math.inf else f"between {least:g} and {most:g}"
        raise ValueError(f"{name} must be {limit}, not {result:g}")
    return result


def positive(name: str, value: Any) -> float:
    """Return `value` as a finite float above zero."""
    result = number(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be positive, not {result:g}")
    return result


def flag(name: str, value: Any) -> bool:
    """Return `value`, which must be true or false: the text "false" would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def random_seed(value: Any) -> int:
    """Return the given random seed, or a fresh one for None, so that it can be recorded."""
    if value is None:
        return int(np.random.SeedSequence().generate_state(1)[0])
    return integer("seed", value, 0, 2**128)


def problem_generator(seed: Any) -> np.random.Generator:
    """The random numbers from which a problem is drawn.

    They are not `default_rng(seed)`'s: an algorithm with the same seed would then start on the
    problem's own seeds or mask.
    """
    return np.random.default_rng(np.random.SeedSequence(random_seed(seed), spawn_key=(2**31,)))


def choice(what: str, value: Any, valid: Iterable[str]) -> str:
    """Return the member of `valid` that `value` spells: exactly, or else in any letter case."""
    typed, valid = str(value), list(valid)
    if typed in valid:
        return typed
    spelling = {name.lower(): name for name in valid}
    key = typed.strip().lower()
    if key not in spelling:
        close = get_close_matches(key, spelling, n=1)
        hint = f" (did you mean {spelling[close[0]]!r}?)" if close else ""
        raise ValueError(
            f"unknown {what} {brief(value)}{hint}; choose from: {', '.join(spelling.values())}"
        )
    return spelling[key]


def keywords(owner: str, given: Iterable[str], valid: Iterable[str]) -> None:
    """Refuse the keywords that pymoo would swallow."""
    valid = list(valid)
    for key in given:
        if key not in valid:
            raise TypeError(f"{owner} has no keyword {key!r}; valid ones: {', '.join(valid)}")


def names(what: str, mapping: Any) -> None:
    """Refuse anything but a mapping whose keys are names."""
    if not isinstance(mapping, Mapping):
        raise TypeError(f"{what} must be a mapping by name, not a {type(mapping).__name__}")
    for name in mapping:
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"the names of {what} must be non-empty strings, not {brief(name)}")


def one_or_several(given: Any, most: int | None = None) -> list[Any]:
    """A value or an iterable of them, as a list. A string is one value.

    Reading stops at one past `most`, so that the caller can refuse an endless iterable.
    """
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    return list(islice(given, None if most is None else most + 1))


def binding_fault(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> str | None:
    """Why the function does not take these arguments; None if it does, or has no signature."""
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except ValueError:
        pass
    except TypeError as error:
        return str(error)
    return None


def finite_array(name: str, value: Any, ndim: int) -> np.ndarray:
    """Return a float copy of `value`, which must be finite, not empty and have `ndim` axes."""
    try:
        array = np.array(value, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers ({error})") from None
    if array.ndim != ndim or array.size == 0:
        wanted = _BY_AXES[ndim]
        raise ValueError(f"{name} must be {wanted} and not empty, but has shape {array.shape}")
    if not np.isfinite(array).all():
        row = np.argwhere(~np.isfinite(array))[0, 0]
        raise ValueError(f"{name} must be finite, but row {row} holds NaN or infinity")
    return array


def shaped_array(name: str, value: Any, *shape: int) -> np.ndarray:
    """`finite_array`, in the shape that the other arguments call for. That may be an empty one."""
    if 0 in shape and not np.size(value):
        return np.empty(shape)
    array = finite_array(name, value, len(shape))
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return array


def array_size(what: str, size: int) -> None:
    """Refuse to allocate an array past the limit."""
    if size > MAX_ARRAY:
        raise ValueError(f"{what} is {size:,}, past the limit of {MAX_ARRAY:,}; ask for less")


def read_only(array: np.ndarray) -> np.ndarray:
    """Return a view that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view
