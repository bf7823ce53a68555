"""The function `query`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from flitwise._errors import ConfigError
from flitwise._query import perfetto as trace
from flitwise._query.answer import Answer
from flitwise._query.points import Subject
from flitwise._query.question import Question, Terms, names


def query(
    result: Subject,
    *,
    include: Mapping[str, object] | None = None,
    exclude: Mapping[str, object] | None = None,
    by: str | Sequence[str] | None = None,
    of: str = "network",
    rows: bool = False,
    table: str = "packets",
    columns: str | Sequence[str] | None = None,
    sort: str | None = None,
    descending: bool = False,
    limit: int | None = None,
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
        by: The columns to group by; job and class by default.
        of: The latency to describe: `network`, `packet`, or `message` for whole messages.
        rows: Gives the rows in place of their statistics.
        table: The table to read. All but `packets` give rows.
        columns: The columns to keep.
        sort: A column of the answer to order it by.
        descending: Puts the largest first.
        limit: The most rows to give.
        perfetto: A file in which to write the packets as a trace. They are also returned.
        overwrite: Whether to replace that file.

    Raises:
        ConfigError: The question is refused, or nothing matches.
    """
    question = Question(
        include=_terms(include, "include"),
        exclude=_terms(exclude, "exclude"),
        by=names(by),
        of=of,
        rows=rows,
        table=table,
        columns=names(columns),
        sort=sort,
        descending=descending,
        limit=limit,
    )
    if perfetto is not None:
        return trace.export(result, question, Path(perfetto), overwrite)
    return pa.concat_tables(Answer(result, question))


def _terms(given: Mapping[str, object] | None, argument: str) -> Terms:
    if not isinstance(given, Mapping | None):
        fix = 'give values by field, such as {"job": "main", "hops": [2, 3]}'
        raise ConfigError(None, argument, "this is not a dict", fix)
    return list((given or {}).items())
