"""What an experiment on congestion impact found."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flitwise._display.numbers import ABSENT
from flitwise._display.section import Section, to_html
from flitwise._impact.allocation import Allocation
from flitwise._impact.timing import PRECISION, Timing
from flitwise._native import __version__
from flitwise._sweep import Point, Sweep
from flitwise._text.values import as_text

if TYPE_CHECKING:
    import pyarrow
    from matplotlib.figure import Figure

    from flitwise._plot.chart import Heat

ALONE = "none"
_FORMAT = 1
_UNSURE = f"* The 95% interval of a median is still wider than {PRECISION:.0%} of it."

Cell = dict[str, Any]


class Impact:
    """What `impact` found.

    Attributes:
        summary: What `flitwise impact --json` prints. Its `cells` each have an `impact`.
        sweep: The last run for each cell, and those of the victims alone.
    """

    __module__ = "flitwise"

    def __init__(
        self, sweep: Sweep, timings: Sequence[Timing], allocations: Sequence[Allocation]
    ) -> None:
        self.sweep = sweep
        self._timings = timings
        runs = list(zip(sweep.points, timings, allocations, strict=True))
        alone = {_setting(point): (point, times) for point, times, _ in runs if _is_alone(point)}
        cells = [
            _cell(alone[_setting(point)], (point, times), places)
            for point, times, places in runs
            if not _is_alone(point)
        ]
        self.summary: dict[str, Any] = {"format": _FORMAT, "version": __version__, "cells": cells}

    @cached_property
    def table(self) -> pyarrow.Table:
        """A row for each cell."""
        import pyarrow

        from flitwise._text.variables import column_type

        cells = self.summary["cells"]
        columns = {key: [cell[key] for cell in cells] for key in cells[0]}
        for name in self._variables:
            if column_type(columns[name]) == "string":
                columns[name] = [as_text(value) for value in columns[name]]
        return pyarrow.table(columns)

    def plot(self, out: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> Figure:
        """Draws the heat map. `out` is a PNG, SVG or PDF file, or a folder for `impact.png`."""
        from flitwise._plot.draw import draw_to

        return draw_to(lambda: heat_map(self._rows()), out, "impact", overwrite)

    @property
    def _variables(self) -> list[str]:
        return [name for name in self.sweep.variables if name != "iterations"]

    def _rows(self) -> dict[str, list[Cell]]:
        """Those that differ only in their victim, by what sets them apart from the others."""
        own = ("placement", "aggressor", "split", "victim")
        further = [name for name in self._variables if name not in own]
        placements = self.sweep.variables["placement"]
        rows: dict[str, list[Cell]] = {}
        for cell in self.summary["cells"]:
            words = [f"{name.rpartition('.')[2]}={as_text(cell[name])}" for name in further]
            words += [cell["placement"]] * (len(placements) > 1)
            row = rows.setdefault(", ".join([*words, contest(cell)]), [])
            # Two splits may come to the same nodes.
            row += [cell] * all(other["victim"] != cell["victim"] for other in row)
        return rows

    def _describe(self) -> Iterator[Section]:
        for name, cells in self._rows().items():
            rows = [
                [
                    cell["victim"],
                    *(_microseconds(cell[key]) for key in ("isolated_ns", "congested_ns")),
                    f"{cell['iterations']:,}",
                    _text(cell) if cell["impact"] is not None else cell["status"],
                ]
                for cell in cells
            ]
            header = ("Victim", "Alone, us", "Beside it, us", "Iterations", "Impact")
            yield Section(f"{name} (the victim's nodes/the aggressor's)", rows, header)
        if any(map(_is_unsure, self.summary["cells"])):
            yield Section(f"{_UNSURE} Raise --max-iterations.", [], alarming=True)

    def __repr__(self) -> str:
        known = [cell["impact"] for cell in self.summary["cells"] if cell["impact"] is not None]
        worst = f", at most {max(known):.3g}" if known else ""
        return f"<Impact: {len(known)} of {len(self.summary['cells'])} cells{worst}>"

    def _repr_html_(self) -> str:
        return to_html(self._describe())


def contest(cell: Cell) -> str:
    return f"{cell['aggressor']} {cell['victim_nodes']}/{cell['aggressor_nodes']}"


def heat_map(rows: Mapping[str, Sequence[Cell]], notes: Sequence[str] = ()) -> Heat:
    """With a column for each victim."""
    from flitwise._plot.chart import Heat

    victims = list(dict.fromkeys(cell["victim"] for row in rows.values() for cell in row))
    by_victim = [{cell["victim"]: cell for cell in row} for row in rows.values()]
    grid = [[row.get(victim, {"impact": None}) for victim in victims] for row in by_victim]
    return Heat(
        "Congestion impact",
        list(rows),
        victims,
        [[cell["impact"] for cell in row] for row in grid],
        [[_text(cell) for cell in row] for row in grid],
        [*notes, *[_UNSURE] * any(_is_unsure(cell) for row in grid for cell in row)],
    )


def _is_alone(point: Point) -> bool:
    return bool(point.values["aggressor"] == ALONE)


def _setting(point: Point) -> str:
    return json.dumps(point.values | {"aggressor": None, "iterations": None})


def _cell(alone: tuple[Point, Timing], beside: tuple[Point, Timing], places: Allocation) -> Cell:
    isolated, congested = alone[1].mean, beside[1].mean
    return beside[0].values | {
        "victim_nodes": len(places.victim),
        "aggressor_nodes": len(places.aggressor),
        "status": (alone if isolated is None else beside)[0].status,
        "isolated_ns": isolated,
        "congested_ns": congested,
        "impact": congested / isolated if isolated and congested is not None else None,
        "precise": alone[1].is_precise and beside[1].is_precise,
    }


def _is_unsure(cell: Cell) -> bool:
    return cell["impact"] is not None and not cell["precise"]


def _text(cell: Cell) -> str:
    if (impact := cell["impact"]) is None:
        return ABSENT
    return f"{impact:.{2 if impact < 10 else 1 if impact < 100 else 0}f}{'*' * _is_unsure(cell)}"


def _microseconds(ns: float | None) -> str:
    return ABSENT if ns is None else f"{ns / 1000:,.2f}"
