"""A sweep's folder, which any number of processes may fill at once, and be killed at any moment.

A point is finished when its folder has been renamed into `points`; there is no log to fall out of
step with that. docs/sweeps.md describes the layout.
"""

import json
import os
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from flitwise import _store
from flitwise._errors import ConfigError
from flitwise._files.scratch import temporary
from flitwise._native import __version__
from flitwise._store import MANIFEST
from flitwise._sweep.grid import Values
from flitwise._sweep.table import Outline
from flitwise._sweep.task import build
from flitwise._text.variables import column_type

FORMAT = 1
PARQUET = "table.parquet"
CSV = "table.csv"
# What a search found, which holds only for the points that it ran.
ANSWER = "answer.json"
ANSWER_FORMAT = 1
POINTS = "points"
FAILURES = "failures"
WORK = ".flitwise"


class Manifest(NamedTuple):
    """Which points a sweep has. What became of them is read from the folder."""

    variables: dict[str, list[Any]]
    points: list[Values]
    # Of each point.
    keys: list[str]
    # Points by rising load, if those past saturation are skipped.
    curves: list[list[int]]

    def to_json(self) -> bytes:
        points = [{"values": v, "key": k} for v, k in zip(self.points, self.keys, strict=True)]
        head = {"format": FORMAT, "version": __version__, "build": build()}
        body = {"variables": self.variables, "points": points, "curves": self.curves}
        return json.dumps(head | body).encode() + b"\n"

    @staticmethod
    def read(folder: Path) -> "Manifest":
        data = _store.read_versioned(folder / MANIFEST, "sweep", FORMAT)
        with suppress(KeyError, TypeError, AttributeError):
            points, keys = ([point[part] for point in data["points"]] for part in ("values", "key"))
            variables = {name: list(values) for name, values in data["variables"].items()}
            if (
                points
                and all(values.keys() == variables.keys() for values in points)
                and all(_fit(variables[name], [it[name] for it in points]) for name in variables)
                and all(key.isalnum() for key in keys)
                and all(keys[index : index + 1] for curve in data["curves"] for index in curve)
            ):
                return Manifest(variables, points, keys, data["curves"])
        raise _store.damaged(folder / MANIFEST, "sweep")


def _fit(listed: list[Any], used: list[Any]) -> bool:
    """Whether the points' values fit the column of their variable."""
    return bool(listed) and column_type([*listed, *used]) == column_type(listed)


def place_of(key: str) -> str:
    """A point's folder, relative to the sweep's."""
    return f"{POINTS}/{key}"


class Folder:
    """Reads a sweep's folder."""

    def __init__(self, path: Path) -> None:
        # Absolute, because the working directory can change during a sweep.
        self.path = path.absolute()
        # A finished point never changes, so it is read at most once.
        self.known: dict[str, Outline] = {}
        self.is_temporary = False

    @staticmethod
    def temporary() -> "Folder":
        """One that lasts as long as the object."""
        cleanup = ExitStack()
        folder = Folder(cleanup.enter_context(temporary()))
        folder.is_temporary = True
        weakref.finalize(folder, cleanup.close)
        return folder

    def point(self, key: str) -> Path:
        return self.path / place_of(key)

    def outline(self, key: str) -> Outline | None:
        """That of a finished point. Raises `ConfigError` if its summary is damaged."""
        if key not in self.known and os.path.lexists(self.point(key)):
            outline = Outline.of(_store.read_summary(self.point(key)))
            if not outline.fits_the_table():
                raise _store.damaged(self.point(key) / _store.SUMMARY, "result")
            self.known[key] = outline
        return self.known.get(key)

    def is_whole(self, key: str) -> bool:
        """Whether a point need not be run again. Refuses one that cannot be told."""
        try:
            if self.outline(key) and not _store.is_torn(self.point(key)):
                return True
        except _store.UnreadableError:
            raise
        except ConfigError:
            pass
        self.known.pop(key, None)
        return False

    def failure(self, key: str) -> str | None:
        with suppress(OSError):
            return self._failure(key).read_text(encoding="utf-8", errors="replace").rstrip()
        return None

    def _failure(self, key: str) -> Path:
        return self.path / FAILURES / f"{key}.txt"

    def refuse_if_taken(self) -> None:
        """Only a sweep's own files may be replaced."""
        if os.path.lexists(self.path) and not os.path.isdir(self.path):  # noqa: PTH112
            raise _store.refusal(self.path, "this is not a folder")
        # Another sweep publishes its manifest first, so that must be looked for last.
        names = (MANIFEST, _store.SUMMARY, _store.INCOMING, POINTS, FAILURES, PARQUET, CSV)
        taken = [name for name in names if os.path.lexists(self.path / name)]
        try:
            Manifest.read(self.path)
        except _store.UnreadableError:
            raise
        except ConfigError:
            if _store.SUMMARY in taken or _store.INCOMING in taken:
                raise _store.refusal(self.path, "there is a single run's result here") from None
            # A sweep whose manifest is damaged still has these.
            if taken and not all(os.path.lexists(self.path / name) for name in (POINTS, WORK)):
                problem = f"its `{taken[0]}` is not part of a sweep, and would be lost"
                raise _store.refusal(self.path, problem) from None
