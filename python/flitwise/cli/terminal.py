"""Writing to the terminal. No text is ever read as markup, since some of it is the user's."""

import json
import math
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flitwise._display.section import Section

_INDENT = 2
_GAP = "  "
# A longer one, such as a path, is split.
_LONGEST_WORD = 40


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def print_line(text: str) -> None:
    print(printable(text))


def print_file(text: str) -> None:
    """As UTF-8, whatever the terminal's encoding, since it is to be saved."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())


def complain(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_sections(sections: Iterable["Section"]) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table

    console = Console(markup=False, emoji=False, highlight=False)
    room = console.width
    with console.capture() as capture:
        for index, section in enumerate(sections):
            if index:
                console.print()
            if section.title:
                style = "bold yellow" if section.alarming else "bold"
                console.print(printable(section.title), style=style)
            if section.note:
                console.print(printable(section.note))
            if not section.rows:
                continue
            header = [printable(heading) for heading in section.header]
            rows = [[printable(cell) for cell in row] for row in section.rows]
            table = Table(box=None, pad_edge=False, show_header=bool(header))
            if header:
                widths = _widths([header, *rows], room)
                for place, (heading, width) in enumerate(zip(header, widths, strict=True)):
                    justify: Any = "right" if place and heading else "left"
                    style = "" if place else "cyan"
                    table.add_column(
                        heading, style=style, justify=justify, width=width, overflow="fold"
                    )
                console.width = max(room, _line_width(widths))
            else:
                table.add_column(style="cyan", no_wrap=True, overflow="fold")
                table.add_column(overflow="fold")
            for row in rows:
                table.add_row(*row)
            console.print(Padding.indent(table, _INDENT))
            console.width = room
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def _widths(rows: Sequence[Sequence[str]], room: int) -> list[int]:
    """Of columns that fit the room, as far as they can without splitting a word."""
    from rich.cells import cell_len

    columns = list(zip_longest(*rows, fillvalue=""))
    widths = [min(max(map(cell_len, cells)), room) for cells in columns]
    words = [max(map(cell_len, " ".join(cells).split()), default=0) for cells in columns]
    while _line_width(widths) > room:
        slack = [
            width - min(word, _LONGEST_WORD) for width, word in zip(widths, words, strict=True)
        ]
        if max(slack) <= 0:
            break
        widths[slack.index(max(slack))] -= 1
    return widths


def _line_width(widths: Sequence[int]) -> int:
    return _INDENT + sum(widths) + len(_GAP) * (len(widths) - 1)


def print_columns(columns: Mapping[str, Sequence[object]], labels: Sequence[str]) -> None:
    """Prints a table with a line for each row.

    On a terminal that is too narrow it comes in blocks, each beginning with the columns `labels`.
    """
    from rich.cells import cell_len

    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    cells = {name: _aligned(name, values) for name, values in columns.items()}
    blocks = [list(labels)]
    for name in (name for name in columns if name not in labels):
        width = cell_len(_GAP.join(cells[each][0] for each in [*blocks[-1], name]))
        if width > room and len(blocks[-1]) > len(labels):
            blocks.append(list(labels))
        blocks[-1].append(name)
    tables = (zip(*(cells[name] for name in block), strict=True) for block in blocks)
    print("\n\n".join("\n".join(_GAP.join(row).rstrip() for row in rows) for rows in tables))


def _aligned(heading: str, values: Sequence[object]) -> list[str]:
    """Cells of one width: text to the left, and numbers to the right with their points in line."""
    from rich.cells import cell_len

    sizes = [abs(value) for value in values if isinstance(value, float) and math.isfinite(value)]
    # Four digits of the largest, and a decimal at least.
    decimals = max(1, 3 - math.floor(math.log10(max(sizes)))) if any(sizes) else 1

    def text(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.{decimals}f}"
        return "-" if value is None else value if isinstance(value, str) else json.dumps(value)

    texts = [printable(text(value)).replace("\n", r"\n") for value in [heading, *values]]
    width = max(map(cell_len, texts))
    padded = [(each, " " * (width - cell_len(each))) for each in texts]
    left = any(isinstance(value, str) for value in values)
    return [each + pad if left else pad + each for each, pad in padded]


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
