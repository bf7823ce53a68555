"""Figures and pages on disk: written whole or not at all, and never over someone else's file."""

import mmap
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from flitwise._errors import ConfigError

SIGNATURE = "Drawn by Flitwise"
"""In the metadata of all that we write, which may therefore be replaced."""


class Output:
    """A file to be written. Make it before the work, so that a refusal costs nothing."""

    def __init__(
        self, out: str | os.PathLike[str], stem: str, formats: Sequence[str], overwrite: bool
    ) -> None:
        """`out` is a file, or a folder in which the file is `stem` in the first of `formats`."""
        self.path = Path(out)
        try:
            if self.path.is_dir() or not self.path.suffix:
                self.path /= f"{stem}.{formats[0]}"
            self.format = self.path.suffix[1:].lower()
            if self.format not in formats:
                fix = f"end the name in {' or '.join(f'.{name}' for name in formats)}"
                raise self._refusal(
                    f"`{self.path.suffix}` is not a format that can be written", fix
                )
            if self.path.exists() and not (overwrite or self._is_ours()):
                fix = "choose another name, or replace it with --overwrite (Python: overwrite=True)"
                raise self._refusal("this file was not drawn by Flitwise, and would be lost", fix)
        except OSError as error:
            raise self._unwritable(error) from None

    def write(self, content: bytes) -> None:
        staged = self.path.with_name(f".unplaced-{os.urandom(4).hex()}")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            staged.write_bytes(content)
            staged.replace(self.path)
        except OSError as error:
            raise self._unwritable(error) from None
        finally:
            with suppress(OSError):
                staged.unlink()

    def _is_ours(self) -> bool:
        if not (self.path.is_file() and self.path.stat().st_size):
            return False
        with (
            self.path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return content.find(SIGNATURE.encode()) >= 0

    def _unwritable(self, error: OSError) -> ConfigError:
        fix = "choose a folder that you can write to, on a disk with room"
        return self._refusal(f"cannot write here: {error.strerror}", fix)

    def _refusal(self, problem: str, fix: str) -> ConfigError:
        return ConfigError(str(self.path), "--out", problem, fix)
