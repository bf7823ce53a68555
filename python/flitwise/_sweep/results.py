"""What became of a sweep's points."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flitwise import _store
from flitwise._display.section import Section, to_html
from flitwise._errors import ConfigError
from flitwise._native import __version__
from flitwise._results.result import Result
from flitwise._results.views import Views
from flitwise._sweep import display, table
from flitwise._sweep.folder import FORMAT, Folder, Manifest, place_of
from flitwise._sweep.table import Row

if TYPE_CHECKING:
    import pyarrow


class Point:
    """One combination of a sweep's variables.

    Attributes:
        values: The value of each variable.
        status: Its run's status; or `failed`, `skipped` (past saturation) or `pending`.
        error: Why it failed.
        ran: Whether the call that returned this sweep simulated it.
    """

    __module__ = "flitwise"

    def __init__(self, values: dict[str, Any], key: str, folder: Folder, ran: bool) -> None:
        self.values = values
        self.ran = ran
        self._key = key
        self._folder = folder
        try:
            outline = folder.outline(key)
            self.error = None if outline else folder.failure(key)
        except _store.UnreadableError:
            raise
        except ConfigError as error:
            outline, self.error = None, str(error)
        self.status, self._jobs = outline or ("failed" if self.error else "pending", [])

    @cached_property
    def result(self) -> Result | None:
        """What it measured, if it has run."""
        if not self._jobs:
            return None
        result = _store.read(self._folder.point(self._key))
        if self._folder.is_temporary:
            # It must last as long as anything that reads from it.
            vars(result)["_sweep_folder"] = self._folder
            result._stored_in = None
        return result

    @property
    def folder(self) -> str | None:
        """Where its result is, relative to the sweep's folder."""
        return place_of(self._key) if self._jobs else None

    def __getstate__(self) -> dict[str, Any]:
        # A temporary folder does not last for a copy.
        return vars(self) | ({"result": self.result} if self._folder.is_temporary else {})

    def _summarise(self) -> dict[str, Any]:
        return {
            "values": self.values,
            "status": self.status,
            "error": self.error,
            "ran": self.ran,
            "folder": self.folder,
            "digest": self._jobs[0]["digest"] if self._jobs else None,
            "jobs": {row["job"]: row for row in self._jobs},
        }

    def __repr__(self) -> str:
        return f"<Point {self.values}: {self.status}>"


class Sweep(Views):
    """The results of many simulations. `sweep` and `open` make these.

    Attributes:
        variables: The values of each variable, in order. `seed` comes last.
        points: Every combination, with the last variable changing fastest.
    """

    __module__ = "flitwise"

    def __init__(self, folder: Folder, manifest: Manifest, ran: Collection[str] = ()) -> None:
        self._stored_in = None if folder.is_temporary else folder.path
        self.variables = manifest.variables
        self.points = [
            Point(values, key, folder, key in ran)
            for values, key in zip(manifest.points, manifest.keys, strict=True)
        ]
        for curve in manifest.curves:
            saturated = False
            for point in (self.points[index] for index in curve):
                if saturated and point.status in ("pending", "failed"):
                    point.status, point.error = "skipped", None
                saturated |= point.status == "saturated"

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `flitwise sweep --json` prints."""
        return {
            "format": FORMAT,
            "version": __version__,
            "variables": self.variables,
            "statuses": self._counts(),
            "ran": len({point._key for point in self.points if point.ran}),
            "points": [point._summarise() for point in self.points],
        }

    @cached_property
    def table(self) -> pyarrow.Table:
        """The variables and the headline figures, with a row for each point and job."""
        return table.to_arrow(self.variables, self._rows)

    @cached_property
    def _rows(self) -> list[Row]:
        return [
            {**point.values, **job, "folder": point.folder, "error": point.error}
            for point in self.points
            for job in point._jobs or [{"status": point.status}]
        ]

    def _counts(self) -> dict[str, int]:
        return dict(Counter(point.status for point in self.points))

    def _describe(self, most_rows: int | None = 40) -> Iterator[Section]:
        yield display.describe_rows(list(self.variables), self._counts(), self._rows, most_rows)
        yield from display.describe_failures([(p.values, p.error) for p in self.points if p.error])

    def __repr__(self) -> str:
        return f"<Sweep of {', '.join(self.variables)}: {display.tally(self._counts())}>"

    def _repr_html_(self) -> str:
        return to_html(self._describe())


def read(folder: Path) -> Sweep:
    return Sweep(Folder(folder), Manifest.read(folder))
