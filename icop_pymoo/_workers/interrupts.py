"""Making Ctrl-C arrive, and arrive at a safe moment."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def guarded_interrupt(*, defer: bool) -> Iterator[list[bool]]:
    """Raise KeyboardInterrupt at the end of the block if Ctrl-C was pressed inside it.

    With `defer`, the block is not disturbed. Without, it is interrupted as usual, but cannot
    swallow the interrupt. The list that is yielded is non-empty once Ctrl-C has been pressed.
    """
    pressed: list[bool] = []
    main = threading.current_thread() is threading.main_thread()
    previous = signal.getsignal(signal.SIGINT) if main else None
    if not callable(previous):
        yield pressed
        return

    def handler(number: int, frame: FrameType | None) -> None:
        try:
            previous(number, frame)
        except KeyboardInterrupt:
            pressed.append(True)
            if not defer:
                raise

    signal.signal(signal.SIGINT, handler)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)
    if pressed:
        raise KeyboardInterrupt
