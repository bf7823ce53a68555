"""Validates a config without simulating, and prints what is known of the network and the run."""

from argparse import ArgumentParser, Namespace

from flitwise._display.findings import describe_findings
from flitwise.cli import terminal
from flitwise.cli.options import add_config, add_json, load_plan
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add_config(parser)
    add_json(parser)


def execute(options: Namespace) -> int:
    findings = load_plan(options).check()
    if options.json:
        terminal.print_json(findings)
    else:
        terminal.print_sections(describe_findings(findings))
    return ExitStatus.OK
