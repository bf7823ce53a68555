"""Lists the models and the config's tables, or the settings and defaults of some."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby

from flitwise._config.catalogue import Entry, Setting, as_toml, entries
from flitwise._display.section import Section
from flitwise._errors import ConfigError
from flitwise._native import suggest
from flitwise.cli import terminal
from flitwise.cli.options import add_json
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "kind",
        nargs="?",
        metavar="KIND",
        help="a family (topology), a model (dragonfly) or a table (network.links)",
    )
    add_json(parser)


def execute(options: Namespace) -> int:
    chosen = entries() if options.kind is None else _named(options.kind)
    if options.json:
        terminal.print_json([_as_data(entry) for entry in chosen])
    elif options.kind is None:
        terminal.print_sections(_overview(chosen))
    else:
        terminal.print_sections(map(_details, chosen))
    return ExitStatus.OK


def _named(name: str) -> list[Entry]:
    known = entries()
    # A list of tables, or tables by name, may go without the `[]` or `.NAME`.
    spellings = (name, f"{name}[]", f"{name}.NAME")
    chosen = [entry for entry in known if name == entry.family or entry.kind in spellings]
    if not chosen:
        names = {word for entry in known for word in (entry.family, entry.kind)}
        problem = "there is no such family, model or table"
        raise ConfigError(None, name, problem, suggest(name, sorted(names)))
    return chosen


def _overview(listed: list[Entry]) -> Iterator[Section]:
    for family, members in groupby(listed, lambda entry: entry.family):
        rows = [(entry.kind, entry.description.split(". ")[0].rstrip(".")) for entry in members]
        yield Section(family, rows)
    yield Section("`flitwise list KIND` shows the settings of a family, model or table.", [])


def _details(entry: Entry) -> Section:
    rows = [(setting.key, _explain(setting)) for setting in entry.settings]
    return Section(f"{entry.kind} ({entry.family})", rows, note=entry.description)


def _explain(setting: Setting) -> str:
    sentences = [setting.description]
    if setting.required:
        sentences.append("Required.")
    elif setting.default is not None:
        sentences.append(f"Default: {as_toml(setting.default)}.")
    if any(setting.choices.values()):
        choices = [f"{name}: {meaning}" for name, meaning in setting.choices.items()]
    else:
        choices = [f"Choices: {', '.join(setting.choices)}."] if setting.choices else []
    return "\n".join([" ".join(sentences), *choices])


def _as_data(entry: Entry) -> dict[str, object]:
    return entry._asdict() | {"settings": [setting._asdict() for setting in entry.settings]}
