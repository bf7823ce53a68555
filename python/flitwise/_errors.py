"""Refused input, and runs that could not be done."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


class ConfigError(ValueError):
    """Why input was refused: where, what is wrong, and what to do about it.

    Attributes:
        file: The file, folder or example that holds the fault, if any does.
        key: The dotted key, or a place such as `line 3`. Empty if the fault is the whole file's.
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

    def at(self, values: Mapping[str, str]) -> "ConfigError":
        """The same refusal, at the point of a sweep that has these values."""
        point = ", ".join(f"{name}={value}" for name, value in values.items())
        where = f"\n  at: {point}" if point else ""
        return ConfigError(self.file, self.key, self.problem + where, self.fix)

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
