"""Prints a BookSim file, or any other config, as Flitwise's TOML with every default filled in."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from flitwise._config.load import parse_toml
from flitwise._files.output import Output, file_in
from flitwise.cli import terminal
from flitwise.cli.options import (
    add_config,
    add_json,
    add_out_file,
    announce,
    load_plan,
    refuse_without_out,
)
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add_config(parser)
    text = "write a .toml file, or one named after CONFIG in a folder, and print its name"
    add_out_file(parser, text)
    add_json(parser)


def execute(options: Namespace) -> int:
    refuse_without_out(options, "overwrite")
    plan = load_plan(options)
    warnings = [f"warning: {' '.join(text.split())}" for text in plan.reader_warnings()]
    for warning in warnings:
        terminal.complain(warning)
    comments = "".join(f"# {terminal.printable(warning)}\n" for warning in warnings)
    toml = f"{comments}\n{plan.to_toml()}".lstrip()

    if options.out is not None:
        path = file_in(options.out, Path(options.config).stem, ["toml"])
        Output(path, options.overwrite).write(toml.encode())
        announce(path, options)
    elif options.json:
        terminal.print_json(parse_toml(toml))
    else:
        terminal.print_file(toml)
    return ExitStatus.OK
