"""The options `--vary` and `--with`."""

from argparse import ArgumentParser, Namespace
from functools import partial

from flitwise._errors import ConfigError
from flitwise._sweep.grid import Axis, check_size
from flitwise.cli.options import key_and_values


def add_variables(parser: ArgumentParser) -> None:
    for option, help in [
        ("--vary", "a variable: KEY=A,B or KEY=FROM:TO:STEP, such as jobs.main.load=0.1:0.9:0.1"),
        ("--with", "a variable whose values are paired with those of the --vary before it"),
    ]:
        parser.add_argument(
            option,
            dest="variables",
            action="append",
            default=[],
            type=partial(_tagged, option),
            metavar="KEY=VALUES",
            help=f"{help}; may be repeated",
        )


def _tagged(option: str, text: str) -> tuple[str, str]:
    return option, text


def axes(options: Namespace) -> list[Axis]:
    axes: list[Axis] = []
    for option, text in options.variables:
        forms = "KEY=A,B or KEY=FROM:TO:STEP, such as jobs.main.load=0.1:0.9:0.1"
        axis = Axis.of(*key_and_values(text, option, forms))
        if option == "--vary":
            axes.append(axis)
        elif axes:
            axes[-1] = axes[-1].paired_with(axis)
        else:
            raise ConfigError(
                None, option, "there is nothing to pair with", "put it after a --vary"
            )
        check_size(axes)
    return axes
