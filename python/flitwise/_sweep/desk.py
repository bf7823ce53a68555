"""Writing to a sweep's folder, beside any number of other processes."""

import hashlib
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from flitwise import _store
from flitwise._errors import ConfigError, writing_to
from flitwise._files.scratch import locked, new_name, scratch_in
from flitwise._store import MANIFEST
from flitwise._sweep.folder import (
    ANSWER,
    ANSWER_FORMAT,
    CSV,
    FAILURES,
    FORMAT,
    PARQUET,
    POINTS,
    WORK,
    Folder,
    Manifest,
)
from flitwise._sweep.table import Outline
from flitwise._sweep.task import build

# A shorter run is cheaper to repeat after a power cut than to sync.
_WORTH_SYNCING_SECONDS = 2.0


class Desk(Folder):
    """Writes to a sweep's folder. Whatever is unfinished lies in a `scratch` folder of its own."""

    def __init__(self, path: Path, scratch: Path) -> None:
        super().__init__(path)
        self.scratch = scratch

    @staticmethod
    @contextmanager
    def open(path: Path, manifest: Manifest) -> Iterator["Desk"]:
        """Makes the folder that of this sweep. The finished points of earlier ones stay."""
        Folder(path).refuse_if_taken()
        with ExitStack() as cleanup:
            with writing_to(path):
                desk = Desk(path, cleanup.enter_context(scratch_in(path / WORK)))
            with desk.exclusively():
                if not desk._is_described_by(manifest):
                    desk.describe(manifest, {})
                (desk.path / POINTS).mkdir(exist_ok=True)
            yield desk

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with writing_to(self.path), locked(self.path / WORK / "lock"):
            yield

    def describe(self, manifest: Manifest, tables: Mapping[str, bytes]) -> None:
        """Replaces the manifest and the tables, which never outlast the one that they describe."""
        files = {MANIFEST: manifest.to_json(), **tables}
        outdated = []
        if not self._is_described_by(manifest):
            files = self._of_another_build() | files
            outdated = [PARQUET, CSV, *([ANSWER] if self._has_answer() else [])]
        staging = _store.stage(files, self.scratch)
        for name in outdated:
            (self.path / name).unlink(missing_ok=True)
        for name in files:
            (staging / name).replace(self.path / name)

    def store(self, key: str, files: Mapping[str, bytes | Path], outline: Outline) -> None:
        sync = outline.jobs[0]["wall_seconds"] >= _WORTH_SYNCING_SECONDS
        with writing_to(self.path):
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
            for folder in (self.path / POINTS).iterdir():
                if folder.name in keys and not self.is_whole(folder.name):
                    self._discard(folder)
            for file in (self.path / FAILURES).glob("*.txt"):
                # A process can die between storing its point and saying so.
                if file.stem in keys or self.point(file.stem).exists():
                    file.unlink(missing_ok=True)

    def record_failure(self, key: str, error: str) -> None:
        with writing_to(self.path):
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

    def _of_another_build(self) -> dict[str, bytes]:
        """Its manifest, under a name of its own: no sweep of this build can find those points."""
        with suppress(ConfigError):
            if _store.read_versioned(self.path / MANIFEST, "sweep", FORMAT).get("build") != build():
                content = (self.path / MANIFEST).read_bytes()
                return {f"sweep-{hashlib.sha256(content).hexdigest()[:12]}.json": content}
        return {}

    def _discard(self, folder: Path) -> None:
        if folder.is_dir() and {file.name for file in folder.iterdir()} - set(_store.FILES):
            # The user has put files there.
            folder.rename(self.path / new_name(f"damaged-{folder.name}-"))
            return
        # Renamed first, so that nobody can read or publish half of it.
        shutil.rmtree(folder.rename(self.scratch / folder.name), ignore_errors=True)
