"""The functions that `flitwise` exports."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flitwise import _store
from flitwise._config.load import Config, as_overrides, load
from flitwise._native import Monitor
from flitwise._results.result import Result
from flitwise._simulate import simulate
from flitwise._worker import Worker

if TYPE_CHECKING:
    from flitwise._sweep import Sweep


def run(
    config: Config,
    *,
    variant: str | Sequence[str] | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
) -> Result:
    """Runs one simulation. Saturation and deadlock are results, not errors.

    Args:
        config: An example's name, the path of a TOML, JSON or BookSim file, or a dict.
        variant: The names of the config's variants to apply, before `set`.
        set: Values by dotted key, which override the config's.
        threads: Sets `run.threads`. Results do not depend on it.
        out: A folder in which to store the result.
        overwrite: Whether to replace a result that is already in `out`.

    Raises:
        ConfigError: The config or `out` is refused.
        KeyboardInterrupt: After Ctrl-C. If the run had begun, the exception's `result` holds
            what was measured, which is also stored in `out`.
    """
    plan = load(config, as_overrides(variant, set), threads)
    destination = None if out is None else _store.Destination(Path(out), overwrite)

    def keep(result: Result) -> Result:
        return result if destination is None else destination.store(result)

    monitor, spool = Monitor(), destination.spool if destination else None
    try:
        simulation = Worker(lambda: simulate(plan, monitor, spool))
        try:
            result = simulation.wait()
        except KeyboardInterrupt as interrupt:
            monitor.stop()
            vars(interrupt)["result"] = keep(simulation.wait())
            raise
    finally:
        # No exception may leave the run going in the background.
        monitor.stop()
    return keep(result)


def check(
    config: Config,
    *,
    variant: str | Sequence[str] | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Validates a config without simulating, and returns what `flitwise check --json` prints.

    The arguments are those of `run`. Raises `ConfigError` if the config is refused.
    """
    return load(config, as_overrides(variant, set), threads).check()


def open(folder: str | os.PathLike[str]) -> "Result | Sweep":
    """Reads a stored result or sweep.

    Raises `ConfigError` if the folder holds neither, in a format that this version can read.
    """
    if not os.path.lexists(Path(folder, _store.MANIFEST)):
        return _store.read(Path(folder))
    from flitwise._sweep.results import read

    return read(Path(folder))
