"""A sweep's headline figures, with a row for each point and job."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from flitwise._csv import write_csv
from flitwise._values import as_text

if TYPE_CHECKING:
    import pyarrow

_LATENCIES = ("network", "packet", "message")
# Each column of numbers, and where a job's summary has it.
_FIGURES = {
    "offered": ("offered",),
    "injected": ("injected",),
    "accepted": ("accepted",),
    "accepted_ci95": ("ci95", "accepted"),
    "goodput_gbps": ("goodput_gbps",),
    **{
        f"{of}_latency_{statistic}_ns": (
            ("ci95", f"{of}_latency_ns") if statistic == "ci95" else (f"{of}_latency_ns", statistic)
        )
        for of in _LATENCIES
        for statistic in ("mean", "ci95", "p50", "p99", "p999")
    },
    "switches_passed": ("switches_passed",),
    "minimal_share": ("minimal_share",),
    "finish_time_ns": ("finish_time_ns",),
}
# Those that follow the variables, with their types.
COLUMNS = {
    **dict.fromkeys(("job", "status"), "string"),
    **dict.fromkeys(_FIGURES, "float64"),
    "limit": "string",
    "wall_seconds": "float64",
    **dict.fromkeys(("digest", "folder", "error"), "string"),
}

Row = dict[str, Any]


class Outline(NamedTuple):
    """The little of a point's summary that a sweep keeps in memory."""

    status: str
    jobs: list[Row]

    @staticmethod
    def of(summary: Mapping[str, Any]) -> Outline:
        return Outline(summary["status"], _job_rows(summary))


def _job_rows(summary: Mapping[str, Any]) -> list[Row]:
    shared = {
        "limit": _find(summary, ("diagnosis", "limit", "resource")),
        "wall_seconds": _find(summary, ("engine", "wall_seconds")),
        "digest": summary["digest"],
    }
    return [
        {
            "job": name,
            "status": _find(job, ("status",)),
            **{column: _find(job, path) for column, path in _FIGURES.items()},
            **shared,
        }
        for name, job in summary["jobs"].items()
    ]


def _find(data: Any, path: Iterable[str]) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def import_libraries() -> None:
    """Those that storing a table takes."""
    import pyarrow.json
    import pyarrow.parquet  # noqa: F401


def to_arrow(variables: Mapping[str, Sequence[Any]], rows: Sequence[Row]) -> pyarrow.Table:
    import pyarrow.json

    types = {name: _type(values) for name, values in variables.items()}
    texts = [name for name, type in types.items() if type == "string"]
    lines = [
        json.dumps(row | {name: as_text(row[name]) for name in texts if row[name] is not None})
        for row in rows
    ]
    # Through JSON, since `pyarrow.array` imports pandas, which takes longer than a small sweep.
    text = "\n".join(lines).encode()
    return pyarrow.json.read_json(
        pyarrow.BufferReader(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(text)),
        pyarrow.json.ParseOptions(explicit_schema=pyarrow.schema((types | COLUMNS).items())),
    )


def _type(values: Sequence[Any]) -> str:
    """Variables of mixed types, lists and tables become text."""
    types = {type(value) for value in values if value is not None}
    if types == {bool}:
        return "bool"
    if types <= {int, float} and all(abs(value or 0) < 2**53 for value in values):
        return "float64" if float in types else "int64"
    return "string"


def to_parquet(table: pyarrow.Table) -> bytes:
    import pyarrow.parquet

    file = io.BytesIO()
    pyarrow.parquet.write_table(table, file)
    return file.getvalue()


def to_csv(variables: Iterable[str], rows: Sequence[Row]) -> bytes:
    names = [*variables, *COLUMNS]
    file = io.StringIO(newline="")
    write_csv(file, [names, *(map(row.get, names) for row in rows)])
    return file.getvalue().encode()
