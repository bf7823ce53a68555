"""Columns of results' tables as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flitwise._plot.chart import Numbers
from flitwise._result import Result

Array = NDArray[Any]


def read(
    results: Sequence[Result], table: str, columns: Sequence[str], **equal: str
) -> dict[str, Array]:
    """The rows of all `results` that have the `equal` values. Null numbers become NaN."""
    parts = []
    for result in results:
        with result._open(table) as file:
            parts.append(matching(file.read([*columns, *equal], use_threads=False), equal))
    return {name: np.concatenate([part[name] for part in parts]) for name in columns}


def matching(table: Any, equal: dict[str, str]) -> dict[str, Array]:
    """The other columns of an Arrow table, in the rows that have the `equal` values."""
    import pyarrow.compute

    for name, value in equal.items():
        table = table.filter(pyarrow.compute.equal(table[name], value))
    return {name: table[name].to_numpy() for name in table.column_names if name not in equal}


def with_gaps(values: Array) -> Numbers:
    return [None if value != value else value for value in values.tolist()]
