"""The progress bar: on standard error, and only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from flitwise._native import Monitor

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress_bar(monitor: Monitor) -> Iterator[Callable[[], None]]:
    """Yields a function that redraws the bar. A run that ends before the first call gets none."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    with ExitStack() as cleanup:
        shown = cache(lambda: cleanup.enter_context(_new_bar()))

        def redraw() -> None:
            bar, now = shown(), monitor.progress()
            where = f"{now['phase']:<10} {now['time_ns'] / 1000:8,.1f} us"
            bar.update(bar.task_ids[0], description=where, completed=now["fraction"], refresh=True)

        yield redraw


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
    bar.add_task("", total=1)
    return bar
