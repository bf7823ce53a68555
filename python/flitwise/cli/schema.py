"""Prints the config's JSON Schema, with which an editor completes and checks TOML and JSON."""

import json
from argparse import ArgumentParser, Namespace

from flitwise._config.schema import schema
from flitwise._files.output import Output, file_in
from flitwise.cli import terminal
from flitwise.cli.options import add_json, add_out_file, announce, refuse_without_out
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    text = "write a .json file, or flitwise.schema.json in a folder, and print its name"
    add_out_file(parser, text)
    # The output is JSON either way, but scripts pass the option to every command.
    add_json(parser)


def execute(options: Namespace) -> int:
    refuse_without_out(options, "overwrite")
    if options.out is not None:
        output = Output(file_in(options.out, "flitwise.schema", ["json"]), options.overwrite)
        output.write(f"{json.dumps(schema(), indent=2)}\n".encode())
        announce(output.path, options)
    else:
        terminal.print_json(schema())
    return ExitStatus.OK
