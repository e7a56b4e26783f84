"""The frequency vector that the cGA and UMDA keep."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..._numba.lanes import WIDTH
from ..._util import checks
from ...spaces._hamming import n_words
from . import _sampling
from ._sampling import ALWAYS, NEVER
from .base import PymooOptions
from .compiled import CompiledAlgorithm

Borders = bool | float | None

_AT_BORDER = 1e-13  # A frequency this near a border is at it: 1/mu is seldom exact in binary.
_PAST_BORDER = 1e-12  # by which rounding may have carried a given frequency past a border


class FrequencyAlgorithm(CompiledAlgorithm):
    """An algorithm that samples each bit independently, with a frequency of its own."""

    def __init__(
        self,
        borders: Borders,
        initial_frequencies: ArrayLike | None,
        **options: Unpack[PymooOptions],
    ) -> None:
        super().__init__(**options)
        if not isinstance(borders, bool | None):
            borders = checks.number("borders", borders, 0.0, 0.5)
            if borders == 0.5:
                raise ValueError("borders=0.5 would fix every frequency at 1/2; give less than 0.5")
        self.borders = borders
        if initial_frequencies is not None:
            initial_frequencies = checks.finite_array("initial_frequencies", initial_frequencies, 1)
        self.initial_frequencies: np.ndarray | None = initial_frequencies

    @property
    def frequencies(self) -> np.ndarray | None:
        """A copy of the frequency vector; None before `setup`."""
        if self.problem is None:
            return None
        f = self._f[: self.problem.n_var] * 2.0**-64
        for border in self.border_values:
            f[abs(f - border) < _AT_BORDER] = border
        return f

    def border_for(self, n_var: int) -> float:
        """The lowest frequency on a problem of this size."""
        if self.borders is True and n_var < 3:
            raise ValueError(
                f"{type(self).__name__} needs n_var >= 3: the borders 1/n and 1 - 1/n freeze the "
                "model at n = 2 and cross at n = 1. Give other borders for so small a problem"
            )
        return 1.0 / n_var if self.borders is True else float(self.borders or 0.0)

    def start_for(self, n_var: int) -> np.ndarray:
        """The first frequency vector on a problem of this size."""
        border, start = self.border_for(n_var), self.initial_frequencies
        if start is None:
            return np.full(n_var, 0.5)
        if len(start) != n_var:
            raise ValueError(f"initial_frequencies needs {n_var} entries, not {len(start)}")
        inside = start.clip(border, 1.0 - border)
        if (outside := np.abs(start - inside) > _PAST_BORDER).any():
            raise ValueError(
                f"initial_frequencies must lie within the borders [{border:g}, {1 - border:g}], "
                f"but entry {np.argmax(outside)} is {start[outside][0]:g}"
            )
        return inside

    def _start_model(self, n_var: int, batch: int) -> None:
        checks.array_size("the number of bits in one iteration", batch * n_var)
        border = self.border_for(n_var)
        self.border_values = border, 1.0 - border  # the lowest and highest frequency in this run
        self._f = np.zeros(n_words(n_var) * WIDTH, dtype=np.uint64)
        self._f[:n_var] = _sampling.to_fixed(self.start_for(n_var))
        self._borderless = _sampling.to_fixed(1.0 - border) >= ALWAYS
        self._state = _sampling.new_state(self.random_state)
        self._samples = np.zeros((batch, n_words(n_var)), dtype=np.uint16)

    def stuck(self) -> str | None:
        if self._borderless and ((self._f <= NEVER) | (self._f >= ALWAYS)).all():
            iteration = self._run_log.iterations
            return f"The model froze in iteration {iteration:,}, each frequency at 0 or 1"
        return None
