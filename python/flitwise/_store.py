"""Result folders: written whole or not at all, and never overwritten unasked."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flitwise._errors import ConfigError
from flitwise._result import PROGRAM_TABLES, TABLES, Result, program_jobs, tables_asked_for

# A folder is a result if it has the one, and a sweep if it has the other.
SUMMARY = "summary.json"
MANIFEST = "sweep.json"

_FORMAT = 1
_CONFIG = "config.toml"
_TABLE_FILES = {name: f"{name}.parquet" for name in TABLES}
_FILES = (_CONFIG, *_TABLE_FILES.values(), SUMMARY)
_PARQUET_END = b"PAR1"


def read(folder: Path) -> Result:
    summary = read_summary(folder)
    files = {name: folder.absolute() / file for name, file in _TABLE_FILES.items()}
    tables = {name: file for name, file in files.items() if file.exists()}
    return Result(summary, _read_text(folder / _CONFIG, "result"), tables, folder.absolute())


def read_summary(folder: Path) -> dict[str, Any]:
    match summary := read_versioned(folder / SUMMARY, "result", _FORMAT):
        case {"digest": str(), "status": str(), "network": {}, "jobs": {}, "engine": {}}:
            return summary
    raise damaged(folder / SUMMARY, "result")


def read_versioned(file: Path, what: str, newest: int) -> dict[str, Any]:
    """Reads the JSON that marks a folder as `what`. Every format has `format` and `version`."""
    text = _read_text(file, what)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise damaged(file, what) from None
    match data:
        case {"format": int(found), "version": str(version)}:
            if found <= newest:
                return dict(data)
            problem = f"this {what} has format {found}, and the newest known here is {newest}"
            fix = f"upgrade Flitwise to {version} or later"
            raise ConfigError(str(file), "format", problem, fix)
    raise damaged(file, what)


def is_too_new(error: ConfigError) -> bool:
    """Whether what could not be read is a later version's work, and must not be replaced."""
    return error.key == "format"


def damaged(file: Path, what: str) -> ConfigError:
    return _not_a(what, file.parent, f"{file.name} is damaged, or another program's")


def _read_text(file: Path, what: str) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        reason = f"cannot read {file.name}: {error.strerror}"
        if isinstance(error, NotADirectoryError):
            reason = "it is not a folder"
        elif isinstance(error, FileNotFoundError) and not file.parent.exists():
            reason = "there is no such folder"
        raise _not_a(what, file.parent, reason) from None


def _not_a(what: str, folder: Path, reason: str) -> ConfigError:
    fix = "give a folder that `flitwise run --out` or `flitwise sweep --out` wrote"
    return ConfigError(str(folder), "", f"this is not a {what} ({reason})", fix)


def is_torn(folder: Path) -> bool:
    """Whether a result's file is lost or cut short, as one that was not synced can be."""
    try:
        config = (folder / _CONFIG).read_text(encoding="utf-8", errors="replace")
        # Only a kind of job that can be a program has this setting.
        has_programs = "compute_scale = " in config and program_jobs(read_summary(folder))
        for name in [*tables_asked_for(config), *(PROGRAM_TABLES if has_programs else ())]:
            with (folder / _TABLE_FILES[name]).open("rb", buffering=0) as file:
                file.seek(-len(_PARQUET_END), os.SEEK_END)
                if file.read() != _PARQUET_END:
                    return True
        return not config.endswith("\n")
    except (OSError, ConfigError):
        return True


def files_of(result: Result, *, indent: int | None = 2) -> dict[str, bytes | Path]:
    """What a result's folder holds, by file name."""
    return {
        _CONFIG: result._config_toml.encode(),
        **{_TABLE_FILES[name]: table for name, table in result._tables.items()},
        SUMMARY: (json.dumps(result.summary, indent=indent) + "\n").encode(),
    }


def stage(files: Mapping[str, bytes | Path], parent: Path, *, sync: bool = True) -> Path:
    """Writes all of the files, or none, to a new folder in `parent`, and returns that."""
    staging = parent / f"unplaced-{os.urandom(6).hex()}"
    staging.mkdir()
    try:
        for name, content in files.items():
            # Joining paths would take as long as writing a small file.
            _write(f"{staging}/{name}", content, sync)
    except BaseException:
        for name in files:
            (staging / name).unlink(missing_ok=True)
        staging.rmdir()
        raise
    return staging


def _write(target: str, content: bytes | Path, sync: bool) -> None:
    if isinstance(content, bytes):
        # Without a file object, which would double the system calls.
        descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        try:
            while content:
                content = content[os.write(descriptor, content) :]
        finally:
            os.close(descriptor)
    else:
        try:
            os.link(content, target)
        except OSError:
            import shutil

            shutil.copyfile(content, target)
    if sync:
        with Path(target).open("rb") as file:
            os.fsync(file.fileno())


def refusal(folder: Path, problem: str, fix: str = "choose a new or empty folder") -> ConfigError:
    return ConfigError(str(folder), "--out", problem, fix)


def unwritable(folder: Path, error: OSError) -> ConfigError:
    fix = "choose a folder that you can write to, on a disk with room"
    return refusal(folder, f"cannot write here: {error.strerror}", fix)


class Destination:
    """A folder that will take a result. Make it before the run, so that a refusal costs nothing."""

    def __init__(self, folder: Path, overwrite: bool) -> None:
        # Absolute, because the working directory can change during a run.
        self._folder = folder.absolute()
        self._overwrite = overwrite
        try:
            self._refuse_if_taken()
            self._stage({}).rmdir()
        except OSError as error:
            raise unwritable(self._folder, error) from None

    @property
    def spool(self) -> Path:
        """A folder on the same file system, from which a file is stored without a copy."""
        return self._folder if self._folder.is_dir() else self._folder.parent

    def store(self, result: Result) -> Result:
        """Returns the result as stored, which no longer needs its spooled files."""
        try:
            staging = self._stage(files_of(result))
        except OSError as error:
            raise unwritable(self._folder, error) from None
        try:
            self._publish(staging)
        except (ConfigError, OSError) as error:
            reason = error.problem if isinstance(error, ConfigError) else error.strerror
            problem = f"the folder changed during the run ({reason})"
            raise refusal(self._folder, problem, f"take the new result from {staging}") from None
        tables = {
            name: table if isinstance(table, bytes) else self._folder / _TABLE_FILES[name]
            for name, table in result._tables.items()
        }
        return Result(result.summary, result._config_toml, tables, self._folder)

    def _refuse_if_taken(self) -> None:
        folder = self._folder
        if os.path.lexists(folder) and not folder.is_dir():
            raise refusal(folder, "this is not a folder")
        if os.path.lexists(folder / MANIFEST):
            raise refusal(folder, "there is a sweep here")
        taken = [name for name in _FILES if os.path.lexists(folder / name)]
        if not taken:
            return
        try:
            read_summary(folder)
        except ConfigError as error:
            if is_too_new(error):
                raise
            problem = f"its {taken[0]} is not part of a result, and would be lost"
            raise refusal(folder, problem) from None
        if not self._overwrite:
            fix = "choose another folder, or replace it with --overwrite (Python: overwrite=True)"
            raise refusal(folder, "there is a result here already", fix)

    def _stage(self, files: Mapping[str, bytes | Path]) -> Path:
        self.spool.mkdir(parents=True, exist_ok=True)
        return stage(files, self.spool)

    def _publish(self, staging: Path) -> None:
        if not self._folder.exists():
            staging.rename(self._folder)
            return
        self._refuse_if_taken()
        # The summary goes first and comes last, so no mix of two results ever passes for one.
        # Of two runs that get here at once, only one can remove it, or create the config.
        if (self._folder / SUMMARY).exists() and self._overwrite:
            (self._folder / SUMMARY).unlink()
        else:
            (self._folder / _CONFIG).touch(exist_ok=False)
        for name in _FILES:
            if (staging / name).exists():
                (staging / name).replace(self._folder / name)
            else:
                (self._folder / name).unlink(missing_ok=True)
        staging.rmdir()
