"""From a checked plan to a result."""

from pathlib import Path

from flitwise._native import Monitor, Plan
from flitwise._result import Result


def simulate(plan: Plan, monitor: Monitor, spool: Path | None = None) -> Result:
    """Runs on the calling thread, without the interpreter lock.

    Per-packet records stream to a new folder inside `spool`, by default the system's temporary
    folder, which lasts as long as the result.
    """
    return Result(plan.run(monitor), plan.to_toml(), {})
