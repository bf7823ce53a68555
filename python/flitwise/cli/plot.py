"""Draws a figure of a result or a sweep, and prints the file's name.

Seeds are averaged. Other variables, and jobs, become curves unless --where or --job chooses.
"""

from argparse import ArgumentParser, Namespace

from flitwise import _api
from flitwise._files.output import file_in
from flitwise._plot import kind_named
from flitwise._plot.kinds import KINDS
from flitwise.cli.options import (
    add_source_and_output,
    announce,
    where,
)
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add_source_and_output(parser, "a .png, .svg or .pdf file, or a folder (default: DIR/KIND.png)")
    parser.add_argument("kind", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument(
        "--x", metavar="KEY", help="the variable on the x axis; load-latency also takes accepted"
    )
    parser.add_argument(
        "--y",
        action="append",
        metavar="NAMES",
        help="what to show, such as accepted (compare), mean,p99 (load-latency) or message (cdf)",
    )
    parser.add_argument(
        "--by",
        action="append",
        metavar="KEYS",
        help="the variables that get colours; seed draws the seeds apart",
    )


def execute(options: Namespace) -> int:
    from flitwise._plot.draw import FORMATS

    kind = kind_named(options.kind)
    source = _api.open(options.folder)
    path = file_in(options.out or options.folder, kind, FORMATS)
    source.plot(
        kind,
        x=options.x,
        y=options.y,
        by=options.by,
        job=options.job,
        where=where(options),
        out=path,
        overwrite=options.overwrite,
    )
    announce(path, options)
    return ExitStatus.OK
