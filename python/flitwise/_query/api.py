"""The function `query`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from flitwise._errors import ConfigError
from flitwise._files.output import Output, file_in
from flitwise._query import formats
from flitwise._query import perfetto as trace
from flitwise._query.points import Subject
from flitwise._query.question import Question
from flitwise._query.rows import Rows
from flitwise._text.names import split_names
from flitwise._text.variables import terms_of


def query(
    result: Subject,
    *,
    include: Mapping[str, object] | None = None,
    exclude: Mapping[str, object] | None = None,
    where: Mapping[str, object] | None = None,
    job: str | None = None,
    by: str | Sequence[str] | None = None,
    of: str = "network",
    rows: bool = False,
    table: str = "packets",
    columns: str | Sequence[str] | None = None,
    sort: str | None = None,
    descending: bool = False,
    limit: int | None = None,
    out: str | os.PathLike[str] | None = None,
    perfetto: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
) -> pa.Table:
    """Statistics of the packets that pass the filters, or the rows themselves.

    Args:
        result: A result, a sweep, or the folder of either.
        include: By field, the values of which a row must have one. A field is a column, `time`,
            `size` or a sweep's variable. Values are numbers, ranges, text such as `"1 us:2 us"`,
            or lists of these.
        exclude: The same, for rows to leave out.
        where: By variable, the values of the points to read, as for `plot`.
        job: The only job to keep.
        by: The columns to group by; job and class by default.
        of: The latency to describe: `network`, `packet`, `message` or `transaction`.
        rows: Gives the rows in place of their statistics.
        table: The table to read. All but `packets` give rows.
        columns: The columns to keep.
        sort: A column of the answer to order it by.
        descending: Puts the largest first.
        limit: The most rows to give.
        out: A CSV, JSON or Parquet file for the answer, or a folder for `query.csv`.
        perfetto: A file in which to write the packets as a trace. They are also returned.
        overwrite: Whether to replace either file.

    Raises:
        ConfigError: The question is refused, or nothing matches.
    """
    question = Question(
        include=terms_of(include, "--include"),
        exclude=terms_of(exclude, "--exclude"),
        where=terms_of(where, "--where"),
        job=job,
        by=None if by is None else split_names(by),
        of=of,
        rows=rows,
        table=table,
        columns=split_names(columns),
        sort=sort,
        descending=descending,
        limit=limit,
    )
    if perfetto is not None:
        if out is not None:
            raise ConfigError(None, "--out", "a trace has its own file", "give `out` or `perfetto`")
        return trace.export(result, question, Path(perfetto), overwrite)
    if out is None:
        return pa.concat_tables(Rows(result, question))
    output = Output(file_in(out, "query", list(formats.WRITERS)), overwrite)
    answer = pa.concat_tables(Rows(result, question))
    formats.save(output, [answer])
    return answer
