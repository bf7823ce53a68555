"""Folders for unfinished files. What a killed process leaves, the next one to write there removes.

A scratch folder `PREFIXID` is in use for as long as its process holds the lock on `PREFIXID.lock`.
That file is made first and removed last.
"""

import fcntl
import os
import shutil
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

_ID_BYTES = 6
_LOCK = ".lock"


def new_name(prefix: str = "") -> str:
    return prefix + os.urandom(_ID_BYTES).hex()


@contextmanager
def scratch_in(parent: Path, prefix: str = "", mode: int = 0o777) -> Iterator[Path]:
    """A new folder in `parent`, which is gone after the block."""
    parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(parent, prefix)
    while True:
        folder = parent / new_name(prefix)
        lock = Path(f"{folder}{_LOCK}")
        with locked(lock):
            # Until it was locked, another process could take it for abandoned.
            if not lock.exists():
                continue
            with _afterwards(partial(_remove, lock)):
                folder.mkdir(mode)
                yield folder
                return


@contextmanager
def _afterwards(remove: Callable[[], None]) -> Iterator[None]:
    """A forked child inherits the block, but the folder is still its parent's."""
    owner = os.getpid()
    try:
        yield
    finally:
        if os.getpid() == owner:
            remove()


def scratch_beside(path: Path) -> AbstractContextManager[Path]:
    """One from which a file or a folder can be renamed to `path`."""
    return scratch_in(path.parent, prefix_for(path))


def prefix_for(path: Path) -> str:
    """Only writers of the same path clear up after each other.

    On some shared file systems a lock holds on one machine only, and others' work looks abandoned.
    """
    return f".flitwise-{_checksum(path.name)}-"


class _Shared:
    """One lock for all temporary folders, of which there can be more than files may be open."""

    def __init__(self, parent: str) -> None:
        cleanup, prefix = ExitStack(), f"flitwise-{_checksum(os.uname().nodename)}-"
        self.path = cleanup.enter_context(scratch_in(Path(parent), prefix, mode=0o700))
        weakref.finalize(self, cleanup.close)


_shared: weakref.WeakValueDictionary[str, _Shared] = weakref.WeakValueDictionary()
os.register_at_fork(after_in_child=_shared.clear)


@contextmanager
def temporary() -> Iterator[Path]:
    """A new folder within the system's temporary one, which is gone after the block."""
    import tempfile

    parent = tempfile.gettempdir()
    shared = _shared.get(parent)
    if shared is None or not shared.path.is_dir():
        shared = _shared[parent] = _Shared(parent)
    folder = Path(tempfile.mkdtemp(dir=shared.path))
    with _afterwards(partial(shutil.rmtree, folder, ignore_errors=True)):
        yield folder


def clear_abandoned(parent: Path, prefix: str) -> None:
    with suppress(OSError):
        for lock in list(parent.glob(prefix + "[0-9a-f]" * 2 * _ID_BYTES + _LOCK)):
            # One that cannot be locked is in use, or another user's.
            with suppress(OSError), lock.open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _remove(lock)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for the lock on a folder, or on a file that is made if need be.

    A file system without locks still serves one process at a time, and so is not refused.
    """
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o666)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _remove(lock: Path) -> None:
    folder, renamed = lock.with_suffix(""), lock.with_suffix(".old")
    # Renamed first, or a child that outlives its parent by a moment could publish half of it.
    with suppress(OSError):
        folder.rename(renamed)
    for each in (renamed, folder):
        shutil.rmtree(each, ignore_errors=True)
    with suppress(OSError):
        lock.unlink()


def _checksum(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"
