"""A table of plain text, for a terminal or a notebook to draw."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple


class Section(NamedTuple):
    """Rows that each begin with a label. With a `header`, the other cells are numbers."""

    title: str
    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()
    note: str = ""
    alarming: bool = False


def to_html(sections: Iterator[Section]) -> str:
    def row(tag: str, cells: Sequence[str], align: str) -> str:
        aligned = zip(cells, ["left", *[align] * (len(cells) - 1)], strict=True)
        tags = (f'<{tag} style="text-align:{to}">{escape(text)}</{tag}>' for text, to in aligned)
        return f"<tr>{''.join(tags)}</tr>"

    def table(section: Section) -> str:
        title = f"<b>{escape(section.title)}</b>" if section.title else ""
        note = f"<pre>{escape(section.note)}</pre>" if section.note else ""
        header = row("th", section.header, "right") if section.header else ""
        rows = (row("td", cells, "right" if header else "left") for cells in section.rows)
        return f"{title}{note}<table>{header}{''.join(rows)}</table>"

    return f"<div>{''.join(map(table, sections))}</div>"
