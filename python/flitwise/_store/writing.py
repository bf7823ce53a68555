"""Writing a set of files under a temporary name, and what to say if that fails."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from flitwise._errors import ConfigError
from flitwise._result import Result
from flitwise._scratch import new_name
from flitwise._store.reading import CONFIG, SUMMARY, TABLE_FILES


class UnwritableError(ConfigError):
    """The fault is the disk's, so no other run would fare better."""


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


@contextmanager
def writing_to(path: Path, option: str = "--out") -> Iterator[None]:
    """Turns the system's errors into a refusal of `path`."""
    try:
        yield
    except OSError as error:
        problem = f"cannot write here: {error.strerror or error}"
        fix = "choose a folder that you can write to, on a disk with room"
        raise UnwritableError(str(path), option, problem, fix) from None
