"""What the commands `saturate` and `search` share."""

import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path

from flitwise._search.bisection import Bisection
from flitwise._sweep.base import Base
from flitwise.cli import signals, terminal
from flitwise.cli.options import add_json, overrides
from flitwise.cli.status import ExitStatus


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="store the runs here as a sweep, and resume there"
    )
    add_json(parser)


def base(options: Namespace) -> Base:
    return Base(options.config, overrides(options), options.threads, define={})


def run(bisection: Bisection, options: Namespace) -> int:
    stop = threading.Event()
    received = signals.stop_on_signal(stop.set)
    answer = bisection.run(options.out, stop)
    if options.json:
        terminal.print_json(answer.summary)
    else:
        terminal.print_sections(answer._describe())
    if received:
        return ExitStatus.SIGNALLED + received[0]
    return ExitStatus.of({answer.result.summary["status"]} if answer.result else set())
