"""Draws a figure of a result or a sweep, and prints the file's name.

Seeds are averaged. Other variables, and jobs, become curves unless --where or --job chooses.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import flitwise
from flitwise._values import parse_values
from flitwise.cli import terminal
from flitwise.cli.options import add_json
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add_source_and_output(parser, "a .png, .svg or .pdf file, or a folder (default: DIR/KIND.png)")
    parser.add_argument(
        "kind",
        metavar="KIND",
        help="load-latency, throughput, compare, split, percentile, pdf, cdf, timeline, hops, map "
        "or scatter",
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
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="KEY=A,B",
        help="keep only the points with these values; may be repeated",
    )
    parser.add_argument("--job", metavar="NAME", help="draw only this job")
    parser.add_argument("--out", type=Path, metavar="FILE", help=out_help)
    parser.add_argument(
        "--overwrite", action="store_true", help="replace a file that Flitwise did not draw"
    )
    add_json(parser)


def where(options: Namespace) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for condition in options.where:
        key, _, text = condition.partition("=")
        values.setdefault(key.strip(), []).extend(parse_values("--where", text))
    return values


def announce(path: Path, options: Namespace) -> int:
    if options.json:
        terminal.print_json({"file": str(path)})
    else:
        print(path)
    return ExitStatus.OK


def execute(options: Namespace) -> int:
    from flitwise._plot import kind_named
    from flitwise._plot.draw import FORMATS
    from flitwise._plot.output import Output

    kind = kind_named(options.kind)
    source = flitwise.open(options.folder)
    path = Output(options.out or options.folder, kind, FORMATS, options.overwrite).path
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
    return announce(path, options)
