"""Timing beside a baseline, and the table of results."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

# By default glibc returns large arrays to the system, so that numpy baselines spend much of their
# time in page faults. These settings keep the memory. They are read when a process starts.
WARM_ALLOCATOR = dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), "1000000000")


@dataclass
class Figure:
    """One measured figure, as a row of the table."""

    what: str
    value: float

    def __str__(self) -> str:
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return f"| {self.what} | {value} |"


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def ratio(top: Callable[[], object], bottom: Callable[[], object], repeats: int = 5) -> float:
    """The best time of `top` over the best time of `bottom`, run in turns after a warm-up."""
    times = [(seconds(top), seconds(bottom)) for _ in range(repeats + 1)][1:]
    return min(a for a, _ in times) / min(b for _, b in times)


def python(code: str, env: dict[str, str] | None = None) -> str:
    """Run code in a fresh interpreter, and return what it prints."""
    return subprocess.check_output([sys.executable, "-c", code], env=env, text=True)


def extra_megabytes(prepare: str, work: str) -> float:
    """How far `work` raises the peak memory of a fresh interpreter, after `prepare` (Linux)."""
    peak = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    code = f"{prepare}\nbefore = {peak}\n{work}\nprint({peak} - before)"
    usual = {name: value for name, value in os.environ.items() if name not in WARM_ALLOCATOR}
    return float(python(code, usual)) / 1024
