"""Writing to the terminal. No text is ever read as markup, since some of it is the user's."""

import json
import sys
from collections.abc import Iterable

from flitwise._display import Section

_INDENT = 2


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def complain(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def print_sections(sections: Iterable[Section]) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table

    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as capture:
        for index, section in enumerate(sections):
            if index:
                console.print()
            if section.title:
                style = "bold yellow" if section.alarming else "bold"
                console.print(_printable(section.title), style=style)
            if section.note:
                console.print(_printable(section.note))
            if not section.rows:
                continue
            table = Table(box=None, pad_edge=False, show_header=bool(section.header))
            label, *headings = section.header or ("", "")
            table.add_column(label, style="cyan", no_wrap=True)
            for heading in headings:
                table.add_column(heading, justify="right" if heading else "left", overflow="fold")
            for row in section.rows:
                table.add_row(*map(_printable, row))
            console.print(Padding.indent(table, _INDENT))
    text = "\n".join(line.rstrip() for line in capture.get().splitlines())
    # A narrow encoding must not cost the user a result.
    print(text.encode(console.encoding, "replace").decode(console.encoding))


def _printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
