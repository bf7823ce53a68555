"""How many switches packets passed, and how many packets took a minimal path."""

from dataclasses import replace

import numpy as np

from flitwise._plot.chart import Axis, Chart, Panel, Series, Style, side_by_side
from flitwise._plot.request import Request
from flitwise._plot.selection import Selection, nothing_measured

_COLUMNS = ("hops", "minimal", "packets")
_MOST_TICKS = 12


def hops(selection: Selection, request: Request) -> Chart:
    tables = [
        (curve, selection.tables.rows(curve.results, "hops", _COLUMNS, job=curve.job))
        for curve in selection.curves()
    ]
    tables = [(curve, rows) for curve, rows in tables if rows["packets"].any()]
    if not tables:
        raise nothing_measured("packet")
    bars = []
    for index, (curve, rows) in enumerate(tables):
        offset, thickness = side_by_side(index, len(tables))
        counts, places = np.unique(rows["hops"], return_inverse=True)
        shares = rows["packets"] / rows["packets"].sum()
        # Hatching means non-minimal here, so every curve needs a colour of its own.
        style, base = Style.nth(index), np.zeros(len(counts))
        for name, minimal, dash in (("minimal", True, "solid"), ("non-minimal", False, "dash")):
            heights = np.bincount(places, shares * (rows["minimal"] == minimal))
            if heights.any():
                label = f"{curve.label}{curve.label and ': '}{100 * heights.sum():.3g}% {name}"
                x, y = (counts + offset).tolist(), heights.tolist()
                look = replace(style, dash=dash)
                bars.append(Series("columns", label, look, x, y, None, base.tolist(), thickness))
            base = base + heights
    least = min(int(rows["hops"].min()) for _, rows in tables)
    most = max(int(rows["hops"].max()) for _, rows in tables)
    ticks = [(n, str(n)) for n in range(least, most + 1, (most - least) // _MOST_TICKS + 1)]
    axis = Axis("Switches passed", "linear", ticks, (least - 0.6, most + 0.6))
    return Chart(axis, [Panel(Axis("Share of packets"), bars)])
