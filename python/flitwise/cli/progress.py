"""The progress of one run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flitwise._display import progress
from flitwise._native import Monitor


@contextmanager
def progress_bar(monitor: Monitor) -> Iterator[Callable[[], None]]:
    """Yields a function that redraws the bar."""
    with progress.progress_bar() as show:

        def redraw() -> None:
            now = monitor.progress()
            show(f"{now['phase']:<10} {now['time_ns'] / 1000:8,.1f} us", now["fraction"])

        yield redraw
