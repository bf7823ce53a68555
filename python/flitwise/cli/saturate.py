"""Finds the load at which a network saturates, by bisection on the engine's verdict."""

from argparse import ArgumentParser, Namespace

from flitwise._search.saturation import DEFAULT_TOLERANCE, Saturation
from flitwise.cli import bisection
from flitwise.cli.options import add_config


def add_options(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "--job", metavar="NAME", help="vary and judge only this job (default: scale all together)"
    )
    parser.add_argument(
        "--tolerance",
        type=float,
        default=DEFAULT_TOLERANCE,
        metavar="LOAD",
        help="the width of the final bracket (default: %(default)s)",
    )
    bisection.add_output(parser)


def execute(options: Namespace) -> int:
    saturation = Saturation(bisection.base(options), options.job, options.tolerance)
    return bisection.run(saturation, options)
