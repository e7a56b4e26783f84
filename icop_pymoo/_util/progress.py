"""Progress bars."""

import sys
import threading

from tqdm import tqdm


class _Bar(tqdm):
    """tqdm's own lock spans processes, and Python warns of it when a worker is killed."""


_Bar.set_lock(threading.RLock())


def progress_bar(total: int, unit: str, show: bool | None, done: int = 0) -> tqdm:
    """A bar with the time left. By default it shows in a terminal or notebook, after a second."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel.")
    return _Bar(
        total=total,
        initial=done,
        unit=unit,
        disable=(False if in_notebook else None) if show is None else not show,
        delay=1.0 if show is None else 0.0,
        smoothing=0.05,
        leave=bool(show),
    )
