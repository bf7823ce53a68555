"""What a search found."""

from collections.abc import Iterator
from typing import Any

from flitwise._display.numbers import format_figure
from flitwise._display.section import Section, to_html
from flitwise._results.result import Result
from flitwise._sweep import Sweep
from flitwise._text.values import as_text

# Of 80 columns, beside a value and a status.
_ROOM_FOR_NAMES = 44


class Search:
    """What `saturate` or `search` found.

    Attributes:
        value: The highest load that the network sustained, or the smallest value that met the
            targets. None if no value did.
        summary: What the command prints with `--json`.
        result: The lowest saturated run, or the run of `value`. Without one, the highest tried.
        sweep: Every run, in order of value, to be plotted or reported.
    """

    __module__ = "flitwise"

    def __init__(
        self,
        value: Any,
        summary: dict[str, Any],
        result: Result | None,
        sweep: Sweep | None,
        notes: list[tuple[str, str]],
    ) -> None:
        self.value = value
        self.summary = summary
        self.result = result
        self.sweep = sweep
        self._notes = notes

    def _describe(self) -> Iterator[Section]:
        summary, runs = self.summary, self.summary["runs"]
        notes = [*self._notes, ("Assumes", summary["assumes"])]
        notes += (("Warning", warning) for warning in summary["warnings"])
        yield Section(summary["explanation"], notes, alarming=summary["status"] != "found")
        if not runs:
            return
        names = list(runs[0]["figures"])
        # Numbers stand for the figures if their names would not fit above them.
        numbered = sum(len(name) + 2 for name in names) > _ROOM_FOR_NAMES
        labels = [f"[{number}]" for number in range(1, len(names) + 1)] if numbered else names
        rows = [
            [as_text(run["value"]), _verdict(run), *map(format_figure, run["figures"].values())]
            for run in runs
        ]
        yield Section(f"Runs, by {summary['key']}, in order", rows, ["value", "status", *labels])
        if numbered:
            yield Section("", list(zip(labels, names, strict=True)))

    def __repr__(self) -> str:
        return f"<Search: {self.summary['explanation']}>"

    def _repr_html_(self) -> str:
        return to_html(self._describe())


def _verdict(run: dict[str, Any]) -> str:
    if "meets" not in run:
        return str(run["status"])
    return f"{run['status']}, {'meets' if run['meets'] else 'misses'}"
