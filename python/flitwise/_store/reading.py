"""The layout of a result's folder, and reading one."""

import json
import os
from pathlib import Path
from typing import Any

from flitwise._errors import ConfigError
from flitwise._results.result import PROGRAM_TABLES, TABLES, Result, tables_asked_for
from flitwise._results.summary import program_jobs

# A folder is a result if it has the one, and a sweep if it has the other.
SUMMARY = "summary.json"
MANIFEST = "sweep.json"
# A whole result within a folder, whose own files it is about to replace.
INCOMING = ".flitwise-incoming"
CONFIG = "config.toml"
TABLE_FILES = {name: f"{name}.parquet" for name in TABLES}
FILES = (CONFIG, *TABLE_FILES.values(), SUMMARY)

_FORMAT = 1
_PARQUET_END = b"PAR1"
# What every summary has, and the commands that read one rely on.
_KEYS = {"window", "diagnosis", "warnings", "engine"}
_NETWORK_KEYS = {"endpoints", "switches", "cycle_ns"}
_JOB_KEYS = {"status", "offered", "injected", "accepted", "network_latency_ns", "packet_latency_ns"}
# These say what is in a folder. Other errors say only that it cannot be read just now.
_ABSENT = (FileNotFoundError, NotADirectoryError, IsADirectoryError)


class UnreadableError(ConfigError):
    """What could not be read may well be sound, and must not be replaced.

    It is a later version's work, or the file system has failed to serve it.
    """


def read(folder: Path) -> Result:
    # `os.path` answers False where `Path` raises, as for a name that is too long.
    source = folder / INCOMING if os.path.isdir(folder / INCOMING) else folder  # noqa: PTH112
    summary = read_summary(source)
    files = {name: source.absolute() / file for name, file in TABLE_FILES.items()}
    tables = {name: file for name, file in files.items() if file.exists()}
    return Result(summary, _read_text(source / CONFIG, "result"), tables, folder.absolute())


def read_summary(folder: Path) -> dict[str, Any]:
    match summary := read_versioned(folder / SUMMARY, "result", _FORMAT):
        case {"digest": str(), "status": str(), "network": {**network}, "jobs": {**jobs}} if (
            summary.keys() >= _KEYS
            and network.keys() >= _NETWORK_KEYS
            and all(isinstance(job, dict) and job.keys() >= _JOB_KEYS for job in jobs.values())
        ):
            return summary
    raise damaged(folder / SUMMARY, "result")


def read_versioned(file: Path, what: str, newest: int) -> dict[str, Any]:
    """Reads the JSON that marks a folder as `what`. Every format has `format` and `version`."""
    text = _read_text(file, what)
    try:
        data = json.loads(text)
        if "\\u" in text:
            # An escape can spell half a character, which nothing could show or store.
            json.dumps(data, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise damaged(file, what) from None
    match data:
        case {"format": int(found), "version": str(version)}:
            if found <= newest:
                return dict(data)
            problem = f"this {what} has format {found}, and the newest known here is {newest}"
            fix = f"upgrade Flitwise to {version} or later"
            raise UnreadableError(str(file), "format", problem, fix)
    raise damaged(file, what)


def damaged(file: Path, what: str) -> ConfigError:
    return _not_a(what, file.parent, f"{file.name} is damaged, or another program's")


def _read_text(file: Path, what: str) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except _ABSENT as error:
        reason = f"cannot read {file.name}: {error.strerror}"
        if isinstance(error, NotADirectoryError):
            reason = "it is not a folder"
        elif isinstance(error, FileNotFoundError) and not file.parent.exists():
            reason = "there is no such folder"
        raise _not_a(what, file.parent, reason) from None
    except OSError as error:
        raise _unreadable(file, error) from None


def _unreadable(file: Path, error: OSError) -> UnreadableError:
    fix = "check its permissions and its disk, and try again"
    return UnreadableError(str(file), "", f"this cannot be read: {error.strerror}", fix)


def _not_a(what: str, folder: Path, reason: str) -> ConfigError:
    fix = "give a folder that `flitwise run --out` or `flitwise sweep --out` wrote"
    return ConfigError(str(folder), "", f"this is not a {what} ({reason})", fix)


def own_files(folder: Path) -> list[str]:
    """Those that a result was stored with."""
    config = _read_text(folder / CONFIG, "result")
    if not config.endswith("\n"):
        raise damaged(folder / CONFIG, "result")
    # Only a kind of job that can be a program has this setting.
    has_programs = "compute_scale = " in config and program_jobs(read_summary(folder))
    tables = [*tables_asked_for(config), *(PROGRAM_TABLES if has_programs else ())]
    return [CONFIG, SUMMARY, *(TABLE_FILES[name] for name in tables)]


def is_torn(folder: Path) -> bool:
    """Whether a result's file is lost or cut short, as one that was not synced can be."""
    try:
        tables = (folder / name for name in own_files(folder) if name not in (CONFIG, SUMMARY))
        return not all(map(_ends_as_parquet, tables))
    except UnreadableError:
        raise
    except ConfigError:
        return True


def _ends_as_parquet(path: Path) -> bool:
    try:
        with path.open("rb", buffering=0) as file:
            file.seek(max(file.seek(0, os.SEEK_END) - len(_PARQUET_END), 0))
            return file.read() == _PARQUET_END
    except _ABSENT:
        return False
    except OSError as error:
        raise _unreadable(path, error) from None
