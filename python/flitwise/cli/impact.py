"""Measures congestion impact: a victim's time beside an aggressor, over its time alone.

Victims and aggressors are collectives or skeletons, with an optional size as in all_reduce:8B, or
programs among the config's jobs. As aggressors, incast and all_to_all are GPCNeT's congestors.
"""

import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path

from flitwise._config.load import blaming
from flitwise._display.section import Section
from flitwise._files.output import Output
from flitwise._impact.allocation import PLACEMENTS
from flitwise._impact.experiment import AGGRESSORS, ITERATIONS, SPLIT, VICTIMS, Experiment, Options
from flitwise._sweep.base import Base
from flitwise._sweep.machine import Machine
from flitwise.cli import signals, terminal
from flitwise.cli.options import add_config, add_json, add_machine, overrides
from flitwise.cli.status import ExitStatus
from flitwise.cli.variables import add_variables, axes

_HEAT_MAP = "impact.png"


def add_options(parser: ArgumentParser) -> None:
    add_config(parser)
    for option, default, help in [
        ("--victims", VICTIMS, "what is timed"),
        ("--aggressors", AGGRESSORS, "what runs beside it"),
        ("--split", [str(SPLIT)], "the aggressor's nodes, as fractions or counts"),
        ("--placement", PLACEMENTS[:1], ", ".join(PLACEMENTS)),
    ]:
        help += f" (default: {','.join(default)})"
        parser.add_argument(option, action="append", metavar="A,B", help=help)
    add = parser.add_argument
    add("--nodes", type=int, metavar="N", help="use the first N working nodes (default: all)")
    add("--per-node", type=int, default=1, metavar="N", help="run N copies of the aggressor")
    add("--warmup", metavar="TIME", help="its head start (default: 50us; an incast, 25us a node)")
    fewest = "the victim's fewest (default: %(default)s)"
    add("--iterations", type=int, default=ITERATIONS, metavar="N", help=fewest)
    add("--max-iterations", type=int, metavar="N", help="its most (default: 16 times as many)")
    add_variables(parser)
    stored = f"store the runs here as a sweep, with {_HEAT_MAP}, and resume there"
    add("--out", type=Path, metavar="DIR", help=stored)
    add_machine(parser)
    add_json(parser)


def execute(options: Namespace) -> int:
    wanted = Options(
        ",".join(options.victims or VICTIMS),
        ",".join(options.aggressors or AGGRESSORS),
        ",".join(options.split or [str(SPLIT)]),
        ",".join(options.placement or PLACEMENTS[:1]),
        options.nodes,
        options.per_node,
        options.warmup,
        options.iterations,
        options.max_iterations,
    )
    with blaming(options.config):
        further = axes(options)
    base = Base(options.config, overrides(options), options.threads, define={})
    experiment = Experiment(base, wanted, further)
    figure = options.out and Output(options.out / _HEAT_MAP, overwrite=False, signed=True).path
    stop = threading.Event()
    received = signals.stop_on_signal(stop.set)
    found = experiment.run(
        options.out, Machine(options.cluster, options.cores, options.memory), stop
    )
    if figure:
        found.plot(figure)
    if options.json:
        terminal.print_json(found.summary)
    else:
        footer = [Section("", [("Heat map", str(figure))])] if figure else []
        terminal.print_sections([*found._describe(), *footer])
    if received:
        return ExitStatus.SIGNALLED + received[0]
    return ExitStatus.of({point.status for point in found.sweep.points})
