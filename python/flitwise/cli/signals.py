"""What SIGINT and SIGTERM do."""

import signal
import sys
from collections.abc import Callable

from flitwise.cli.status import ExitStatus


def exit_on_signal() -> None:
    """For as long as there is nothing to lose."""
    _handle(lambda number: sys.exit(ExitStatus.SIGNALLED + number))


def stop_on_signal(stop: Callable[[], None]) -> list[int]:
    """From now on a signal only calls `stop`, and joins the list, so it cuts no output short."""
    received: list[int] = []

    def note(number: int) -> None:
        received.append(number)
        stop()

    _handle(note)
    return received


def _handle(handler: Callable[[int], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: handler(number))
