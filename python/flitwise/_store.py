"""Result folders: written whole or not at all, and never overwritten unasked."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from flitwise._errors import ConfigError
from flitwise._result import TABLES, Result

_FORMAT = 1
_CONFIG = "config.toml"
_SUMMARY = "summary.json"
# The summary comes last, since it marks a folder as a result.
_FILES = (_CONFIG, _SUMMARY)


def read(folder: Path) -> Result:
    summary = _read_summary(folder)
    if summary["format"] > _FORMAT:
        problem = (
            f"this result has format {summary['format']}, and the newest known here is {_FORMAT}"
        )
        fix = f"upgrade Flitwise to {summary['version']} or later"
        raise ConfigError(str(folder / _SUMMARY), "format", problem, fix)
    files = {name: folder.absolute() / f"{name}.parquet" for name in TABLES}
    tables = {name: file for name, file in files.items() if file.exists()}
    return Result(summary, _read_text(folder, _CONFIG), tables)


def _read_summary(folder: Path) -> dict[str, Any]:
    text = _read_text(folder, _SUMMARY)
    with suppress(json.JSONDecodeError):
        match summary := json.loads(text):
            case {"format": int(), "version": str(), "digest": str()}:
                return dict(summary)
    raise _no_result(folder, f"{_SUMMARY} is damaged, or another program's")


def _read_text(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise _no_result(folder, f"cannot read {name}: {error.strerror}") from None


def _no_result(folder: Path, reason: str) -> ConfigError:
    fix = "give a folder that `flitwise run --out` wrote"
    return ConfigError(str(folder), "", f"this is not a result ({reason})", fix)


class Destination:
    """A folder that will take a result. Make it before the run, so that a refusal costs nothing."""

    def __init__(self, folder: Path, overwrite: bool) -> None:
        # Absolute, because the working directory can change during a run.
        self._folder = folder.absolute()
        self._overwrite = overwrite
        try:
            self._refuse_if_taken()
            self._make_staging().rmdir()
        except OSError as error:
            raise self._unwritable(error) from None

    def store(self, result: Result) -> None:
        try:
            staging = self._stage(result)
        except OSError as error:
            raise self._unwritable(error) from None
        try:
            self._publish(staging)
        except (ConfigError, OSError) as error:
            reason = error.problem if isinstance(error, ConfigError) else error.strerror
            problem = f"the folder changed during the run ({reason})"
            raise self._refusal(problem, f"take the new result from {staging}") from None

    def _refuse_if_taken(self) -> None:
        if os.path.lexists(self._folder) and not self._folder.is_dir():
            raise self._refusal("this is not a folder", "choose a new or empty folder")
        taken = [name for name in _FILES if os.path.lexists(self._folder / name)]
        if not taken:
            return
        try:
            _read_summary(self._folder)
        except ConfigError:
            problem = f"its {taken[0]} is not part of a result, and would be lost"
            raise self._refusal(problem, "choose a new or empty folder") from None
        if not self._overwrite:
            fix = "choose another folder, or replace it with --overwrite (Python: overwrite=True)"
            raise self._refusal("there is a result here already", fix)

    def _make_staging(self) -> Path:
        """A new folder on the same file system, from which renaming is atomic."""
        parent = self._folder if self._folder.is_dir() else self._folder.parent
        staging = parent / f"unplaced-{os.urandom(4).hex()}"
        staging.mkdir(parents=True)
        return staging

    def _stage(self, result: Result) -> Path:
        texts = {
            _CONFIG: result._config_toml,
            _SUMMARY: json.dumps(result.summary, indent=2) + "\n",
        }
        staging = self._make_staging()
        try:
            for name, text in texts.items():
                with (staging / name).open("w", encoding="utf-8") as file:
                    file.write(text)
                    file.flush()
                    os.fsync(file.fileno())
        except OSError:
            for name in texts:
                (staging / name).unlink(missing_ok=True)
            staging.rmdir()
            raise
        return staging

    def _publish(self, staging: Path) -> None:
        if not self._folder.exists():
            staging.rename(self._folder)
            return
        self._refuse_if_taken()
        if not self._overwrite:
            # Of two runs that get here at once, only one can create the file.
            (self._folder / _CONFIG).touch(exist_ok=False)
        for name in _FILES:
            (staging / name).replace(self._folder / name)
        staging.rmdir()

    def _unwritable(self, error: OSError) -> ConfigError:
        fix = "choose a folder that you can write to, on a disk with room"
        return self._refusal(f"cannot write here: {error.strerror}", fix)

    def _refusal(self, problem: str, fix: str) -> ConfigError:
        return ConfigError(str(self._folder), "--out", problem, fix)
