"""The distribution of latency, in three forms. The seeds' samples are pooled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from flitwise._plot.chart import Axis, Chart, Panel, Series
from flitwise._plot.request import Request
from flitwise._plot.selection import Curve, Selection, nothing_measured
from flitwise._plot.tables import Array
from flitwise._results.metrics import TAIL_SAMPLES, latency_label, latency_named
from flitwise._results.summary import PERCENTILES

_MOST_BINS = 60
# A density is drawn up to this quantile, or its tail would take most of the axis.
_BODY = 0.999


class _Histogram(NamedTuple):
    curve: Curve
    latencies: Array
    cumulative: Array

    @property
    def total(self) -> int:
        return int(self.cumulative[-1])

    def place_of(self, quantiles: Array | float) -> Array:
        # The slack keeps 0.9 of 10 samples from rounding up to the tenth.
        ranks = np.asarray(quantiles) * self.total - 1e-6
        return np.asarray(np.searchsorted(self.cumulative, ranks))


def pdf(selection: Selection, request: Request) -> Chart:
    label, histograms = _histograms(selection, request)
    lines = [_density(each, min(_MOST_BINS, request.detail.samples)) for each in histograms]
    x = Axis.fitting(label, (line.x for line in lines), "linear")
    return Chart(x, [Panel(Axis("Probability density (1/ns)"), lines)])


def cdf(selection: Selection, request: Request) -> Chart:
    label, histograms = _histograms(selection, request)
    lines = [_cumulative(each, request.detail.samples) for each in histograms]
    x = Axis.fitting(label, (line.x for line in lines), "linear")
    return Chart(x, [Panel(Axis("Cumulative probability", limits=(0, 1.02)), lines)])


def percentile(selection: Selection, request: Request) -> Chart:
    label, histograms = _histograms(selection, request)
    lines, furthest = [], 10.0
    for histogram in histograms:
        # x is N where one sample in N is slower, so that each further nine takes the same room.
        reach = min(max(histogram.total / TAIL_SAMPLES, 2), PERCENTILES["p99999"])
        furthest = max(furthest, reach)
        x = np.geomspace(1, reach, request.detail.samples)
        y = histogram.latencies[histogram.place_of(1 - 1 / x)]
        lines.append(histogram.curve.line(x.tolist(), y.tolist()))
    ticks = [(n, f"{100 - 100 / n:.5g}") for n in (1, *PERCENTILES.values()) if n <= furthest]
    axis = Axis("Percentile (%)", "log", ticks, (1, furthest * 1.15))
    return Chart(axis, [Panel.fitting(label, lines)])


def _histograms(selection: Selection, request: Request) -> tuple[str, Sequence[_Histogram]]:
    of = latency_named(request.y)
    histograms = []
    for curve in selection.curves():
        columns = ["latency_ns", "count"]
        rows = selection.tables.rows(curve.results, "latencies", columns, job=curve.job, of=of)
        latencies, bins = np.unique(rows["latency_ns"], return_inverse=True)
        if len(latencies):
            histograms.append(
                _Histogram(curve, latencies, np.bincount(bins, rows["count"]).cumsum())
            )
    if not histograms:
        raise nothing_measured(f"{of} latency")
    return latency_label(of), histograms


def _density(histogram: _Histogram, bins: int) -> Series:
    body = histogram.latencies[: histogram.place_of(_BODY) + 1]
    # Latencies fall on clock edges. Bins that hold unequal numbers of edges would show as a comb.
    step = float(np.median(np.diff(body))) if len(body) > 1 else 1.0
    span = body[-1] - body[0] + step
    width = np.ceil(span / bins / step) * step
    edges = body[0] - step / 2 + width * np.arange(np.ceil(span / width) + 1)
    below = np.append(0, histogram.cumulative)[np.searchsorted(histogram.latencies, edges)]
    density = np.diff(below) / histogram.total / width
    x, y = [edges[0].item(), *edges.tolist()], [0, *density.tolist(), 0]
    return histogram.curve.line(x, y, "steps")


def _cumulative(histogram: _Histogram, samples: int) -> Series:
    latencies = histogram.latencies
    exact = len(latencies) <= samples
    kept = np.arange(len(latencies))
    if not exact:
        # Evenly along both axes, so that neither the rise nor the tail turns into a chord.
        across = np.searchsorted(latencies, np.linspace(latencies[0], latencies[-1], samples // 2))
        kept = np.union1d(across, histogram.place_of(np.linspace(0, 1, samples // 2)))
    x = [latencies[0].item(), *latencies[kept].tolist()]
    y = [0, *(histogram.cumulative[kept] / histogram.total).tolist()]
    return histogram.curve.line(x, y, "steps" if exact else "line")
