"""Each packet's latency against the time at which it was sent."""

from collections.abc import Iterator

import numpy as np

from flitwise._plot.chart import Axis, Chart, Panel, Series, time_unit
from flitwise._plot.request import Request
from flitwise._plot.selection import Curve, Selection, nothing_measured
from flitwise._plot.tables import Array, Columns, as_arrays, matching
from flitwise._results.metrics import latency_label, latency_named

_STARTS = {"network": "injected", "packet": "created"}


def scatter(selection: Selection, request: Request) -> Chart:
    of = latency_named(request.y, list(_STARTS))
    curves = selection.curves()
    most = max(request.detail.dots // len(curves), 1)
    samples = [(curve, *_sample(curve, f"{_STARTS[of]}_ns", most)) for curve in curves]
    samples = [(curve, rows, count) for curve, rows, count in samples if count]
    if not samples:
        raise nothing_measured("packet")
    unit, size = time_unit(max(rows[0].max() for _, rows, _ in samples))
    dots = [
        Series("dots", curve.label, curve.style, (rows[0] / size).tolist(), rows[1].tolist())
        for curve, rows, _ in samples
    ]
    shown, count = sum(len(each.x) for each in dots), sum(count for _, _, count in samples)
    notes = [f"A random {shown:,} of {count:,} packets."] if shown < count else []
    x = Axis(f"Time {_STARTS[of]} ({unit})", "linear")
    return Chart(x, [Panel.fitting(latency_label(of), dots)], notes)


def _sample(curve: Curve, start: str, most: int) -> tuple[Array, int]:
    """Rows of times and latencies for at most `most` packets, and how many there were.

    Each packet draws a lot and the lowest lots stay, so only one row group is in memory at once.
    """
    random = np.random.default_rng(0)
    kept, count = np.empty((3, 0)), 0
    for rows in _row_groups(curve, start):
        times = rows[start]
        count += len(times)
        kept = np.hstack([kept, [times, rows["arrived_ns"] - times, random.random(len(times))]])
        if kept.shape[1] > most:
            kept = kept[:, np.argpartition(kept[2], most)[:most]]
    return kept[:2], count


def _row_groups(curve: Curve, start: str) -> Iterator[Columns]:
    equal = {"job": curve.job, "class": "data"}
    for result in curve.results:
        with result._open("packets") as file:
            for index in range(file.num_row_groups):
                group = file.read_row_group(index, [start, "arrived_ns", *equal])
                yield matching(as_arrays(group), equal)
