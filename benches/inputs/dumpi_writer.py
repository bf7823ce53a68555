"""A DUMPI trace of any length."""

import struct
from pathlib import Path

_MAGIC = 0xFFAADD44554D5049
_SENDRECV, _END = 33, 293
_BYTE, _WORLD = 5, 2
# Version 8.1.0, and no start time, host, user or mesh.
_HEADER = struct.pack(">3B20x", 8, 1, 0)
# Its two counts for each kind of call stay zero.
_FOOTER = struct.pack(f">Q{2 * 291 * 4}x", 0xF007FEE7)


def write_ring(prefix: Path, ranks: int, messages: int, size: int = 256) -> Path:
    """Each rank passes messages on to the next. Returns the `.meta`."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    for rank in range(ranks):
        halves = [(size, _BYTE, (rank + step) % ranks, 0) for step in (1, -1)]
        record = struct.pack(">HBihiiihiih", _SENDRECV, 0, *halves[0], *halves[1], _WORLD)
        body = struct.pack(">Q8x", _MAGIC) + record * messages + struct.pack(">H", _END)
        index = struct.pack(">8Q", _MAGIC, 0, 0, 0, len(body), 8, len(body) + len(_HEADER), 0)
        Path(f"{prefix}-{rank:04}.bin").write_bytes(body + _HEADER + _FOOTER + index)
    meta = prefix.with_suffix(".meta")
    meta.write_text(f"numprocs={ranks}\nfileprefix={prefix.name}\n")
    return meta
