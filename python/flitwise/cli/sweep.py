"""Runs a simulation for every combination of the variables' values.

With --out, the same command again runs only the points that are missing, failed or changed.
"""

import logging
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from flitwise._config.load import blaming
from flitwise._display.numbers import format_count, format_size
from flitwise._display.section import Section
from flitwise._errors import advising
from flitwise._sweep.base import Base
from flitwise._sweep.design import Design
from flitwise._sweep.driver import Driver
from flitwise._sweep.folder import CSV
from flitwise._sweep.machine import Machine
from flitwise._sweep.results import Sweep
from flitwise._sweep.task import Task
from flitwise.cli import signals, terminal
from flitwise.cli.options import (
    add_config,
    add_json,
    add_machine,
    overrides,
    refuse_without_out,
)
from flitwise.cli.status import ExitStatus
from flitwise.cli.variables import add_variables, axes


def add_options(parser: ArgumentParser) -> None:
    add_config(parser)
    add_variables(parser)
    add = parser.add_argument
    add("--seeds", type=int, metavar="N", help="run N seeds, counting up from the config's")
    add("--skip-saturated", action="store_true", help="leave out the loads above a saturated one")
    add(
        "--out", type=Path, metavar="DIR", help="store the results in this folder, and resume there"
    )
    add("--report", action="store_true", help="write DIR/report.html when the sweep has ended")
    add("--dry-run", action="store_true", help="check and list the points, and run none")
    add_machine(parser)
    add("--shard", metavar="I/N", help="run only part I of N; the parts fill one folder")
    add_json(parser)


def execute(options: Namespace) -> int:
    refuse_without_out(options, "report")
    # It would print a traceback for a lost connection, of which there is a message already.
    logging.getLogger("distributed.client").disabled = True
    driver = Driver(
        options.out, Machine(options.cluster, options.cores, options.memory), options.shard
    )
    base = Base(options.config, overrides(options), options.threads, define={})
    with blaming(options.config):
        variables = axes(options)
    design = Design(base, variables, options.seeds, options.skip_saturated, driver.limits.cores)
    if options.dry_run:
        sweep, left = driver.preview(design)
        _print(options, sweep, _describe_plan(left), to_run=len(left))
        return ExitStatus.OK

    stop = threading.Event()
    received = signals.stop_on_signal(stop.set)
    sweep = driver.run(design, stop)
    _print(options, sweep, _describe_run(sweep, options.out))
    if received:
        return ExitStatus.SIGNALLED + received[0]
    if options.report and any(point.result for point in sweep.points):
        signals.exit_on_signal()
        with advising("make room for it, and run `flitwise report`: the sweep itself is stored"):
            page = sweep.report(options.out)
        if not options.json:
            terminal.print_sections([Section("", [("Report", str(page))])])
    own = {task.key for task in driver.own_tasks(design)}
    return ExitStatus.of({point.status for point in sweep.points if point._key in own})


def _describe_plan(left: Sequence[Task]) -> Section:
    rows = [("To run", format_count(len(left), "point"))]
    if left:
        rows.append(("Largest", f"about {format_size(max(task.memory_bytes for task in left))}"))
    rows += (("Warning", text) for text in dict.fromkeys(w for t in left for w in t.warnings))
    return Section("Dry run: every point is valid", rows)


def _describe_run(sweep: Sweep, out: Path | None) -> Section:
    cached = sum(1 for point in sweep.points if point.folder and not point.ran)
    rows = [("Ran", f"{format_count(sweep.summary['ran'], 'point')}, with {cached:,} cached")]
    if out is not None:
        rows.append(("Table", str(out / CSV)))
    return Section("", rows)


def _print(options: Namespace, sweep: Sweep, footer: Section, **counts: int) -> None:
    if options.json:
        terminal.print_json(sweep.summary | counts)
    else:
        # Without a folder, what is not printed is lost.
        whole = options.out is None and not options.dry_run
        terminal.print_sections([*(sweep._describe(None) if whole else sweep._describe()), footer])
