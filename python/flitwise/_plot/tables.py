"""Columns of results' tables as arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from flitwise._plot.chart import Numbers

if TYPE_CHECKING:
    from flitwise._results.result import Result


Array = NDArray[Any]
Columns = dict[str, Array]


class Tables:
    """Reads each table once, however many jobs and figures need it."""

    def __init__(self) -> None:
        self._read: dict[tuple[Result, str, tuple[str, ...]], Columns] = {}

    def rows(
        self, results: Sequence[Result], table: str, columns: Sequence[str], **equal: str
    ) -> Columns:
        """The rows of all `results` that have the `equal` values. Null numbers become NaN."""
        parts = [self._columns(result, table, (*columns, *equal)) for result in results]
        joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return matching(joined, equal)

    def _columns(self, result: Result, table: str, names: tuple[str, ...]) -> Columns:
        if (result, table, names) not in self._read:
            with result._open(table) as file:
                self._read[result, table, names] = as_arrays(file.read(names, use_threads=False))
        return self._read[result, table, names]


def as_arrays(table: Any) -> Columns:
    return {name: table[name].to_numpy() for name in table.column_names}


def matching(columns: Columns, equal: Mapping[str, str]) -> Columns:
    """The other columns, in the rows that have the `equal` values."""
    kept = np.all([columns[name] == value for name, value in equal.items()], axis=0)
    return {n: rows[kept] if equal else rows for n, rows in columns.items() if n not in equal}


def with_gaps(values: Array) -> Numbers:
    return [None if value != value else value for value in values.tolist()]
