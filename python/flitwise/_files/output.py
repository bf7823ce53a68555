"""Single files on disk: written whole or not at all, and never overwritten unasked."""

import mmap
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from flitwise._errors import ConfigError, writing_to
from flitwise._files.scratch import scratch_beside

SIGNATURE = "Drawn by Flitwise"
"""In the metadata of our figures and pages, which may therefore be drawn again."""


_SIGNED = re.escape(SIGNATURE.encode())
# Each format's own field, since a document may quote the words or embed one of our figures.
_SIGNED_HEAD = re.compile(
    b"|".join(
        [
            rb"\x89PNG.{33}tEXtSoftware\0" + _SIGNED,
            rb"<\?xml[^<]*<!DOCTYPE svg[^<]*<svg [^<]*<metadata>(?:(?!<g ).)*<dc:title>" + _SIGNED,
            rb'<!doctype html>[^"]*"en"[^"]*"utf-8">\s*<meta name="generator" content="' + _SIGNED,
            rb'\{\s*"format": \d+,\s*"version": "[^"]*",\s*"generator": "' + _SIGNED,
        ]
    ),
    re.DOTALL,
)
_HEAD_BYTES = 1024


def file_in(out: str | os.PathLike[str], stem: str, formats: Sequence[str]) -> Path:
    """`out` is a file in one of `formats`, or a folder for `stem` in the first of them."""
    path = Path(out)
    # `os.path` answers False where `Path` raises, as for a name that is too long.
    if os.path.isdir(path) or not path.suffix:  # noqa: PTH112
        return path / f"{stem}.{formats[0]}"
    if path.suffix[1:].lower() not in formats:
        problem = f"`{path.suffix}` is not a format that can be written"
        fix = f"end the name in {' or '.join(f'.{name}' for name in formats)}"
        raise ConfigError(str(path), "--out", problem, fix)
    return path


class Output:
    """A file to be written. Make it before the work, so that a refusal costs nothing."""

    def __init__(
        self, path: Path, overwrite: bool, *, signed: bool = False, option: str = "--out"
    ) -> None:
        """A file that is `signed` may replace another that bears the signature."""
        self.path = path
        self.format = path.suffix[1:].lower()
        self._option = option
        with writing_to(path, option):
            if os.path.lexists(path) and not (overwrite or (signed and self._is_ours())):
                reason = "was not drawn by Flitwise" if signed else "exists already"
                fix = "choose another name, or replace it with --overwrite (Python: overwrite=True)"
                raise ConfigError(str(path), option, f"this file {reason}, and would be lost", fix)

    def write(self, content: bytes) -> None:
        with self.writing() as file:
            file.write(content)

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """What is written takes the file's place if the block ends well."""
        with writing_to(self.path, self._option), scratch_beside(self.path) as scratch:
            staged = scratch / "file"
            with staged.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            staged.replace(self.path)

    def _is_ours(self) -> bool:
        if not (self.path.is_file() and self.path.stat().st_size):
            return False
        with (
            self.path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return bool(_SIGNED_HEAD.match(content[:_HEAD_BYTES])) or _is_our_pdf(content)


def _is_our_pdf(content: mmap.mmap) -> bool:
    """Whether the information that the trailer names is signed."""
    info = re.search(rb"/Info (\d+) 0 R", content[-_HEAD_BYTES:])
    if content[:4] != b"%PDF" or info is None:
        return False
    return content.rfind(b"\n%b 0 obj\n<< /Creator (%b)" % (info[1], SIGNATURE.encode())) >= 0
