"""Runs one simulation and prints its summary. Ctrl-C stops it and keeps what was measured."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flitwise._display import booksim
from flitwise._display.summary import describe_summary
from flitwise._errors import ConfigError
from flitwise._native import Monitor
from flitwise._simulate import simulate
from flitwise._store import Destination
from flitwise._worker import Worker
from flitwise.cli import signals, terminal
from flitwise.cli.options import add_config, add_json, load_plan
from flitwise.cli.progress import progress_bar
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="store the result in this folder")
    parser.add_argument("--overwrite", action="store_true", help="replace a result that is in DIR")
    either = parser.add_mutually_exclusive_group()
    add_json(either)
    either.add_argument(
        "--booksim-summary",
        action="store_true",
        help="print BookSim's Overall Traffic Statistics in place of tables",
    )


def execute(options: Namespace) -> int:
    if options.overwrite and options.out is None:
        raise ConfigError(None, "--overwrite", "nothing is stored without --out", "add --out DIR")
    plan = load_plan(options)
    destination = None if options.out is None else Destination(options.out, options.overwrite)

    if sys.stderr.isatty():
        # In time to stop a long run that is in vain.
        for warning in plan.findings()["warnings"]:
            terminal.complain(f"warning: {warning}")

    monitor, spool = Monitor(), destination.spool if destination else None
    received = signals.stop_on_signal(monitor.stop)
    with progress_bar(monitor) as redraw:
        result = Worker(lambda: simulate(plan, monitor, spool)).wait(redraw)
    summary = result.summary

    try:
        if destination is not None:
            destination.store(result)
    finally:
        if options.json:
            terminal.print_json(summary)
        elif options.booksim_summary:
            _print_as_booksim(summary, plan.findings()["cycle_ns"])
        else:
            terminal.print_sections(describe_summary(summary))
    if received:
        return ExitStatus.SIGNALLED + received[0]
    return ExitStatus.of({summary["status"]})


def _print_as_booksim(summary: Mapping[str, Any], cycle_ns: float) -> None:
    """What BookSim's lines cannot say goes to standard error."""
    for warning in summary["warnings"]:
        terminal.complain(f"warning: {warning}")
    if summary["status"] != "completed":
        terminal.complain(f"status: {summary['status']}")
    print(*booksim.summary_lines(summary, cycle_ns), sep="\n")
