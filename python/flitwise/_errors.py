"""Refused input, and runs that could not be done."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class ConfigError(ValueError):
    """Why input was refused: where, what is wrong, and what to do about it.

    Attributes:
        file: The file, folder or example that holds the fault, if any does.
        key: The dotted key, an option as the command spells it, or a place such as `line 3`. Empty
            if the fault is the whole file's.
        problem: What is wrong.
        fix: What to change.
    """

    __module__ = "flitwise"

    def __init__(self, file: str | None, key: str, problem: str, fix: str) -> None:
        super().__init__(file, key, problem, fix)
        self.file = file
        self.key = key
        self.problem = problem
        self.fix = fix

    def __str__(self) -> str:
        fault = ": ".join(part for part in (self.file, self.key, self.problem) if part)
        return f"{fault}\n  fix: {self.fix}"


class PointError(RuntimeError):
    """A run that a search or a study needs has failed, as for want of memory."""

    __module__ = "flitwise"


class UnwritableError(ConfigError):
    """The fault is the disk's, so no other run would fare better."""


@contextmanager
def writing_to(path: Path, option: str = "--out") -> Iterator[None]:
    """Turns the system's errors into a refusal of `path`."""
    try:
        yield
    except OSError as error:
        problem = f"cannot write here: {error.strerror or error}"
        fix = "choose a folder that you can write to, on a disk with room"
        raise UnwritableError(str(path), option, problem, fix) from None


def items_of(given: Mapping[Any, Any] | None, option: str, example: str) -> list[tuple[Any, Any]]:
    """Those of an argument that must be a dict."""
    if not isinstance(given, Mapping | None):
        raise ConfigError(None, option, "this is not a dict", f"write one, such as {example}")
    return list((given or {}).items())


@contextmanager
def advising(fix: str) -> Iterator[None]:
    """For a command that lacks the option which a refusal within the block would advise."""
    try:
        yield
    except ConfigError as error:
        raise ConfigError(error.file, error.key, error.problem, fix) from None
