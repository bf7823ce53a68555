"""What the ranks of programs do over time."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from flitwise._display.summary import OCCUPATIONS
from flitwise._errors import ConfigError
from flitwise._plot.chart import Axis, Chart, Panel, Series, Style, time_unit
from flitwise._plot.request import Request
from flitwise._plot.selection import Selection, nothing_measured, results_of
from flitwise._plot.tables import Array, Columns
from flitwise._results.summary import program_jobs

_MOST_PANELS = 4
_MOST_RANKS = 32
_HUES = (0, 4, 2, 7)
_IDLE = len(OCCUPATIONS)


def has_programs(selection: Selection) -> bool:
    return any(program_jobs(result.summary) for result in results_of(selection.runs))


def ranks(selection: Selection, request: Request) -> Chart:
    if not has_programs(selection):
        fix = "run a trace, a skeleton or a collective, as the example `halo` does"
        raise ConfigError(None, "", "no job is a program", fix)
    shown = []
    for curve in selection.curves():
        # Ranks that wait at different times cannot be averaged, so the first seed stands for all.
        results = [it for it in results_of(curve.runs) if curve.job in program_jobs(it.summary)][:1]
        if results:
            columns = ["rank", "start_ns", "end_ns", *OCCUPATIONS]
            rows = selection.tables.rows(results, "activity", columns, job=curve.job)
            origin = results[0].summary["jobs"][curve.job]["program"]
            label = curve.label or curve.job
            shown.append((f"{label}, a skeleton" if origin["skeleton"] else label, rows))
    shown = [(label, rows) for label, rows in shown if len(rows["rank"])]
    if not shown:
        raise nothing_measured("rank")
    notes = []
    if len(shown) > _MOST_PANELS:
        notes.append(f"Only {_MOST_PANELS} of {len(shown)} are shown: use --where or --job.")
        del shown[_MOST_PANELS:]
    end = max(rows["end_ns"].max() for _, rows in shown)
    unit, size = time_unit(end)
    edges = np.linspace(0, end, request.detail.samples // 2 + 1)
    panels = [_panel(label, rows, edges, size) for label, rows in shown]
    return Chart(Axis(f"Time ({unit})", "linear", limits=(0, end / size)), panels, notes)


def _panel(label: str, rows: Columns, edges: Array, unit_ns: float) -> Panel:
    kept = np.unique(rows["rank"])
    kept = kept[:: -(-len(kept) // _MOST_RANKS)]
    spacing = float(np.diff(kept).min()) if len(kept) > 1 else 1
    bars: list[list[tuple[float, float, float]]] = [[] for _ in range(_IDLE + 1)]
    for rank in kept.tolist():
        own, first = {name: column[rows["rank"] == rank] for name, column in rows.items()}, 0
        for occupation, run in groupby(_dithered(_shares(own, edges))):
            start, first = edges[first] / unit_ns, first + len(list(run))
            bars[occupation].append((edges[first] / unit_ns - start, rank, start))
    series = [
        Series("rows", words, Style.nth(hue), lengths, places, None, starts, 0.7 * spacing)
        for words, hue, spans in zip(OCCUPATIONS.values(), _HUES, bars, strict=False)
        if spans
        for lengths, places, starts in [map(list, zip(*spans, strict=True))]
    ]
    limits = (kept[0] - spacing, kept[-1] + spacing)
    return Panel(Axis(f"Rank ({label})", "linear", limits=limits), series)


def _shares(rows: Columns, edges: Array) -> Array:
    """By stretch between two edges, the part that each occupation takes, and last the rest."""
    times = np.column_stack([rows["start_ns"], rows["end_ns"]]).ravel()

    def share(spent: Array) -> Array:
        total = np.column_stack([spent.cumsum() - spent, spent.cumsum()]).ravel()
        return np.asarray(np.diff(np.interp(edges, times, total)) / np.diff(edges))

    shares = np.column_stack([share(rows[name]) for name in OCCUPATIONS])
    return np.column_stack([shares, 1 - shares.sum(axis=1)])


def _dithered(shares: Array) -> Iterator[int]:
    """One occupation for each stretch, so that a brief one that recurs still gets its part."""
    owed = np.zeros(shares.shape[1])
    for row in shares:
        owed += row
        chosen = int(np.argmax(np.where(row > 1e-9, owed, -np.inf)))
        owed[chosen] -= 1
        yield chosen
