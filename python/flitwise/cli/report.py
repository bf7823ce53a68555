"""Writes one interactive HTML page for a result or a sweep, and prints the file's name.

The page holds all that it needs, so it works offline and can be sent as it is.
"""

from argparse import ArgumentParser, Namespace

from flitwise import _api
from flitwise._results.views import TITLE
from flitwise.cli.options import add_source_and_output, announce, where
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add_source_and_output(parser, "an .html file, or a folder (default: DIR/report.html)")
    parser.add_argument("--title", default=TITLE, metavar="TEXT", help="what heads the page")


def execute(options: Namespace) -> int:
    path = _api.open(options.folder).report(
        options.out or options.folder,
        title=options.title,
        job=options.job,
        where=where(options),
        overwrite=options.overwrite,
    )
    announce(path, options)
    return ExitStatus.OK
