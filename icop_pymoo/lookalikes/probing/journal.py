"""The evaluations of `lookalike`: made one at a time, kept, and replayed on resuming."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from pymoo.core.problem import Problem

from ..._util import checks, files
from ..._workers.isolation import algorithm_seed, isolated, random_stream
from ...problems.evaluation import VALUES
from ...spaces.registry import space_of
from ...studies.identity.fingerprints.changes import changes, path_digests, summary
from ...studies.identity.fingerprints.description import describe, digest
from ..answers import Answers
from ..codes import about_codes, codes_in_doubt
from ..samples import MAX_SIZE
from .sample_file import Head, SampleFile


class Journal:
    """All points that were evaluated, in order. `tick` is told of each, for a progress bar.

    A call that resumes asks for its points again, and is given the stored ones in their place.
    """

    def __init__(
        self, problem: Problem, budget: int, seed: int | None, answers: Answers, tick: Callable
    ) -> None:
        self._problem, self._described, self._tick = problem, describe(problem), tick
        self.lower, self.upper = space_of(problem).lower, space_of(problem).upper
        self.varies = self.lower < self.upper
        box = digest(np.append(self.lower, self.upper).astype("<f8").tobytes())[1:17]
        self.head = Head(checks.random_seed(seed), budget, box, [], [])  # A file's replaces it.
        self._must_match = ("box", "budget") if seed is None else ("box", "budget", "seed")
        self._rows: list[np.ndarray] = []  # a point and its value
        self._n_given, self._answers = 0, answers
        self._file: SampleFile | None = None

    @contextmanager
    def kept_in(self, path: Path, same_problem: bool) -> Iterator[None]:
        """Take up what the file holds, and add each further evaluation to it."""
        with files.exclusive(path):
            file = SampleFile(path, self._problem.n_var)
            if stored := file.read():
                self._check(stored[0], path, same_problem)
                self.head, self._rows = stored[0], file.rows(stored[1])
                self._tick(len(self._rows))
            self._file = file
            self._rewrite(file)
            try:
                yield
            finally:
                self._rewrite(file)

    def samples(self, start: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The points and values that were asked for. A code gives NaN, a huge value infinity."""
        table = np.array(self._rows[start : self._n_given])
        f = np.where(np.isin(table[:, -1], self._answers.failed), np.nan, table[:, -1])
        return table[:, :-1], np.where(abs(f) > MAX_SIZE, np.copysign(np.inf, f), f)

    def evaluate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The next points and their values: stored ones, as far as there are any, or else these.

        They are in the unit cube of the variables that are not fixed. A failure gives NaN.
        """
        width, X = self.upper - self.lower, np.tile(self.lower, (len(points), 1))
        X[:, self.varies] += points * width[self.varies]
        start, self._n_given = self._n_given, self._n_given + len(X)
        for x in np.clip(X, self.lower, self.upper)[len(self._rows) - start :]:
            self._rows.append(np.append(x, self._value(x)))
            if self._file is not None and len(self._rows) == 1:  # It shows what evaluation changes.
                self._rewrite(self._file)
            elif self._file is not None:
                self._file.append(len(self._rows), self._rows[-1])
            self._tick(1)
        return self._in_the_cube(start)

    def refuse_codes(self) -> None:
        """Ask about best values that may mark a failure. Bad values only act as a penalty."""
        points, f = self._in_the_cube(0)
        good = ~np.isnan(f)
        if codes := codes_in_doubt(points[good], f[good], self._answers, worse_too=False):
            place = f"evaluation {np.isin(f, codes).argmax() + 1}"
            question = about_codes(codes, f, place, self._answers)
            raise ValueError(f"{question}. {self._what_is_kept()}")

    def _what_is_kept(self) -> str:
        if self._file is None:
            return "The evaluations so far are lost; give out= to keep them in a file next time."
        return f"{self._file.path} keeps the evaluations so far, and the next call resumes from it."

    def _in_the_cube(self, start: int) -> tuple[np.ndarray, np.ndarray]:
        (X, f), width = self.samples(start), (self.upper - self.lower)[self.varies]
        return (X - self.lower)[:, self.varies] / width, np.where(np.isinf(f), np.nan, f)

    def _value(self, x: np.ndarray) -> float:
        """Each evaluation has random numbers of its own, so that resuming changes no noise."""
        number = len(self._rows) + 1
        seed = algorithm_seed(random_stream(self.head.seed, f"evaluation {number}"))
        try:
            with isolated(seed, self._described.generators, any_threads=True):
                out = self._problem.evaluate(
                    x[None].copy(), return_values_of=VALUES, return_as_dictionary=True
                )
        except Exception as error:
            error.add_note(
                f"The problem raised this in evaluation {number:,} of lookalike, at {x.tolist()}. "
                f"To go on past such points, make it return NaN there. {self._what_is_kept()}"
            )
            raise
        return float(out["F"][0, 0])

    def _check(self, stored: Head, path: Path, same_problem: bool) -> None:
        """Code and settings are compared, as a few evaluations could miss changed values."""
        for name in self._must_match:
            if getattr(self.head, name) != getattr(stored, name):
                was = "another box" if name == "box" else f"{name}={getattr(stored, name)}"
                raise ValueError(
                    f"{path} was begun with {was}; use the same {name} to resume, or give another "
                    "file as out="
                )
        state = summary(self._described.fingerprint, stored.exempt)
        if state not in stored.problem and not same_problem:
            raise ValueError(
                f"{path} holds the samples of a problem with other code or settings. If the values "
                "have not changed, as after mending a crash, give same_problem=True to resume. "
                "Otherwise give another file as out="
            )

    def _rewrite(self, file: SampleFile) -> None:
        """A call that resumes may bring the problem as it was given, or as evaluation left it."""
        given, now = self._described.fingerprint, describe(self._problem).fingerprint
        changed = [change.path for change in changes(given, now)] if self._described.custom else []
        exempt = sorted({*self.head.exempt, *path_digests(changed)})
        states = [summary(given, exempt), summary(now, exempt)]
        self.head = self.head._replace(problem=list(dict.fromkeys(states)), exempt=exempt)
        file.write(self.head, self._rows)
