"""The command `flitwise`. Each command is a module that adds its own parser.

It is built on argparse, and rich is imported only to draw, because scripts start it once for
every small run.
"""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from flitwise import ConfigError, __version__
from flitwise.cli import check, examples, list_models, run, signals, terminal
from flitwise.cli.status import ExitStatus

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit status."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.command is None:
        parser.print_help()
        return ExitStatus.OK
    signals.exit_on_signal()
    try:
        status: int = options.command(options)
        sys.stdout.flush()
    except ConfigError as error:
        terminal.complain(f"error: {error}")
        return ExitStatus.REFUSED
    except RuntimeError as error:
        terminal.complain(f"internal error: {error}\n  Please report it, with the config.")
        return ExitStatus.INTERNAL_ERROR
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would flush again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.SIGNALLED + signal.SIGPIPE
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="flitwise",
        description="A flit-accurate simulator of interconnection networks.",
        epilog="Start with: flitwise run mesh",
    )
    parser.add_argument("--version", action="version", version=f"flitwise {__version__}")
    parser.set_defaults(command=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in {
        "run": run,
        "check": check,
        "examples": examples,
        "list": list_models,
    }.items():
        command = commands.add_parser(name, help=module.HELP, description=module.__doc__)
        module.add_options(command)
        command.set_defaults(command=module.execute)
    return parser
