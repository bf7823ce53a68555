"""Checking every point before any runs, on several cores if there are many."""

from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial

from flitwise._config.functions import LOCAL
from flitwise._config.load import Config, load_here
from flitwise._display.progress import progress_bar
from flitwise._errors import ConfigError
from flitwise._sweep.process import Process
from flitwise._sweep.task import Digests, Task
from flitwise._worker import Worker

Overrides = Sequence[tuple[str, object]]
Verdict = Task | ConfigError

_BATCH = 25
# A process takes as long to start as this many small points take to check.
_POINTS_PER_PROCESS = 250
# Each may hold a whole trace in memory.
_MOST_PROCESSES = 8


def check_all(
    config: Config, threads: int | None, points: Sequence[Overrides], cores: int
) -> list[Verdict]:
    """A verdict on each point, up to the first refusal at least."""
    left = deque(range(0, len(points), _BATCH))
    batches: dict[int, list[Verdict]] = {}
    digests = Digests()
    if LOCAL in repr((config, points)):
        # No other process could call a pattern's lambda.
        cores = 1

    def work(process: Process | None) -> None:
        while (start := _take(left)) is not None:
            check = partial(_check, config, threads, points[start : start + _BATCH], digests)
            batches[start] = (process and process.call(check)) or check()
            if isinstance(batches[start][-1], ConfigError):
                left.clear()

    with ExitStack() as cleanup, progress_bar() as show:
        processes: list[Process | None] = [None]
        for _ in range(1, min(cores, len(points) // _POINTS_PER_PROCESS, _MOST_PROCESSES)):
            processes.append(process := Process())
            cleanup.callback(process.end)
        cleanup.callback(left.clear)
        for worker in [Worker(partial(work, process)) for process in processes]:
            worker.wait(lambda: show("checking the points", len(batches) * _BATCH / len(points)))
    return [verdict for start in sorted(batches) for verdict in batches[start]]


def _take(left: deque[int]) -> int | None:
    # Another thread may take the last one at any moment.
    with suppress(IndexError):
        return left.popleft()
    return None


def _check(
    config: Config, threads: int | None, points: Sequence[Overrides], digests: Digests
) -> list[Verdict]:
    verdicts: list[Verdict] = []
    try:
        for overrides in points:
            verdicts.append(Task.of(load_here(config, overrides, threads), digests))
    except ConfigError as error:
        verdicts.append(error)
    return verdicts
