"""What `saturate` and `search` share."""

import json
import os
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from flitwise import _store
from flitwise._errors import ConfigError, PointError
from flitwise._files.output import Output
from flitwise._native import __version__
from flitwise._results.result import Result
from flitwise._search.answer import Search
from flitwise._sweep import Point, Sweep
from flitwise._sweep.base import Base
from flitwise._sweep.design import Design
from flitwise._sweep.driver import Driver
from flitwise._sweep.folder import ANSWER, ANSWER_FORMAT, Folder, Manifest
from flitwise._sweep.grid import Axis
from flitwise._sweep.machine import Machine
from flitwise._text.values import as_text


class _StoppedError(Exception):
    pass


class Bisection(ABC):
    """Finds the first of a key's values for which something holds, as it does for all after it.

    Values go by their index. It is known not to hold at `low`, and to hold at `high`; both start
    just outside the values.
    """

    assumption: str

    def __init__(self, base: Base, key: str, values: Sequence[Any]) -> None:
        self.key, self.values = key, values
        self.low, self.high = -1, len(values)
        # In the order in which they were tried.
        self.results: dict[int, Result] = {}
        self._base = base
        self._points: dict[int, Point] = {}
        self._refusals: dict[int, ConfigError | None] = {}
        self._manifest: Manifest | None = None

    @abstractmethod
    def holds(self, index: int) -> bool:
        """Judges a value that has been run, or that the config refuses."""

    @abstractmethod
    def describe_run(self, index: int) -> dict[str, Any]:
        """Its `figures`, by name, and whatever else the summary says of it."""

    @abstractmethod
    def conclude(self) -> tuple[Any, dict[str, Any], list[tuple[str, str]]]:
        """The value, the summary's own keys, and notes to print, as far as they are known."""

    def choose(self) -> int:
        """The value to try next."""
        return (self.low + self.high) // 2

    @property
    def is_finished(self) -> bool:
        return self.high - self.low == 1

    @property
    def deciding_result(self) -> Result | None:
        return self.results.get(self.high) or self.results.get(self.low)

    def text(self, index: int) -> str:
        return as_text(self.values[index])

    def refusal(self, index: int) -> ConfigError | None:
        if index not in self._refusals:
            try:
                self._base.plan_at({self.key: self.values[index]})
                self._refusals[index] = None
            except ConfigError as error:
                self._refusals[index] = error
        return self._refusals[index]

    def run(self, out: Path | None, stop: threading.Event) -> Search:
        """Searches until the bracket is closed, or `stop` is set.

        A `KeyboardInterrupt` gains the attribute `result`: the answer as far as it has come.
        """
        folder = Folder.temporary() if out is None else Folder(out)
        driver = Driver(folder.path, Machine())
        _refuse_if_taken(folder.path)
        try:
            with suppress(_StoppedError):
                while not self.is_finished:
                    index = self.choose()
                    if self.refusal(index) is None:
                        self._simulate(index, driver, folder, stop)
                    self.low, self.high = (
                        (self.low, index) if self.holds(index) else (index, self.high)
                    )
        except KeyboardInterrupt as interrupt:
            vars(interrupt)["result"] = self._answer(folder)
            raise
        return self._answer(folder)

    def _simulate(self, index: int, driver: Driver, folder: Folder, stop: threading.Event) -> None:
        indices = sorted([*self.results, index])
        axis = Axis.of(self.key, [self.values[each] for each in indices])
        design = Design(self._base, [axis], seeds=None, skip_saturated=False)
        driver.run(design, stop)
        self._manifest = design.manifest
        point = Sweep(folder, design.manifest).points[indices.index(index)]
        if point.error is not None:
            raise PointError(f"the run with {self.key}={self.text(index)} failed: {point.error}")
        if point.result is None:
            raise _StoppedError
        self._points[index], self.results[index] = point, point.result
        if sys.stderr and sys.stderr.isatty():
            print(f"run {len(indices)}, at {self.text(index)}: {point.status}", file=sys.stderr)

    def _answer(self, folder: Folder) -> Search:
        value, found, notes = self.conclude()
        result = self.deciding_result
        runs = [
            {"value": self.values[index], "status": point.status}
            | self.describe_run(index)
            | {"digest": self.results[index].summary["digest"], "folder": point.folder}
            for index, point in self._points.items()
        ]
        summary = {"format": ANSWER_FORMAT, "version": __version__, "key": self.key, **found}
        warnings = result.summary["warnings"] if result else []
        summary |= {"assumes": self.assumption, "warnings": warnings, "runs": runs}
        if self._manifest is None:
            return Search(value, summary, None, None, notes)
        text = json.dumps(summary, indent=2) + "\n"
        Output(folder.path / ANSWER, overwrite=True).write(text.encode())
        return Search(value, summary, result, Sweep(folder, self._manifest), notes)


def _refuse_if_taken(folder: Path) -> None:
    if os.path.lexists(folder / ANSWER):
        try:
            _store.read_versioned(folder / ANSWER, "search", ANSWER_FORMAT)
        except ConfigError as error:
            raise _store.refusal(folder, error.problem) from None
