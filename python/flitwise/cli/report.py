"""Writes one interactive HTML page for a result or a sweep, and prints the file's name.

The page holds all that it needs, so it works offline and can be sent as it is.
"""

from argparse import ArgumentParser, Namespace

import flitwise
from flitwise.cli.options import announce
from flitwise.cli.plot import add_source_and_output, where
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add_source_and_output(parser, "an .html file, or a folder (default: DIR/report.html)")


def execute(options: Namespace) -> int:
    path = flitwise.open(options.folder).report(
        options.out or options.folder,
        job=options.job,
        where=where(options),
        overwrite=options.overwrite,
    )
    announce(path, options)
    return ExitStatus.OK
