"""The function `impact`."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from flitwise._config.load import Config, as_overrides
from flitwise._impact.experiment import AGGRESSORS, ITERATIONS, SPLIT, VICTIMS, Experiment, Options
from flitwise._impact.outcome import Impact
from flitwise._impact.workloads import Workloads
from flitwise._sweep.base import Base
from flitwise._sweep.grid import axes_of
from flitwise._sweep.machine import Machine


def impact(
    config: Config,
    victims: Workloads = VICTIMS,
    aggressors: Workloads = AGGRESSORS,
    *,
    split: float | Iterable[float] = SPLIT,
    placement: str | Iterable[str] = "linear",
    nodes: int | Iterable[int] | None = None,
    per_node: int = 1,
    warmup: str | None = None,
    iterations: int = ITERATIONS,
    max_iterations: int | None = None,
    vary: Mapping[Any, Iterable[Any]] | None = None,
    variant: str | Sequence[str] | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    cores: int | None = None,
    memory: str | None = None,
    cluster: object = None,
) -> Impact:
    """Measures each victim's time beside each aggressor, over its time alone on the same nodes.

    Args:
        config: The network. Of its jobs, only those named as victims or aggressors run.
        victims: Names of collectives, skeletons or the config's programs, the first two with an
            optional size, as in "all_reduce:8B". Or a dict of such names or of jobs, by label.
        aggressors: The same, but `incast` and `all_to_all` are GPCNeT's congestors.
        split: The aggressor's nodes, as a fraction or a count; or several.
        placement: `linear`, `interleaved` or `random`; or several.
        nodes: Those that the two share: so many from the first, or a list. By default all.
        per_node: How many copies of the aggressor run at once on its nodes.
        warmup: How long it runs before the victim. By default 50 us, or for an incast 25 us
            for each of its nodes.
        iterations: The victim's fewest. It gets more until the 95% interval of their median is
            within 5% of it.
        max_iterations: Its most. By default 16 times the fewest.
        vary: Further variables. This and the rest are as for `sweep`.

    Raises:
        ConfigError: The config or an option is refused.
        PointError: A run failed.
        KeyboardInterrupt: After Ctrl-C. If runs had begun, the exception's `result` has the
            impacts so far.
    """
    base = Base(config, as_overrides(variant, set), threads, {})
    lengths = (warmup, iterations, max_iterations)
    options = Options(victims, aggressors, split, placement, nodes, per_node, *lengths)
    experiment = Experiment(base, options, axes_of(vary))
    return experiment.run(
        None if out is None else Path(out), Machine(cluster, cores, memory), threading.Event()
    )
