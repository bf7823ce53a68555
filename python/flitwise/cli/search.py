"""Finds the smallest value of a key that meets some targets, by bisection.

It assumes that every value above one that meets the targets meets them too.
"""

from argparse import ArgumentParser, Namespace

from flitwise._errors import ConfigError
from flitwise._search.smallest import Smallest
from flitwise.cli import bisection
from flitwise.cli.options import add_config, key_and_values


def add_options(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="KEY=VALUES",
        help="KEY=FROM:TO, KEY=FROM:TO:STEP or KEY=A,B,C, such as network.vcs=1:16",
    )
    parser.add_argument(
        "--target",
        action="append",
        required=True,
        metavar="CONDITION",
        help="such as 'accepted>=0.85', 'p99<=2us', unsaturated, or 'accepted>=95%%' of the figure "
        "at the top of the range; may be repeated",
    )
    bisection.add_output(parser)


def execute(options: Namespace) -> int:
    key, values = key_and_values(options.vary[0], "--vary", "KEY=FROM:TO or KEY=A,B,C")
    if len(options.vary) > 1:
        fix = "give one KEY=FROM:TO or KEY=A,B,C, and hold other keys with --set"
        raise ConfigError(None, "--vary", "a search varies one key", fix)
    smallest = Smallest(bisection.base(options), key, values, options.target)
    return bisection.run(smallest, options)
