"""From a checked plan to a result."""

from pathlib import Path

from flitwise._errors import ConfigError
from flitwise._native import Monitor, Plan
from flitwise._result import Result


def simulate(plan: Plan, monitor: Monitor, spool: Path | None = None) -> Result:
    """Runs on the calling thread, without the interpreter lock.

    Per-packet records stream to a new folder inside `spool`, by default the system's temporary
    folder, which lasts as long as the result.
    """
    if not plan.keeps_records():
        summary, tables = plan.run(monitor, None)
        return Result(summary, plan.to_toml(), tables)

    import shutil
    import tempfile
    import weakref

    try:
        folder = Path(tempfile.mkdtemp(prefix="records-", dir=spool))
        try:
            summary, tables = plan.run(monitor, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    except OSError as error:
        problem = f"cannot write the records here: {error.strerror or error}"
        fix = "give --out a folder on a disk with room, or shorten run.measure"
        raise ConfigError(
            str(spool or tempfile.gettempdir()), "run.records", problem, fix
        ) from None
    records = {file.stem: file for file in folder.iterdir()}
    result = Result(summary, plan.to_toml(), {**tables, **records})
    weakref.finalize(result, shutil.rmtree, folder, ignore_errors=True)
    return result
