"""A sweep's folder, which any number of processes may fill at once, and be killed at any moment.

A point is finished when its folder has been renamed into `points`; there is no log to fall out of
step with that. docs/sweeps.md describes the layout.
"""

import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from flitwise import _store
from flitwise._errors import ConfigError
from flitwise._native import __version__
from flitwise._store import MANIFEST
from flitwise._sweep.grid import Values
from flitwise._sweep.table import Outline

FORMAT = 1
PARQUET = "table.parquet"
CSV = "table.csv"
# What a search found, which holds only for the points that it ran.
ANSWER = "answer.json"
ANSWER_FORMAT = 1
_POINTS = "points"
_FAILURES = "failures"
_WORK = ".flitwise"
# A shorter run is cheaper to repeat after a power cut than to sync.
_WORTH_SYNCING_SECONDS = 2.0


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
        head = {"format": FORMAT, "version": __version__, "variables": self.variables}
        return json.dumps(head | {"points": points, "curves": self.curves}).encode() + b"\n"

    @staticmethod
    def read(folder: Path) -> "Manifest":
        data = _store.read_versioned(folder / MANIFEST, "sweep", FORMAT)
        with suppress(KeyError, TypeError, AttributeError):
            points, keys = ([point[part] for point in data["points"]] for part in ("values", "key"))
            variables = {name: list(values) for name, values in data["variables"].items()}
            if (
                all(values.keys() == variables.keys() for values in points)
                and all(key.isalnum() for key in keys)
                and all(keys[index : index + 1] for curve in data["curves"] for index in curve)
            ):
                return Manifest(variables, points, keys, data["curves"])
        raise _store.damaged(folder / MANIFEST, "sweep")


def place_of(key: str) -> str:
    """A point's folder, relative to the sweep's."""
    return f"{_POINTS}/{key}"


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
        folder = Folder(Path(tempfile.mkdtemp(prefix="flitwise-sweep-")))
        folder.is_temporary = True
        weakref.finalize(folder, shutil.rmtree, folder.path, ignore_errors=True)
        return folder

    def point(self, key: str) -> Path:
        return self.path / place_of(key)

    def outline(self, key: str) -> Outline | None:
        """That of a finished point. Raises `ConfigError` if its summary is damaged."""
        if key not in self.known and os.path.lexists(self.point(key)):
            self.known[key] = Outline.of(_store.read_summary(self.point(key)))
        return self.known.get(key)

    def is_whole(self, key: str) -> bool:
        """Whether a point need not be run again. Refuses one in a newer format."""
        try:
            if self.outline(key) and not _store.is_torn(self.point(key)):
                return True
        except ConfigError as error:
            if _store.is_too_new(error):
                raise
        self.known.pop(key, None)
        return False

    def failure(self, key: str) -> str | None:
        with suppress(OSError):
            return self._failure(key).read_text(encoding="utf-8", errors="replace").rstrip()
        return None

    def _failure(self, key: str) -> Path:
        return self.path / _FAILURES / f"{key}.txt"

    def refuse_if_taken(self) -> None:
        """Only a sweep's own files may be replaced."""
        if os.path.lexists(self.path) and not os.path.isdir(self.path):  # noqa: PTH112
            raise _store.refusal(self.path, "this is not a folder")
        # The work folder is made first, so it must be looked for last.
        names = (MANIFEST, _store.SUMMARY, _POINTS, _FAILURES, PARQUET, CSV)
        taken = [name for name in names if os.path.lexists(self.path / name)]
        try:
            Manifest.read(self.path)
        except ConfigError as error:
            if _store.is_too_new(error):
                raise
            if _store.SUMMARY in taken:
                raise _store.refusal(self.path, "there is a single run's result here") from None
            if taken and not os.path.lexists(self.path / _WORK):
                problem = f"its `{taken[0]}` is not part of a sweep, and would be lost"
                raise _store.refusal(self.path, problem) from None


class Desk(Folder):
    """Writes to a sweep's folder. Whatever is unfinished lies in a `scratch` folder of its own."""

    def __init__(self, path: Path, scratch: Path) -> None:
        super().__init__(path)
        self.scratch = scratch

    @staticmethod
    @contextmanager
    def open(path: Path, manifest: Manifest) -> Iterator["Desk"]:
        """Makes the folder that of this sweep. The finished points of earlier ones stay."""
        from filelock import FileLock

        desk = Desk(path, path.absolute() / _WORK / os.urandom(6).hex())
        desk.refuse_if_taken()
        in_use = FileLock(desk.scratch.with_suffix(".lock"))
        try:
            with desk.exclusively():
                locks = list(desk.scratch.parent.glob("*.lock"))
                in_use.acquire()
                desk.scratch.mkdir()
                desk._clear_abandoned(locks)
                if not desk._is_described_by(manifest):
                    desk.describe(manifest, {})
                (desk.path / _POINTS).mkdir(exist_ok=True)
            yield desk
        finally:
            shutil.rmtree(desk.scratch, ignore_errors=True)
            in_use.release()
            with suppress(OSError):
                Path(in_use.lock_file).unlink()

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        from filelock import FileLock

        with self._writing():
            self.scratch.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.scratch.parent / "lock"):
                yield

    def describe(self, manifest: Manifest, tables: Mapping[str, bytes]) -> None:
        """Replaces the manifest and the tables, which never outlast the one that they describe."""
        staging = _store.stage({MANIFEST: manifest.to_json(), **tables}, self.scratch)
        if self._has_answer() and not self._is_described_by(manifest):
            (self.path / ANSWER).unlink(missing_ok=True)
        for name in (PARQUET, CSV):
            (self.path / name).unlink(missing_ok=True)
        for name in (MANIFEST, *tables):
            (staging / name).replace(self.path / name)

    def store(self, key: str, files: Mapping[str, bytes | Path], outline: Outline) -> None:
        sync = outline.jobs[0]["wall_seconds"] >= _WORTH_SYNCING_SECONDS
        with self._writing():
            staging = _store.stage(files, self.scratch, sync=sync)
            try:
                staging.rename(self.point(key))
            except OSError:
                # Another sweep may have finished it first, with the same result.
                if not self.point(key).is_dir():
                    raise
                shutil.rmtree(staging)

    def reset(self, keys: Collection[str]) -> None:
        """Makes failed and damaged points pending, before they are run again."""
        with self.exclusively():
            for folder in (self.path / _POINTS).iterdir():
                if folder.name in keys and not self.is_whole(folder.name):
                    self._discard(folder)
            for file in (self.path / _FAILURES).glob("*.txt"):
                if file.stem in keys:
                    file.unlink(missing_ok=True)

    def record_failure(self, key: str, error: str) -> None:
        with self._writing():
            file = self.scratch / self._failure(key).name
            file.write_text(error + "\n", encoding="utf-8", errors="replace")
            self._failure(key).parent.mkdir(exist_ok=True)
            file.replace(self._failure(key))

    def _has_answer(self) -> bool:
        """A search's, and not some other file of that name."""
        with suppress(ConfigError):
            return "runs" in _store.read_versioned(self.path / ANSWER, "search", ANSWER_FORMAT)
        return False

    def _is_described_by(self, manifest: Manifest) -> bool:
        file = self.path / MANIFEST
        return file.is_file() and file.read_bytes() == manifest.to_json()

    def _clear_abandoned(self, locks: Iterable[Path]) -> None:
        from filelock import FileLock, Timeout

        for lock in locks:
            # One that cannot be locked or removed is in use, or another user's.
            with suppress(Timeout, OSError):
                with FileLock(lock, timeout=0), suppress(FileNotFoundError):
                    self._discard(lock.with_suffix(""))
                lock.unlink()

    def _discard(self, folder: Path) -> None:
        # Renamed first, so that nobody can read or publish half of it.
        shutil.rmtree(folder.rename(self.scratch / folder.name), ignore_errors=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise _store.unwritable(self.path, error) from None
