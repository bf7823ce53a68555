"""Any number of the summary, across any variable."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from flitwise._errors import ConfigError
from flitwise._plot.chart import Axis, Chart, Numbers, Panel, Series, Style, side_by_side
from flitwise._plot.labels import brief
from flitwise._plot.request import Request
from flitwise._plot.selection import (
    JOB,
    SEED,
    Curve,
    Selection,
    group,
    nothing_measured,
    results_of,
)
from flitwise._results.metrics import Estimate, Metric
from flitwise._text.values import Quantity, in_one_unit

_MOST_TICKS = 9


def compare(selection: Selection, request: Request) -> Chart:
    name = _variable(selection, request.x)
    results = results_of(selection.runs)
    metrics = [Metric.named(y, results) for y in request.y] or _usual_metrics(selection)
    across_jobs = name not in selection.variables
    values = selection.jobs if across_jobs else selection.values(name)
    numbers = None if across_jobs or name == SEED else _as_numbers(values)
    title = selection.short(name)
    if numbers:
        x = _numeric_axis(title, *numbers)
    else:
        x = Axis.of_categories(title, [brief(value, values) for value in values])
    curves = selection.curves(name, per_job=not across_jobs and any(m.per_job for m in metrics))

    def estimates(curve: Curve, metric: Metric) -> list[Estimate]:
        if across_jobs:
            return [metric.estimate(results_of(curve.runs), job) for job in values]
        seeds = group(curve.runs, [name])
        return [metric.estimate(results_of(seeds.get((v,), ())), curve.job) for v in values]

    def series(index: int, curve: Curve, metric: Metric) -> Series:
        if numbers:
            return curve_through(curve.label, curve.style, numbers[0], estimates(curve, metric))
        offset, thickness = side_by_side(index, len(curves))
        places = [place + offset for place in range(len(values))]
        bars = curve_through(curve.label, curve.style, places, estimates(curve, metric))
        return replace(bars, mark="columns", thickness=thickness)

    panels = []
    for metric in metrics:
        drawn = [each for n, curve in enumerate(curves) if (each := series(n, curve, metric)).x]
        if drawn:
            panels.append(Panel.fitting(metric.label, drawn))
    if not panels:
        raise nothing_measured(f"`{','.join(request.y) or 'accepted'}`")
    jobs = (result.summary["jobs"].get(job) for result in results for job in selection.jobs)
    saturated = any(job and job["status"] == "saturated" for job in jobs)
    notes = selection.pairing_notes(name)
    if saturated and any(metric.is_latency for metric in metrics):
        notes.append("Includes saturated runs, whose latency never settles.")
    return Chart(x, panels, notes)


def curve_through(label: str, style: Style, xs: Numbers, estimates: Sequence[Estimate]) -> Series:
    """The estimates that exist, from left to right."""
    pairs = zip(xs, estimates, strict=True)
    known = [(x, y) for x, y in pairs if x is not None and y.value is not None]
    known.sort(key=lambda pair: pair[0])
    intervals = [y.ci95 for _, y in known]
    x, means = [x for x, _ in known], [y.value for _, y in known]
    return Series("curve", label, style, x, means, intervals if any(intervals) else None)


def _variable(selection: Selection, x: str | None) -> str:
    several_jobs = len(selection.jobs) > 1
    if x is not None:
        return selection.variable(x, "--x", JOB)
    free = [name for name in selection.varying if name not in selection.by]
    if free:
        return max(free, key=lambda name: len(selection.values(name)))
    if several_jobs:
        return JOB
    if len(selection.runs) > 1 and not selection.by:
        return SEED
    fix = "give a sweep in which a variable has several values, and name it with --x"
    raise ConfigError(None, "", "there is nothing to compare across", fix)


def _usual_metrics(selection: Selection) -> list[Metric]:
    results = results_of(selection.runs)
    finish = Metric(("finish_time_ns",))
    finite = any(finish.estimate(results, job).value is not None for job in selection.jobs)
    return [finish if finite else Metric(("accepted",)), Metric.latency("network", "mean")]


def _as_numbers(values: Sequence[str]) -> tuple[list[float], str] | None:
    """The values in the smallest one's unit, and that unit, if they are amounts of one kind."""
    if not (amounts := in_one_unit(values)):
        return None
    written = [quantity for value in values if (quantity := Quantity.of(value))]
    unit = written[amounts.index(min(amounts))].unit
    if f"{unit}s" in (quantity.unit for quantity in written):
        unit += "s"
    return [float(amount.number) for each in written if (amount := each.to(unit))], unit


def _numeric_axis(title: str, numbers: Sequence[float], unit: str) -> Axis:
    """Logarithmic where that spreads the values more evenly, as it does powers of two."""
    label = f"{title} ({unit})" if unit else title
    ordered = sorted(set(numbers))
    gaps = [high - low for low, high in pairwise(ordered)]
    ticks = [(number, f"{number:,.10g}") for number in ordered]
    if len(gaps) > 1 and ordered[0] > 0 and gaps[-1] >= 4 * gaps[0]:
        return Axis(label, "log", ticks if len(ticks) <= _MOST_TICKS else None)
    spaced = not gaps or min(gaps) * _MOST_TICKS >= ordered[-1] - ordered[0]
    return Axis(label, "linear", ticks if spaced else None)
