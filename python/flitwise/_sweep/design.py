"""A sweep whose every point has been checked."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from flitwise._config.load import blaming, parse_toml
from flitwise._config.lowering import as_plain
from flitwise._errors import ConfigError
from flitwise._sweep.base import Base, Definitions
from flitwise._sweep.checking import check_all
from flitwise._sweep.folder import Manifest
from flitwise._sweep.grid import MAX_POINTS, Axis, Grid, Values
from flitwise._sweep.table import COLUMNS
from flitwise._sweep.task import Task
from flitwise._text.values import at_point, whole_number


class Design:
    """The points of a sweep, and a task for each. Making one refuses a sweep with any fault."""

    def __init__(
        self,
        base: Base,
        axes: Sequence[Axis],
        seeds: int | Iterable[int] | None,
        skip_saturated: bool,
        cores: int = 1,
    ) -> None:
        _check_names(axes, base.define)
        if seeds is not None:
            axes = [*axes, _seed_axis(base, axes, seeds)]
        if not axes:
            fix = "add --vary KEY=A,B or --seeds N (Python: vary=, seeds=)"
            raise ConfigError(None, "", "nothing is varied", fix)
        grid = Grid(axes)
        curves = grid.curves() if skip_saturated else []
        self.tasks = list(_check_points(base, grid.points, cores))
        keys = [task.key for task in self.tasks]
        self.manifest = Manifest(grid.variables, grid.points, keys, curves)

    def share(self, shard: str | None) -> list[Task]:
        """The distinct tasks of a shard, or of all, in the order in which to run them."""
        tasks = list({task.key: task for task in self.tasks}.values())
        # The longest first, so that none is left running alone at the end.
        tasks.sort(key=lambda task: -task.cost)
        if shard is not None:
            index, count = parse_shard(shard)
            tasks = tasks[(index - 1) % count :: count]
        keys = self.manifest.keys
        rank = {keys[i]: rank for curve in self.manifest.curves for rank, i in enumerate(curve)}
        return sorted(tasks, key=lambda task: rank.get(task.key, 0))


def parse_shard(text: str) -> tuple[int, int]:
    """Reads I/N. Some job arrays count from 0 and some from 1, so 0/N is N/N."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(text))
    if match is None or int(match[2]) < max(int(match[1]), 1):
        fix = "write I/N, with I from 1 to N, or from 0 to N-1"
        raise ConfigError(None, "--shard", f"`{text}` is not a shard", fix)
    return int(match[1]), int(match[2])


def _check_names(axes: Sequence[Axis], define: Definitions) -> None:
    for name, function in define.items():
        if not callable(function):
            fix = "give a function from a value to a dict of overrides"
            raise ConfigError(None, name, f"{function!r} is not a function", fix)
        if not any(name in axis.names for axis in axes):
            raise ConfigError(None, name, "this is defined but not varied", "add it to `vary`")
    for name in (name for axis in axes for name in axis.names if name in COLUMNS):
        fix = "use a config's dotted key; or in `define`, choose another name"
        raise ConfigError(None, name, "a variable cannot have the name of a column", fix)


def _seed_axis(base: Base, axes: Sequence[Axis], seeds: int | Iterable[int]) -> Axis:
    if isinstance(seeds, str) and re.fullmatch(r"\s*[-+]?\d{1,18}\s*", seeds):
        seeds = int(seeds)
    if isinstance(seeds, Iterable):
        return Axis.of("seed", seeds)
    count = whole_number("--seeds", seeds, 1, MAX_POINTS)
    # The config may be complete only with its variables.
    values = {n: v for axis in axes for n, v in zip(axis.names, axis.steps[0], strict=True)}
    try:
        first = parse_toml(base.plan_at(values).to_toml())["seed"]
    except ConfigError as error:
        raise at_point(values, error) from None
    return Axis.of("seed", range(first, first + count))


def _check_points(base: Base, points: Sequence[Values], cores: int) -> Iterator[Task]:
    with blaming(base.config):
        config: Any = as_plain(base.config, []) if isinstance(base.config, Mapping) else base.config
    verdicts = check_all(config, base.threads, list(map(base.overrides_at, points)), cores)
    for values, verdict in zip(points, verdicts, strict=True):
        if isinstance(verdict, ConfigError):
            raise at_point(values, base.explain(values, verdict))
        yield verdict
