"""Where the mean packet spends its time."""

from flitwise._plot.chart import Axis, Chart, Panel, Series, Style
from flitwise._plot.request import Request
from flitwise._plot.selection import Selection, nothing_measured
from flitwise._results.metrics import Metric

# What load adds comes last, so that the fixed parts line up from bar to bar.
_PARTS = ("wire", "pipeline", "serialisation", "queueing", "source_wait")


def split(selection: Selection, request: Request) -> Chart:
    names, rows = [], []
    # Rows count upwards, and the first curve belongs at the top.
    for curve in reversed(selection.curves()):
        metrics = (Metric(("latency_split_ns", part)) for part in _PARTS)
        means = [metric.estimate(curve.results, curve.job).value for metric in metrics]
        if None not in means:
            names.append(curve.label or curve.job)
            rows.append([mean or 0 for mean in means])
    if not rows:
        raise nothing_measured("packet")
    bars = [
        Series(
            "rows",
            part.replace("_", " "),
            Style.nth(index),
            x=[row[index] for row in rows],
            y=list(range(len(rows))),
            base=[sum(row[:index]) for row in rows],
            thickness=0.7,
        )
        for index, part in enumerate(_PARTS)
    ]
    x = Axis(Metric.latency("packet", "mean").label)
    return Chart(x, [Panel(Axis.of_categories("", names), bars)])
