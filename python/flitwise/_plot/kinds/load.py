"""Latency and throughput as the offered load rises."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from flitwise._errors import ConfigError
from flitwise._plot.chart import GUIDE, Axis, Chart, Panel, Series, Style
from flitwise._plot.kinds.compare import curve_through
from flitwise._plot.request import Request
from flitwise._plot.selection import Curve, Selection, group, nothing_measured, results_of
from flitwise._results.metrics import (
    LOAD_UNIT,
    TAIL_SAMPLES,
    Metric,
    latency_label,
    latency_named,
)
from flitwise._results.summary import BLOCKED, PERCENTILES
from flitwise._text.variables import is_load

if TYPE_CHECKING:
    from flitwise._results.result import Result


_OFFERED = Metric(("offered",))
_ACCEPTED = Metric(("accepted",))


class _Step(NamedTuple):
    """The seeds at one load."""

    load: float
    results: Sequence[Result]


class _Ladders(NamedTuple):
    x: Axis
    curves: list[tuple[Curve, list[_Step]]]
    """Each with its steps in order of load."""
    notes: list[str]


def load_latency(selection: Selection, request: Request) -> Chart:
    against_accepted = (request.x or "").strip().lower() == "accepted"
    x, ladders, notes = _ladders(selection, None if against_accepted else request.x)
    ladders = [(curve, _until_saturation(steps, curve.job)) for curve, steps in ladders]
    overloaded = [curve.label for curve, steps in ladders if not steps]
    if len(overloaded) == len(ladders):
        fix = "add lower loads to the sweep, or plot `throughput`"
        raise ConfigError(None, "", "even the lowest load saturates or blocks the network", fix)

    def line(
        curve: Curve, steps: Sequence[_Step], metric: Metric, name: str, look: Style
    ) -> Series:
        steps = [step for step in steps if request.y or _carries(step, curve.job, metric)]
        xs = [
            _ACCEPTED.estimate(step.results, curve.job).value if against_accepted else step.load
            for step in steps
        ]
        return curve_through(name, look, xs, [metric.estimate(s.results, curve.job) for s in steps])

    metrics = _latencies(selection, request, alone=len(ladders) == 1)
    names = {metric.path[-2] for metric in metrics}
    if len(ladders) == len(names) == 1 and len(metrics) > 1:
        lines = [line(*ladders[0], m, m.statistic, Style.nth(n)) for n, m in enumerate(metrics)]
        rows = [(latency_label(latency_named(list(names))), lines)]
    else:
        rows = [
            (metric.label, [line(c, steps, metric, c.label, c.style) for c, steps in ladders])
            for metric in metrics
        ]
    panels = [
        Panel.fitting(label, drawn)
        for label, lines in rows
        if (drawn := [series for series in lines if series.x])
    ]
    if not panels:
        raise nothing_measured("latency")
    if not request.y:
        notes += _sample_notes(ladders, metrics)
    if overloaded:
        notes.append(f"Saturated or blocked at every load: {'; '.join(overloaded)}.")
    return Chart(Axis(_ACCEPTED.label) if against_accepted else x, panels, notes)


def throughput(selection: Selection, request: Request) -> Chart:
    if any(Metric.named(name, results_of(selection.runs)) != _ACCEPTED for name in request.y):
        problem = f"this plot shows `accepted`, and cannot show `{','.join(request.y)}`"
        raise ConfigError(None, "--y", problem, "leave it out, or plot `compare`")
    x, ladders, notes = _ladders(selection, request.x)
    lines = [
        curve_through(
            curve.label,
            curve.style,
            [step.load for step in steps],
            [_ACCEPTED.estimate(step.results, curve.job) for step in steps],
        )
        for curve, steps in ladders
    ]
    lines = [line for line in lines if line.x]
    if not lines:
        raise nothing_measured("accepted load")
    if x.label == _OFFERED.label:
        most = max(y for line in lines for y in line.y if y is not None)
        end = min(1.1 * most, max(step.load for _, steps in ladders for step in steps))
        lines.insert(0, Series("line", "", GUIDE, [0, end], [0, end]))
    return Chart(x, [Panel(Axis(_ACCEPTED.label), lines)], notes)


def load_variable(selection: Selection) -> str | None:
    """The variable that sets the offered load. Its name may be anything, as a function's is."""
    names = [name for name in selection.varying if _driven_jobs(selection, name)]
    return min(
        names,
        key=lambda name: (
            name != f"jobs.{selection.job}.load",
            not is_load(name),
            -len(selection.values(name)),
        ),
        default=None,
    )


def _driven_jobs(selection: Selection, name: str) -> list[str]:
    """The jobs whose offered load changes when only this variable does."""
    driven: dict[str, None] = {}
    for runs in group(selection.runs, selection.independent_of([name])).values():
        first: dict[str, float] = {}
        for result in results_of(runs):
            for job, figures in result.summary["jobs"].items():
                load = figures["offered"]
                if load is not None and first.setdefault(job, load) != load:
                    driven[job] = None
    return list(driven)


def _ladders(selection: Selection, x: str | None) -> _Ladders:
    jobs = selection.jobs
    named = x is not None and x.strip().lower() != "offered"
    name = selection.variable(x, "--x") if x and named else load_variable(selection)
    driven = _driven_jobs(selection, name) if name else []
    if name is None or not driven:
        problem = "this plot needs runs at several offered loads"
        fix = (
            "sweep the load (--vary jobs.NAME.load=0.1:0.9:0.1), or plot "
            f"`{'compare' if selection.varying else 'percentile'}`"
        )
        raise ConfigError(None, "--x" if named else "", problem, fix)
    # A job at a steady load is drawn against the load of the job that disturbs it.
    driver = None if set(jobs) <= set(driven) else driven[0]

    def steps(curve: Curve) -> list[_Step]:
        seeds = (results_of(runs, curve.job) for runs in group(curve.runs, [name]).values())
        loads = ((_OFFERED.estimate(each, driver or curve.job).value, each) for each in seeds)
        found = (_Step(load, results) for load, results in loads if load is not None)
        return sorted(found, key=lambda step: step.load)

    label = _OFFERED.label if driver is None else f"Load offered by {driver} ({LOAD_UNIT})"
    curves = [(curve, steps(curve)) for curve in selection.curves(name)]
    return _Ladders(Axis(label), curves, selection.pairing_notes(name))


def _until_saturation(steps: Sequence[_Step], job: str) -> list[_Step]:
    """Past it, latency says only how long the run was. One saturated seed ends the curve."""
    for index, step in enumerate(steps):
        statuses = {result.summary["jobs"][job]["status"] for result in step.results}
        if statuses & {"saturated", *BLOCKED}:
            return list(steps[:index])
    return list(steps)


def _carries(step: _Step, job: str, metric: Metric) -> bool:
    """Whether every seed has the samples for this statistic."""
    needed = TAIL_SAMPLES * PERCENTILES.get(metric.path[-1], 0)
    return all(result.summary["jobs"][job]["packets"] >= needed for result in step.results)


def _sample_notes(ladders: Sequence[tuple[Curve, list[_Step]]], metrics: list[Metric]) -> list[str]:
    """Owns up to percentiles with gaps. Nobody misses a far tail that is wholly absent."""
    steps = [
        (step, curve.job)
        for curve, steps in ladders
        for step in steps
        if any(result.summary["jobs"][curve.job]["packets"] for result in step.results)
    ]
    for metric in reversed(metrics):
        one_in = PERCENTILES.get(metric.path[-1], 0)
        carried = [_carries(step, job, metric) for step, job in steps]
        if not all(carried) and (any(carried) or one_in <= PERCENTILES["p99"]):
            return [
                f"Percentiles are left out where packets are too few: {metric.statistic} needs "
                f"{TAIL_SAMPLES * one_in:,}. Raise run.measure, or name them with --y."
            ]
    return []


def _latencies(selection: Selection, request: Request, alone: bool) -> list[Metric]:
    if not request.y:
        statistics = ("mean", *PERCENTILES) if alone else ("mean", "p99")
        return [Metric.latency("network", statistic) for statistic in statistics]
    metrics = [Metric.named(name, results_of(selection.runs)) for name in request.y]
    if not all(metric.is_latency and metric.per_job for metric in metrics):
        fix = "give latencies, such as mean,p99 or packet.p99, with --job; or plot `compare`"
        raise ConfigError(None, "--y", f"this plot cannot show `{','.join(request.y)}`", fix)
    return metrics
