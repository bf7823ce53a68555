"""Draws a figure of a result or a sweep, and prints the file's name.

Seeds are averaged. Other variables, and jobs, become curves unless --where or --job chooses.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import flitwise
from flitwise.cli.options import add_json, add_selection, announce, terms
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add_source_and_output(parser, "a .png, .svg or .pdf file, or a folder (default: DIR/KIND.png)")
    parser.add_argument(
        "kind",
        metavar="KIND",
        help="load-latency, throughput, compare, split, percentile, pdf, cdf, timeline, hops, map, "
        "scatter, stash or ranks",
    )
    parser.add_argument(
        "--x", metavar="KEY", help="the variable on the x axis; load-latency also takes accepted"
    )
    parser.add_argument(
        "--y",
        metavar="NAMES",
        help="what to show, such as accepted (compare), mean,p99 (load-latency) or message (cdf)",
    )
    parser.add_argument(
        "--by", metavar="KEYS", help="the variables that get colours; seed draws the seeds apart"
    )


def add_source_and_output(parser: ArgumentParser, out_help: str) -> None:
    """The options that `report` shares."""
    parser.add_argument("folder", type=Path, metavar="DIR", help="a stored result or sweep")
    add_selection(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help=out_help)
    parser.add_argument(
        "--overwrite", action="store_true", help="replace a file that Flitwise did not draw"
    )
    add_json(parser)


def where(options: Namespace) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for key, text in terms(options.where, "--where"):
        values.setdefault(key, []).append(text)
    return values


def execute(options: Namespace) -> int:
    from flitwise._files.output import file_in
    from flitwise._plot import kind_named
    from flitwise._plot.draw import FORMATS

    kind = kind_named(options.kind)
    source = flitwise.open(options.folder)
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
