"""Latency and load over time, warm-up and drain included."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from flitwise._plot.chart import GUIDE, Axis, Band, Chart, Panel, Series, Style, time_unit
from flitwise._plot.request import Request
from flitwise._plot.selection import Curve, Selection, nothing_measured, results_of
from flitwise._plot.tables import Array, Columns, Tables, with_gaps
from flitwise._results.metrics import LOAD_UNIT, Metric, latency_named

if TYPE_CHECKING:
    from flitwise._results.result import Result


# More would show as noise at a column's width.
_MOST_BINS = 128
_LOADS = {"injected": replace(GUIDE, dash="solid"), "accepted": replace(Style.nth(1), marker=None)}


def timeline(selection: Selection, request: Request) -> Chart:
    of = latency_named(request.y, ("network", "packet"))
    curves = selection.curves()
    results = results_of(selection.runs)
    unit, size = time_unit(max(result.summary["engine"]["simulated_ns"] for result in results))
    latencies, loads = [], []
    for curve in curves:
        bins = _bins(
            selection.tables, curve, f"{of}_latency_ns", min(request.detail.samples, _MOST_BINS)
        )
        if bins is None:
            continue
        times = (bins["time"] / size).tolist()
        latencies.append(curve.line(times, with_gaps(bins["latency"])))
        if (lone := _isolated(bins["latency"])).any():
            x, y = (bins["time"][lone] / size).tolist(), bins["latency"][lone].tolist()
            latencies.append(Series("dots", curve.label, curve.style, x, y))
        if len(curves) > 1:
            loads.append(curve.line(times, with_gaps(bins["accepted"])))
        else:
            loads = [Series("line", n, s, times, with_gaps(bins[n])) for n, s in _LOADS.items()]
    if not latencies:
        raise nothing_measured("packet")
    load = "Accepted load" if len(curves) > 1 else "Load"
    panels = [
        Panel.fitting(Metric.latency(of, "mean").label, latencies),
        Panel(Axis(f"{load} ({LOAD_UNIT})"), loads),
    ]
    return Chart(Axis(f"Time ({unit})"), panels, band=_window(results, size))


def _bins(tables: Tables, curve: Curve, latency: str, most: int) -> Columns | None:
    """The seeds' mean in common bins, since each run has bins of its own."""
    columns = ["start_ns", "end_ns", "injected", "accepted", "packets", latency]
    seeds = [tables.rows([result], "series", columns, job=curve.job) for result in curve.results]
    seeds = [rows for rows in seeds if rows["packets"].any()]
    if not seeds:
        return None
    longest = max(seeds, key=lambda rows: rows["end_ns"][-1])
    stride = -(-len(longest["start_ns"]) // most)
    edges = np.append(longest["start_ns"][::stride], longest["end_ns"][-1])

    def total(amounts: Sequence[Array]) -> Array:
        sums = np.zeros(len(edges))
        for rows, amount in zip(seeds, amounts, strict=True):
            own_edges = np.append(rows["start_ns"][0], rows["end_ns"])
            sums += np.interp(edges, own_edges, np.append(0, np.nan_to_num(amount).cumsum()))
        return np.diff(sums)

    def mean(column: str, weights: Sequence[Array]) -> Array:
        weight = total(weights)
        weighted = total([rows[column] * each for rows, each in zip(seeds, weights, strict=True)])
        return np.asarray(weighted / np.where(weight > 0, weight, np.nan))

    widths = [rows["end_ns"] - rows["start_ns"] for rows in seeds]
    return {
        "time": (edges[:-1] + edges[1:]) / 2,
        "latency": mean(latency, [rows["packets"] for rows in seeds]),
        "injected": mean("injected", widths),
        "accepted": mean("accepted", widths),
    }


def _isolated(values: Array) -> Array:
    """Where a value lies between two gaps, so that no line would show it."""
    known = np.pad(~np.isnan(values), 1)
    return np.asarray(known[1:-1] & ~known[:-2] & ~known[2:])


def _window(results: Sequence[Result], size: float) -> Band:
    windows = (result.summary["window"] for result in results)
    spans = {(window["start_ns"] / size, window["end_ns"] / size) for window in windows}
    starts, ends = zip(*spans, strict=True)
    return Band("measured" if len(spans) == 1 else "the runs' windows", min(starts), max(ends))
