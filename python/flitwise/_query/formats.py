"""Batches of rows as CSV, JSON or Parquet, written as they come."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from flitwise._files.csv import inert
from flitwise._files.output import Output

# Python's objects take many times the room of Arrow's columns.
_JSON_ROWS = 4096


def write_csv(file: BinaryIO, batches: Iterable[pa.Table]) -> None:
    for index, rows in enumerate(batches):
        names = [inert(name) for name in rows.column_names]
        table = pa.table([_inert_column(column) for column in rows.columns], names)
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=not index))


def write_json(file: BinaryIO, batches: Iterable[pa.Table]) -> None:
    """One array, with an object on each line. There must be a row."""
    before = "[\n"
    for rows in batches:
        for part in rows.to_batches(_JSON_ROWS):
            if lines := ",\n".join(map(json.dumps, part.to_pylist())):
                file.write(f"{before}{lines}".encode())
                before = ",\n"
    file.write(b"\n]\n")


def write_parquet(file: BinaryIO, batches: Iterable[pa.Table]) -> None:
    """There must be a row."""
    rest = iter(batches)
    first = next(rest)
    with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        for rows in chain([first], rest):
            writer.write_table(rows)


WRITERS = {"csv": write_csv, "json": write_json, "parquet": write_parquet}


def save(output: Output, batches: Iterable[pa.Table]) -> None:
    """In the format of the file's suffix."""
    with output.writing() as file:
        WRITERS[output.format](file, batches)


def _inert_column(column: pa.ChunkedArray) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column
    encoded = pc.dictionary_encode(column.combine_chunks())
    return pa.array(map(inert, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)
