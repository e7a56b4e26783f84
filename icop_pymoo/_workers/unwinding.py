"""Getting an exception out of code that catches everything."""

import ctypes
import dis
import sys
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

# These must go on: they hand an exception to whoever waits for the thread.
_SPARED = ("icop_pymoo.", "threading", "concurrent.futures", "multiprocessing")
# A raise at this instruction would leave the thread handling the exception for good, and every
# later error chained to it.
_ENTER_HANDLER = dis.opmap["PUSH_EXC_INFO"]


class Unwinder:
    """Raises at every line of the frames inside its `with` block, as a debugger's `quit` would.

    Code that catches this raises again at its next line, so it cannot go on.
    """

    def __enter__(self) -> "Unwinder":
        self._top: FrameType | None = sys._getframe(1)
        self._thread, self._tracer, self._forced = threading.get_ident(), sys.gettrace(), False
        return self

    def __exit__(self, *error: object) -> None:
        self._top = None
        if self._forced:
            sys.settrace(self._tracer)

    def force(self, error: type[BaseException]) -> None:
        """Raise `error` in the caller's thread, from its next line on."""
        if self._top is None:
            return
        self._forced |= threading.get_ident() == self._thread
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame is not self._top:
            spared = frame.f_globals.get("__name__", "").startswith(_SPARED)
            if not spared and not isinstance(frame.f_trace, _Tracer):
                frame.f_trace = _Tracer(error, self.force)
            frame = frame.f_back
        sys.settrace(lambda *event: None)  # It turns tracing on, but not for new frames.

    def force_from_afar(self, error: type[BaseException]) -> None:
        """From another thread, make the block's own call `force`, if that is the main thread."""
        if self._thread == threading.main_thread().ident and self._thread != threading.get_ident():
            _CALLS_DUE.append(partial(self.force, error))
            ctypes.pythonapi.Py_AddPendingCall(_call_pending, None)


_CALLS_DUE: list[Callable[[], None]] = []


@ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
def _call_pending(_: object) -> int:
    while _CALLS_DUE:
        _CALLS_DUE.pop()()
    return 0


class _Tracer:
    """Once a tracer has raised, Python turns tracing off and drops it. This one renews itself."""

    def __init__(
        self, error: type[BaseException], renew: Callable[[type[BaseException]], None]
    ) -> None:
        self._error, self._renew = error, renew

    def __call__(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "line" and frame.f_code.co_code[frame.f_lasti] != _ENTER_HANDLER:
            error = self._error
            del self  # or the traceback would keep it alive
            raise error

    def __del__(self) -> None:
        self._renew(self._error)
