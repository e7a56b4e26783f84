"""The CSV file that keeps each evaluation of `lookalike` as it is made."""

import os
import re
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..._util import files

VERSION = 1
_TITLE = "# icop_pymoo samples"
_FIELDS = re.compile(r"seed=(\d+) budget=(\d+) box=(\w+) problem=([\w+]+) exempt=([\w+]*)")
_SYNC_EVERY = 0.5  # seconds. Rows reach the system at once, and the disk this often.


class Head(NamedTuple):
    """The first line. `problem` has digests of the problem's states, without the `exempt` paths."""

    seed: int
    budget: int
    box: str
    problem: list[str]
    exempt: list[str]

    def __str__(self) -> str:
        return (
            f"{_TITLE} version={VERSION} seed={self.seed} budget={self.budget} box={self.box} "
            f"problem={'+'.join(self.problem)} exempt={'+'.join(self.exempt)}"
        )


class SampleFile:
    """A row holds a point and its value. The caller must be the file's only writer."""

    def __init__(self, path: Path, n_var: int) -> None:
        self.path, self._n_var, self._synced = path, n_var, 0.0

    def read(self) -> tuple[Head, list[str]] | None:
        """The first line and the whole lines below the header; None if there are none."""
        if not (self.path.exists() and self.path.stat().st_size):
            return None
        first, *others = files.read_text(self.path, files.MAX_JSON_BYTES).split("\n")
        head = self._head(first.strip())
        # What follows the last line end is a row in which the writer was killed.
        lines = [line for line in others[:-1] if line.strip()][1:]
        return (head, lines) if lines else None

    def rows(self, lines: list[str]) -> list[np.ndarray]:
        """The lines as numbers. A row's place tells its stage, so none may be missing."""
        rows = []
        for number, line in enumerate(lines, 1):
            with files.damaged(f"evaluation {number} of {self.path}"):
                row = np.array(line.split(","), dtype=float)
                if len(row) != self._n_var + 2 or not np.isfinite(row[:-1]).all():
                    raise ValueError(f"a row must hold its number, {self._n_var} variables and f")
            if row[0] != number:
                raise ValueError(
                    f"{self.path} has evaluation {row[0]:.0f} in place of {number}, so rows were "
                    "removed or sorted; restore the file, or fit what it holds with `icop fit`"
                )
            rows.append(row[1:])
        return rows

    def write(self, head: Head, rows: list[np.ndarray]) -> None:
        """Replace the file in one step."""
        header = ",".join(["evaluation", *(f"x{i}" for i in range(self._n_var)), "f"])
        lines = (_line(number, row) for number, row in enumerate(rows, 1))
        files.write_text(self.path, f"{head}\n{header}\n{''.join(lines)}")

    def append(self, number: int, row: np.ndarray) -> None:
        with self.path.open("a", encoding="utf-8", newline="") as file:
            file.write(_line(number, row))
            file.flush()
            if time.monotonic() - self._synced > _SYNC_EVERY:
                os.fsync(file.fileno())
                self._synced = time.monotonic()

    def _head(self, line: str) -> Head:
        if not (title := re.fullmatch(rf"{_TITLE} version=(\d+) (.*)", line)):
            raise ValueError(
                f"{self.path} exists, but lookalike did not write it; use another file"
            )
        files.check_version(self.path, int(title[1]), VERSION)
        if not (fields := _FIELDS.fullmatch(title[2])):
            raise ValueError(
                f"the first line of {self.path} was changed, perhaps by a spreadsheet; restore the "
                "file, or fit what it holds with `icop fit`"
            )
        seed, budget, box, problem, exempt = fields.groups()
        return Head(int(seed), int(budget), box, problem.split("+"), re.findall(r"\w+", exempt))


def _line(number: int, row: np.ndarray) -> str:
    return ",".join(map(repr, [number, *row.tolist()])) + "\n"
