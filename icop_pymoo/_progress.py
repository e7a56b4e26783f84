"""Progress bars."""

import threading

from tqdm import tqdm


class _Bar(tqdm):
    """tqdm's own lock spans processes, and Python warns of it when a worker is killed."""


_Bar.set_lock(threading.RLock())


def progress_bar(total: int, unit: str, show: bool | None, done: int = 0) -> tqdm:
    """A bar with the time left. With `show=None` it appears in a terminal, after a second."""
    return _Bar(
        total=total,
        initial=done,
        unit=unit,
        disable=None if show is None else not show,
        delay=1.0 if show is None else 0.0,
        smoothing=0.05,
        leave=bool(show),
    )
