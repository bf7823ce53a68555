"""Runs one simulation and prints its summary. Ctrl-C stops it and keeps what was measured."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from flitwise._native import Monitor, Plan
from flitwise._results.result import Result
from flitwise._simulate import simulate
from flitwise._store import Destination
from flitwise._worker import Worker
from flitwise.cli import signals, terminal
from flitwise.cli.options import (
    add_config,
    add_json,
    load_plan,
    refuse_without_out,
)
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
    refuse_without_out(options, "overwrite")
    plan = load_plan(options)
    destination = None if options.out is None else Destination(options.out, options.overwrite)

    monitor, spool = Monitor(), destination.spool if destination else None
    received = signals.stop_on_signal(monitor.stop)
    work = partial(simulate, plan, monitor, spool)
    result = _watch(work, plan, monitor) if sys.stderr.isatty() else Worker(work).wait()
    summary = result.summary

    try:
        if destination is not None:
            destination.store(result)
    finally:
        if options.json:
            terminal.print_json(summary)
        elif options.booksim_summary:
            _print_as_booksim(summary)
        else:
            from flitwise._display.summary import describe_summary

            terminal.print_sections(describe_summary(summary))
    if received:
        return ExitStatus.SIGNALLED + received[0]
    return ExitStatus.of({summary["status"]})


def _watch(work: Callable[[], Result], plan: Plan, monitor: Monitor) -> Result:
    """Shows how the run is going."""
    from flitwise._display.progress import progress_bar

    # In time to stop a long run that is in vain.
    for warning in plan.findings()["warnings"]:
        terminal.complain(f"warning: {warning}")
    with progress_bar() as show:

        def redraw() -> None:
            now = monitor.progress()
            show(f"{now['phase']:<10} {now['time_ns'] / 1000:8,.1f} us", now["fraction"])

        return Worker(work).wait(redraw)


def _print_as_booksim(summary: Mapping[str, Any]) -> None:
    """What BookSim's lines cannot say goes to standard error."""
    from flitwise._display import booksim

    for warning in summary["warnings"]:
        terminal.complain(f"warning: {warning}")
    if summary["status"] != "completed":
        terminal.complain(f"status: {summary['status']}")
    print(*booksim.summary_lines(summary), sep="\n")
