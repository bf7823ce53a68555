"""A sweep's manifest and a point's summary, which users can edit.

A text is a whole file, or with the form KEY=JSON an edit. A dotted key that a file lacks stands for
one that it has, since a fuzzer would seldom spell those.
"""

import json
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import flitwise
from flitwise import Sweep
from grammars import accepted

SEEDS = [
    'status="saturated"',
    "jobs.main.accepted=0.5",
    'jobs.main.packet_latency_ns={"mean": 1}',
    "curves=[[0, 1]]",
    'points.0.values={"jobs.main.load": 0.3}',
    'points.1.key="abc"',
    *(f"{key}={value}" for key in "ab" for value in ("null", "-1", "1e99", "true", '"x"', "[{}]")),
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
    key, _, written = text.partition("=")
    try:
        value = json.loads(written)
    except (ValueError, RecursionError):
        return text
    data = json.loads(original)
    places = dict(_places(data, ""))
    drawn = list(places.values())[zlib.crc32(key.encode(errors="replace")) % len(places)]
    table, name = places.get(key, drawn)
    table[name] = value
    return json.dumps(data)


def _places(data: Any, prefix: str) -> Iterator[tuple[str, tuple[Any, Any]]]:
    if isinstance(data, dict | list):
        for name in list(data) if isinstance(data, dict) else range(len(data)):
            yield f"{prefix}{name}", (data, name)
            yield from _places(data[name], f"{prefix}{name}.")


def _read() -> object:
    sweep = flitwise.open(_FOLDER)
    assert isinstance(sweep, Sweep)
    return sweep.summary, sweep.table, sweep._repr_html_(), [it.result for it in sweep.points]
