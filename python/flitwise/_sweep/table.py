"""A sweep's headline figures, with a row for each point and job."""

from __future__ import annotations

import io
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from flitwise._files.csv import write_csv
from flitwise._results.summary import HEADLINES, value_at
from flitwise._text.values import as_text
from flitwise._text.variables import column_type

if TYPE_CHECKING:
    import pyarrow

# Those that follow the variables, with their types.
COLUMNS = {
    **dict.fromkeys(("job", "status"), "string"),
    **dict.fromkeys(HEADLINES, "float64"),
    "limit": "string",
    "wall_seconds": "float64",
    **dict.fromkeys(("digest", "folder", "error"), "string"),
}

# Arrow counts a block's bytes in 32 bits.
_MOST_BLOCK_BYTES = 1 << 30

Row = dict[str, Any]


class Outline(NamedTuple):
    """The little of a point's summary that a sweep keeps in memory."""

    status: str
    jobs: list[Row]

    @staticmethod
    def of(summary: Mapping[str, Any]) -> Outline:
        return Outline(summary["status"], _job_rows(summary))

    def fits_the_table(self) -> bool:
        """That of an edited summary may not."""
        return bool(self.jobs) and all(
            row["status"] and all(_fits(row[name], COLUMNS[name]) for name in row)
            for row in self.jobs
        )


def _fits(value: Any, column_type: str) -> bool:
    if value is None or column_type == "string":
        return isinstance(value, str | None)
    if type(value) is int:
        # Arrow refuses a longer one, even for a column of floats.
        return abs(value) < 2**63
    return type(value) is float and abs(value) <= sys.float_info.max


def _job_rows(summary: Mapping[str, Any]) -> list[Row]:
    shared = {
        "limit": value_at(summary, ("diagnosis", "limit", "resource")),
        "wall_seconds": value_at(summary, ("engine", "wall_seconds")),
        "digest": summary["digest"],
    }
    return [
        {
            "job": name,
            "status": value_at(job, ("status",)),
            **{column: value_at(job, path) for column, path in HEADLINES.items()},
            **shared,
        }
        for name, job in summary["jobs"].items()
    ]


def import_libraries() -> None:
    """Those that storing a table takes."""
    import pyarrow.json
    import pyarrow.parquet  # noqa: F401


def to_arrow(variables: Mapping[str, Sequence[Any]], rows: Sequence[Row]) -> pyarrow.Table:
    import pyarrow.json

    types = {name: column_type(values) for name, values in variables.items()}
    texts = [name for name, type in types.items() if type == "string"]
    lines = [
        json.dumps(row | {name: as_text(row[name]) for name in texts if row[name] is not None})
        for row in rows
    ]
    # Through JSON, since `pyarrow.array` imports pandas, which takes longer than a small sweep.
    text = "\n".join(lines).encode()
    return pyarrow.json.read_json(
        pyarrow.BufferReader(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=min(len(text), _MOST_BLOCK_BYTES)),
        pyarrow.json.ParseOptions(explicit_schema=pyarrow.schema((types | COLUMNS).items())),
    )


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
