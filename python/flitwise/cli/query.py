"""Gives statistics of the packets that pass the filters, or lists the rows of a result's tables.
For example: flitwise query DIR --include time=10us:12us --exclude source=0:7,12 --by hops
"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from flitwise._errors import ConfigError
from flitwise._files.output import Output, file_in
from flitwise._query import formats, perfetto
from flitwise._query.question import Question
from flitwise._query.rows import Rows
from flitwise._results.result import TABLES
from flitwise._results.summary import LATENCIES
from flitwise._text.names import split_names
from flitwise.cli import terminal
from flitwise.cli.options import (
    add_json,
    add_out_file,
    add_selection,
    announce,
    refuse_without_out,
    terms,
)
from flitwise.cli.status import ExitStatus

_SHOWN_ROWS = 100


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a stored result or sweep")
    group = parser.add_argument_group("filters; all but --job may be repeated")
    filters = {
        "--include": "keep the rows with one of these values or ranges (A,B,FROM:TO). FIELD is "
        "job, time, source, destination, class, hops, size, any column, or a sweep's variable",
        "--exclude": "drop the rows with one of these values",
    }
    for name, text in filters.items():
        group.add_argument(name, action="append", default=[], metavar="FIELD=VALUES", help=text)
    add_selection(group)

    add = parser.add_argument_group("what to give").add_argument
    add("--by", action="append", metavar="COLUMNS", help="group by these (default: job,class)")
    add("--of", default="network", metavar="LATENCY", help=_one_of(LATENCIES, "network"))
    add("--rows", action="store_true", help="list the packets or messages themselves")
    add("--table", default="packets", metavar="NAME", help=_one_of(TABLES, "packets"))
    add("--columns", action="append", metavar="COLUMNS", help="keep only these")
    add("--sort", metavar="COLUMN", help="order the answer by one of its columns")
    add("--descending", action="store_true", help="put the largest first")
    limits = f"{_SHOWN_ROWS} in a table, {perfetto.DEFAULT_PACKETS} in a trace, or else all"
    add("--limit", type=int, metavar="N", help=f"give at most N rows (default: {limits})")

    output = parser.add_argument_group("output")
    either = output.add_mutually_exclusive_group()
    either.add_argument("--csv", action="store_true", help="print CSV in place of a table")
    add_json(either)
    either.add_argument("--perfetto", type=Path, metavar="FILE", help="write a Perfetto trace")
    text = "write a .csv, .json or .parquet file, and print its name"
    add_out_file(output, text)


def execute(options: Namespace) -> int:
    if options.perfetto is None:
        refuse_without_out(options, "overwrite")
    if options.out is not None and options.perfetto is not None:
        raise ConfigError(None, "--out", "a trace has its own file", "give --out or --perfetto")
    question = Question(
        include=terms(options.include, "--include"),
        exclude=terms(options.exclude, "--exclude"),
        where=terms(options.where, "--where"),
        job=options.job,
        by=None if options.by is None else split_names(options.by),
        of=options.of,
        rows=options.rows,
        table=options.table,
        columns=split_names(options.columns),
        sort=options.sort,
        descending=options.descending,
        limit=options.limit,
    )
    if options.perfetto is not None:
        _trace(options, question)
        return ExitStatus.OK
    if options.out is not None:
        path = file_in(options.out, "query", ["csv"] if options.csv else list(formats.WRITERS))
        output, answer = Output(path, options.overwrite), Rows(options.folder, question)
        formats.save(output, answer)
        announce(path, options)
    elif options.csv or options.json:
        answer = Rows(options.folder, question)
        (formats.write_csv if options.csv else formats.write_json)(sys.stdout.buffer, answer)
    else:
        # One row more tells whether there are more.
        answer = Rows(options.folder, replace(question, limit=question.limit or _SHOWN_ROWS + 1))
        _show(answer, question.limit or _SHOWN_ROWS)
    if answer.from_summary:
        terminal.complain("note: without run.records, these figures are the summary's")
    if answer.points.missing:
        terminal.complain(f"note: points left out for having no result: {answer.points.missing}")
    return ExitStatus.OK


def _trace(options: Namespace, question: Question) -> None:
    count = len(perfetto.export(options.folder, question, options.perfetto, options.overwrite))
    terminal.print_line(f"Wrote {options.perfetto}, for ui.perfetto.dev. Packets: {count:,}")
    if question.limit is None and count == perfetto.DEFAULT_PACKETS:
        terminal.complain("note: that is the default limit; choose with --sort, or raise --limit")


def _show(answer: Rows, most: int) -> None:
    table = pa.concat_tables(answer)
    columns = {name: table[name][:most].to_pylist() for name in table.column_names}
    terminal.print_columns(columns, [name for name in columns if name in answer.labels])
    if len(table) > most:
        terminal.complain(f"note: only {most} rows are shown; raise --limit, or use --csv")


def _one_of(choices: tuple[str, ...], default: str) -> str:
    return f"one of {', '.join(choices)} (default: {default})"
