"""From a checked plan to a result."""

import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from flitwise._errors import UnwritableError
from flitwise._files.scratch import temporary
from flitwise._native import Monitor, Plan
from flitwise._results.result import Result
from flitwise._worker import Worker

Spool = Callable[[], AbstractContextManager[Path]]


def simulate(plan: Plan, monitor: Monitor, spool: Spool | None = None) -> Result:
    """Runs on the calling thread, without the interpreter lock.

    Per-packet records stream to the scratch folder that `spool` makes, by default a temporary one,
    which lasts as long as the result.
    """
    if not plan.keeps_records():
        summary, tables = plan.run(monitor, None)
        return Result(summary, plan.to_toml(), tables)

    with ExitStack() as cleanup:
        place = None
        try:
            folder = cleanup.enter_context((spool or temporary)())
            place = str(folder.parent)
            summary, tables = plan.run(monitor, folder)
        except OSError as error:
            problem = f"cannot write the records: {error.strerror or error}"
            fix = "give --out a folder on a disk with room, or shorten run.measure"
            raise UnwritableError(place or error.filename, "run.records", problem, fix) from None
        records = {file.stem: file for file in folder.iterdir()}
        result = Result(summary, plan.to_toml(), {**tables, **records})
        weakref.finalize(result, cleanup.pop_all().close)
    return result


def blank_run(plan: Plan) -> Result:
    """A run that is stopped before it starts: it has the offered loads and the figures' names."""
    monitor = Monitor()
    monitor.stop()
    return Worker(lambda: simulate(plan, monitor)).wait()
