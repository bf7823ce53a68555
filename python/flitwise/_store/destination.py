"""The folder of a single run, which at every moment holds the earlier result or the new one.

A new folder is renamed into place. One that exists may hold other files, so the result is renamed
to `INCOMING` within it, where readers look first, and stays there until its files are in place.
"""

import os
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from flitwise._errors import ConfigError, writing_to
from flitwise._files.scratch import (
    clear_abandoned,
    locked,
    new_name,
    prefix_for,
    scratch_beside,
    scratch_in,
)
from flitwise._results.result import Result
from flitwise._store.reading import (
    FILES,
    INCOMING,
    MANIFEST,
    SUMMARY,
    TABLE_FILES,
    UnreadableError,
    own_files,
    read_summary,
)
from flitwise._store.writing import files_of, refusal, stage, sync_names, write

_INSIDE = ".flitwise-"


class Destination:
    """A folder that will take a result. Make it before the run, so that a refusal costs nothing."""

    def __init__(self, folder: Path, overwrite: bool) -> None:
        # Absolute, because the working directory can change during a run.
        self._folder = folder.absolute()
        self._overwrite = overwrite
        with writing_to(self._folder):
            if os.path.lexists(self._folder) and not self._folder.is_dir():
                raise refusal(self._folder, "this is not a folder")
            # A killed run may have begun when there was no folder.
            clear_abandoned(self._folder.parent, prefix_for(self._folder))
            with self.spool() as scratch:
                if self._folder.exists():
                    with locked(self._folder):
                        self._claim(scratch)
                # A full disk may still have room for an empty file.
                stage({SUMMARY: b"\n"}, scratch, sync=False)

    def spool(self) -> AbstractContextManager[Path]:
        """A scratch folder from which a file is stored without a copy."""
        if self._folder.is_dir():
            return scratch_in(self._folder, _INSIDE)
        return scratch_beside(self._folder)

    def store(self, result: Result) -> Result:
        """Returns the result as stored, which no longer needs its spooled files."""
        with writing_to(self._folder), self.spool() as scratch:
            staging = stage(files_of(result), scratch)
            folder = self._folder
            try:
                if result.summary["status"] == "interrupted" and self._holds_a_finished_run():
                    folder = self._set_aside(staging)
                    _warn(f"The finished result is kept. The interrupted one is in {folder}")
                else:
                    self._publish(staging, scratch)
            except (ConfigError, OSError) as error:
                if not staging.exists():
                    raise
                reason = error.problem if isinstance(error, ConfigError) else error.strerror
                problem = f"the folder changed during the run ({reason})"
                fix = f"take the new result from {self._set_aside(staging)}"
                raise refusal(self._folder, problem, fix) from None
        tables = {
            name: table if isinstance(table, bytes) else folder / TABLE_FILES[name]
            for name, table in result._tables.items()
        }
        return Result(result.summary, result._config_toml, tables, folder)

    def _claim(self, scratch: Path) -> None:
        """Ends what a killed run has left undone, and refuses a folder that is taken."""
        folder = self._folder
        if (folder / INCOMING).exists():
            # Refuses one in a newer format, which may have other files.
            read_summary(folder / INCOMING)
            self._move_in(scratch)
        if os.path.lexists(folder / MANIFEST):
            raise refusal(folder, "there is a sweep here")
        taken = [name for name in FILES if os.path.lexists(folder / name)]
        if not taken:
            return
        try:
            read_summary(folder)
        except UnreadableError:
            raise
        except ConfigError:
            problem = f"its {taken[0]} is not part of a result, and would be lost"
            raise refusal(folder, problem) from None
        if foreign := self._foreign(taken):
            raise refusal(folder, f"its {foreign[0]} is not part of its result, and would be lost")
        if not self._overwrite:
            fix = "choose another folder, or replace it with --overwrite (Python: overwrite=True)"
            raise refusal(folder, "there is a result here already", fix)

    def _foreign(self, names: list[str]) -> list[str]:
        """Those that the result here was not stored with, as far as its config still tells."""
        with suppress(ConfigError):
            return sorted(set(names) - set(own_files(self._folder)))
        return []

    def _holds_a_finished_run(self) -> bool:
        if not (self._overwrite and (self._folder / SUMMARY).exists()):
            return False
        return bool(read_summary(self._folder)["status"] != "interrupted")

    def _publish(self, staging: Path, scratch: Path) -> None:
        if not self._folder.exists():
            staging.rename(self._folder)
            sync_names(self._folder.parent)
            return
        with locked(self._folder):
            self._claim(scratch)
            staging.rename(self._folder / INCOMING)
            self._move_in(scratch)

    def _move_in(self, scratch: Path) -> None:
        """Can be begun again after being cut short at any step."""
        folder, incoming = self._folder, self._folder / INCOMING
        sync_names(folder)
        # The summary goes first and comes last, so no other program takes a mix for a result.
        for name in reversed(FILES):
            (folder / name).unlink(missing_ok=True)
        for name in FILES:
            if (incoming / name).exists():
                write(folder / name, incoming / name, sync=True)
        sync_names(folder)
        incoming.rename(scratch / INCOMING)

    def _set_aside(self, staging: Path) -> Path:
        parent = self._folder if self._folder.is_dir() else self._folder.parent
        return staging.rename(parent / new_name("unplaced-"))


def _warn(message: str) -> None:
    import logging

    logging.getLogger("flitwise").warning(message)
