"""The command `flitwise`. Each command is a module that adds its own parser.

It is built on argparse, and imports only the command that was asked for, because scripts start it
once for every small run.
"""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from flitwise import _plugin
from flitwise._errors import ConfigError, PointError
from flitwise._native import __version__
from flitwise.cli import signals, terminal
from flitwise.cli.status import ExitStatus

__all__ = ["main"]

# Each command's module, which has `add_options` and `execute`, and its line in the help.
_COMMANDS = {
    "run": ("run", "run one simulation"),
    "check": ("check", "validate a config without simulating"),
    "sweep": ("sweep", "run many simulations, and resume where it stopped"),
    "saturate": ("saturate", "find the load at which a network saturates"),
    "search": ("search", "find the smallest value of a key that meets a target"),
    "impact": ("impact", "measure how much aggressors slow their victims"),
    "query": ("query", "filter a result's packets"),
    "plot": ("plot", "draw a figure of a result or a sweep"),
    "report": ("report", "write one HTML page for a result or a sweep"),
    "reproduce": ("reproduce", "draw a paper's figures, with its values beside ours"),
    "convert": ("convert", "print another tool's config as Flitwise's TOML"),
    "examples": ("examples", "list the bundled configs, or print one"),
    "list": ("list_models", "list the models and their settings"),
    "schema": ("schema", "print the config's JSON Schema, for editors"),
    "new-plugin": ("new_plugin", "start a Rust crate for models of your own"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A narrow encoding must not cost the user a result.
        sys.stdout.reconfigure(errors="replace")
    try:
        try:
            return _execute(sys.argv[1:] if arguments is None else arguments)
        finally:
            sys.stdout.flush()
    except ConfigError as error:
        terminal.complain(f"error: {error}")
        return ExitStatus.REFUSED
    except PointError as error:
        terminal.complain(f"error: {error}")
        return ExitStatus.FAILED
    except RuntimeError as error:
        advice = "Please report it, with the config."
        if _plugin.ACTIVE:
            advice = f"If no model of the plug-in {_plugin.ACTIVE} is at fault, {advice.lower()}"
        terminal.complain(f"internal error: {error}\n  {advice}")
        return ExitStatus.FAILED
    except OSError as error:
        # Python would flush again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            # The reader has left, as `head` does.
            return ExitStatus.SIGNALLED + signal.SIGPIPE
        place = f"{error.filename}: " if error.filename else ""
        terminal.complain(f"error: {place}{error.strerror or error}")
        return ExitStatus.FAILED


def _execute(arguments: Sequence[str]) -> int:
    parser = _parser(next((word for word in arguments if word in _COMMANDS), None))
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        # With the usage of the command, where argparse would give that of `flitwise`.
        options.parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    if options.command is None:
        parser.print_help()
        return ExitStatus.OK
    signals.exit_on_signal()
    status: int = options.command(options)
    return status


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="flitwise",
        description="A flit-accurate simulator of interconnection networks.",
        epilog="Start with: flitwise run mesh",
        allow_abbrev=False,
    )
    plugin = f" with the plug-in {_plugin.ACTIVE}" if _plugin.ACTIVE else ""
    parser.add_argument("--version", action="version", version=f"flitwise {__version__}{plugin}")
    parser.set_defaults(command=None, parser=parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module_name, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, allow_abbrev=False)
        if name == chosen:
            module = import_module(f"{__name__}.{module_name}")
            command.description = module.__doc__
            module.add_options(command)
            command.set_defaults(command=module.execute, parser=command)
    return parser
