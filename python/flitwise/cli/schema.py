"""Prints the config's JSON Schema, with which an editor completes and checks TOML and JSON."""

from argparse import ArgumentParser, Namespace

from flitwise._schema import schema
from flitwise.cli import terminal
from flitwise.cli.options import add_json
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    # The output is JSON either way, but scripts pass the option to every command.
    add_json(parser)


def execute(options: Namespace) -> int:
    terminal.print_json(schema())
    return ExitStatus.OK
