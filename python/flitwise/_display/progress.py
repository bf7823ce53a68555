"""The progress bar: on standard error, and only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_REDRAW_SECONDS = 0.09
# The time left is judged by the pace over this long, since points can take minutes each.
_PACE_SECONDS = 600


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that shows a text and the fraction done, unless the work ends at once."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _text, _fraction: None
        return
    with ExitStack() as cleanup:
        shown = cache(lambda: cleanup.enter_context(_new_bar()))
        drawn = time.monotonic()

        def show(text: str, fraction: float) -> None:
            nonlocal drawn
            if time.monotonic() - drawn >= _REDRAW_SECONDS:
                bar = shown()
                bar.update(bar.task_ids[0], description=text, completed=fraction, refresh=True)
                drawn = time.monotonic()

        yield show


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        speed_estimate_period=_PACE_SECONDS,
    )
    bar.add_task("", total=1)
    return bar
