"""CSV that is safe to open in a spreadsheet."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

# A spreadsheet computes a cell that begins with one of these, even if it is quoted.
_FORMULA_SIGNS = ("=", "+", "-", "@")


def write_csv(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Writes rows, the header among them, to a file opened with `newline=""`.

    Numbers stay numbers, `None` is an empty cell, and booleans, lists and dicts are JSON.
    """
    csv.writer(file).writerows(map(_cell, row) for row in rows)


def inert(text: str) -> str:
    """`text`, after an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text


def _cell(value: object) -> object:
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    return inert(value) if isinstance(value, str) else value
