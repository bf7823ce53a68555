"""Long native calls, made so that signals still get through."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.1


class Worker(Generic[T]):
    """Does `work` on its own thread: Python handles no signal while the main one is in Rust."""

    _value: T

    def __init__(self, work: Callable[[], T]) -> None:
        self._error: BaseException | None = None
        self._done = threading.Event()
        # A daemon, so that work which cannot be stopped does not hold up an exit.
        threading.Thread(target=self._do, args=(work,), name="flitwise", daemon=True).start()

    def _do(self, work: Callable[[], T]) -> None:
        try:
            self._value = work()
        except BaseException as error:
            self._error = error
        finally:
            self._done.set()

    def wait(self, meanwhile: Callable[[], None] = lambda: None) -> T:
        """Returns what the work returned, or raises what it raised."""
        while not self._done.wait(_POLL_SECONDS):
            meanwhile()
        if self._error is not None:
            raise self._error
        return self._value
