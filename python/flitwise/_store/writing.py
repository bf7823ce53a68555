"""Writing a set of files under a temporary name, and what to say if that fails."""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from flitwise._errors import ConfigError
from flitwise._files.scratch import new_name
from flitwise._results.result import Result
from flitwise._store.reading import CONFIG, SUMMARY, TABLE_FILES


def files_of(result: Result, *, indent: int | None = 2) -> dict[str, bytes | Path]:
    """What a result's folder holds, by file name."""
    return {
        CONFIG: result._config_toml.encode(),
        **{TABLE_FILES[name]: table for name, table in result._tables.items()},
        SUMMARY: (json.dumps(result.summary, indent=indent) + "\n").encode(),
    }


def stage(files: Mapping[str, bytes | Path], scratch: Path, *, sync: bool = True) -> Path:
    """Writes the files to a new folder within a scratch folder, and returns that."""
    staging = scratch / new_name()
    staging.mkdir()
    for name, content in files.items():
        # Joining paths would take as long as writing a small file.
        write(f"{staging}/{name}", content, sync=sync)
    if sync:
        sync_names(staging)
    return staging


def write(target: str | Path, content: bytes | Path, *, sync: bool) -> None:
    """Makes a new file of these bytes, or of another file's."""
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
            shutil.copyfile(content, target)
    if sync:
        _sync(target)


def sync_names(folder: Path) -> None:
    # Not every file system can.
    with suppress(OSError):
        _sync(folder)


def _sync(path: str | Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def refusal(folder: Path, problem: str, fix: str = "choose a new or empty folder") -> ConfigError:
    return ConfigError(str(folder), "--out", problem, fix)
