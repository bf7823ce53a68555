"""The function `sweep`."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from flitwise._config.load import Config, as_overrides
from flitwise._sweep.base import Base, Definitions
from flitwise._sweep.design import Design
from flitwise._sweep.driver import Driver
from flitwise._sweep.grid import axes_of
from flitwise._sweep.machine import Machine
from flitwise._sweep.results import Sweep


def sweep(
    config: Config,
    vary: Mapping[Any, Iterable[Any]] | None = None,
    *,
    define: Definitions | None = None,
    seeds: int | Iterable[int] | None = None,
    skip_saturated: bool = False,
    variant: str | Sequence[str] | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    cores: int | None = None,
    memory: str | None = None,
    cluster: object = None,
    shard: str | None = None,
    dry_run: bool = False,
) -> Sweep:
    """Simulates every combination of the variables' values. A point that fails stops no other.

    Args:
        config: As for `run`, and so are `variant`, `set` and `threads`.
        vary: The values of each dotted key, as a list or as text such as "0.1:0.9:0.1". A tuple of
            keys pairs them, and takes a tuple of values for each step.
        define: Variables that are not keys: for each name in `vary`, a function from its value to
            overrides by dotted key.
        seeds: How many seeds to run, counting up from the config's; or a list of them.
        skip_saturated: Whether to leave out the loads above one that is saturated.
        out: A folder for the results. Points that it already holds are not run again.
        cores: The most cores to use. By default, all that this process may.
        memory: The most memory to plan for, such as "8 GB". By default, what is available.
        cluster: A Dask client, cluster or scheduler's address, on which to run the points.
        shard: "I/N" runs only that part of the points.
        dry_run: Whether to check the points and run none. Those not in `out` are `pending`.

    Raises:
        ConfigError: A point or an option is refused, before any point runs; or `out` or the
            cluster can no longer be used.
        KeyboardInterrupt: After Ctrl-C. If points had begun to run, the exception's `result` is
            the sweep so far.
    """
    axes = axes_of(vary)
    driver = Driver(None if out is None else Path(out), Machine(cluster, cores, memory), shard)
    base = Base(config, as_overrides(variant, set), threads, define or {})
    design = Design(base, axes, seeds, skip_saturated, driver.limits.cores)
    return driver.preview(design)[0] if dry_run else driver.run(design, threading.Event())
