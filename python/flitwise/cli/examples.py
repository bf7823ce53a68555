"""Lists the bundled configs, or prints one, to be saved and edited."""

from argparse import ArgumentParser, Namespace

from flitwise._config import examples
from flitwise._display.section import Section
from flitwise.cli import terminal
from flitwise.cli.options import add_json
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("name", nargs="?", metavar="NAME", help="the example to print, as TOML")
    add_json(either)


def execute(options: Namespace) -> int:
    if options.name is not None:
        terminal.print_file(examples.text(options.name))
        return ExitStatus.OK
    descriptions = {name: examples.description(name) for name in examples.names()}
    if options.json:
        terminal.print_json(descriptions)
    else:
        title = "Examples: `flitwise run NAME` runs one, `flitwise examples NAME` prints it"
        terminal.print_sections([Section(title, list(descriptions.items()))])
    return ExitStatus.OK
