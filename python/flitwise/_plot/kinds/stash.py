"""How full the switches' stashes are over time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from flitwise._errors import ConfigError
from flitwise._plot.chart import Axis, Chart, Panel, Series, Style, time_unit
from flitwise._plot.request import Request
from flitwise._plot.selection import Curve, Selection, nothing_measured, results_of
from flitwise._plot.tables import Array, Tables

if TYPE_CHECKING:
    from flitwise._results.result import Result


_FULLEST = 3
_UNIT = "% of the pool"


class _Log(NamedTuple):
    times: Array
    switches: Array
    percent: Array
    """By time and switch."""


def has_stash(selection: Selection) -> bool:
    return any(_pools(selection.tables, result).any() for result in results_of(selection.runs))


def stash(selection: Selection, request: Request) -> Chart:
    curves = selection.curves(per_job=False)
    if not has_stash(selection):
        fix = "run a tiled switch with network.switch.stash, as the example `stashing` does"
        raise ConfigError(None, "", "no switch has a stash", fix)
    logs = [(curve, _logs(selection.tables, curve)) for curve in curves]
    logs = [(curve, seeds) for curve, seeds in logs if seeds]
    if not logs:
        raise nothing_measured("stash")
    unit, size = time_unit(max(log.times[-1] for _, seeds in logs for log in seeds))

    def steps(
        seeds: Sequence[_Log], of: Callable[[Array], Array]
    ) -> tuple[list[float], list[float]]:
        """The seeds' mean. Each run has times of its own, and a reading holds until the next."""
        times = np.unique(np.concatenate([log.times for log in seeds]))
        times = times[:: -(-len(times) // request.detail.samples)]
        held = [
            np.append(0, of(log.percent))[log.times.searchsorted(times, "right")] for log in seeds
        ]
        return (times / size).tolist(), np.mean(held, axis=0).tolist()

    def panel(label: str, of: Callable[[Array], Array]) -> Panel:
        lines = [curve.line(*steps(seeds, of), mark="steps") for curve, seeds in logs]
        return Panel(Axis(f"{label} ({_UNIT})"), lines)

    if len(results_of(selection.runs)) > 1:
        panels = [panel("Mean", _mean), panel("Fullest", lambda percent: percent.max(axis=1))]
    else:
        ((_, (log,)),) = logs
        shown: dict[str, Callable[[Array], Array]] = {"mean": _mean}
        for column in np.argsort(-log.percent.sum(axis=0), kind="stable")[:_FULLEST]:
            shown[f"switch {log.switches[column]}"] = itemgetter((slice(None), column))
        lines = [
            Series("steps", label, replace(Style.nth(index), marker=None), *steps([log], of))
            for index, (label, of) in enumerate(shown.items())
        ]
        panels = [Panel(Axis(f"Occupancy ({_UNIT})"), lines)]
    return Chart(Axis(f"Time ({unit})", "linear"), panels)


def _mean(percent: Array) -> Array:
    return np.asarray(percent.mean(axis=1))


def _pools(tables: Tables, result: Result) -> Array:
    return tables.rows([result], "switches", ["stash_flits"])["stash_flits"]


def _logs(tables: Tables, curve: Curve) -> list[_Log]:
    """Of the seeds that have any reading."""
    logs = []
    for result in results_of(curve.runs):
        pools = _pools(tables, result)
        switches = pools.nonzero()[0]
        rows = tables.rows([result], "stashes", ["time_ns", "occupancy_flits"])
        if len(rows["time_ns"]):
            flits = rows["occupancy_flits"].reshape(-1, len(switches))
            times = rows["time_ns"][:: len(switches)]
            logs.append(_Log(times, switches, 100 * flits / pools[switches]))
    return logs
