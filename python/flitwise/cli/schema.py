"""Prints the config's JSON Schema, with which an editor completes and checks TOML and JSON."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from flitwise._config.schema import schema
from flitwise._errors import ConfigError
from flitwise._files.output import Output, file_in
from flitwise.cli import terminal
from flitwise.cli.options import add_json, announce
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    text = "write a .json file, or flitwise.schema.json in a folder, and print its name"
    parser.add_argument("--out", type=Path, metavar="FILE", help=text)
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    # The output is JSON either way, but scripts pass the option to every command.
    add_json(parser)


def execute(options: Namespace) -> int:
    if options.out is not None:
        output = Output(file_in(options.out, "flitwise.schema", ["json"]), options.overwrite)
        output.write(f"{json.dumps(schema(), indent=2)}\n".encode())
        announce(output.path, options)
    elif options.overwrite:
        raise ConfigError(None, "--overwrite", "no file is written", "add --out FILE")
    else:
        terminal.print_json(schema())
    return ExitStatus.OK
