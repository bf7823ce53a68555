"""A sweep's manifest and a point's summary, which users can edit.

A text is a whole file. One that begins with a dotted key and `=` is also an edit of each.
"""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import flitwise
from grammars import accepted

SEEDS = [
    'status="saturated"',
    "jobs.main.accepted=0.5",
    'jobs.main.packet_latency_ns={"mean": 1}',
    "curves=[[0, 1]]",
    'points.0.values={"jobs.main.load": 0.3}',
    'points.1.key="abc"',
    "variables.jobs=null",
]

_HOME = tempfile.TemporaryDirectory()
_FOLDER = Path(_HOME.name, "sweep")
shutil.copytree(Path(__file__).parents[3] / "tests/fixtures/format-1/sweep", _FOLDER)
_FILES = {
    file: file.read_bytes()
    for file in (_FOLDER / "sweep.json", min(_FOLDER.glob("points/*/summary.json")))
}


def check(text: str) -> int:
    count = 0
    for file, original in _FILES.items():
        file.write_bytes(_edited(original, text).encode(errors="surrogateescape"))
        try:
            count += accepted(_read)
        finally:
            file.write_bytes(original)
    return count


def _edited(original: bytes, text: str) -> str:
    key, _, value = text.partition("=")
    with suppress(LookupError, TypeError, ValueError, RecursionError):
        data = json.loads(original)
        *path, last = (int(name) if name.isdecimal() else name for name in key.split("."))
        table: Any = data
        for name in path:
            table = table[name]
        table[last] = json.loads(value)
        return json.dumps(data)
    return text


def _read() -> object:
    sweep = flitwise.open(_FOLDER)
    assert isinstance(sweep, flitwise.Sweep)
    return sweep.summary, sweep.table, sweep._repr_html_(), [it.result for it in sweep.points]
