"""The user's answers to what samples leave in doubt, and how a message asks for them."""

import csv
import io
import shlex
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from .._util import checks


class Answers(NamedTuple):
    """The options `failed`, `real` and `independent`. Messages spell them as flags if `command`."""

    failed: tuple[float, ...] = ()
    real: tuple[float, ...] = ()
    independent: bool = False
    command: bool = False

    @classmethod
    def checked(cls, failed: Any, real: Any, independent: Any, command: bool = False) -> Self:
        """From a user's arguments."""
        dashes = "--" if command else ""
        codes, values = _numbers(f"{dashes}failed", failed), _numbers(f"{dashes}real", real)
        if both := set(codes) & set(values):
            value = exactly(min(both))
            raise ValueError(f"{value} is given as {dashes}failed and as {dashes}real; choose one")
        return cls(codes, values, checks.flag("independent", independent), command)

    def adding(self, option: str, values: Iterable[float]) -> str:
        """What to type for `failed` or `real` to hold these values as well."""
        texts = [exactly(value) for value in (*getattr(self, option), *values)]
        if self.command:
            return " ".join(f"--{option} {text}" for text in texts)
        return f"{option}={texts[0]}" if len(texts) == 1 else f"{option}=[{', '.join(texts)}]"


def exactly(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def variables_flag(names: Sequence[str]) -> str:
    """What to type in a shell for these columns to be the variables."""
    csv.writer(text := io.StringIO(), lineterminator="").writerow(names)
    return f"--variables {shlex.quote(text.getvalue())}"


def _numbers(name: str, given: Any) -> tuple[float, ...]:
    values = [] if given is None else checks.one_or_several(given)
    return tuple(checks.number(name, value) for value in values)
