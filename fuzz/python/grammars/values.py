"""Values, lists and ranges: those of `--vary`, and of the options of sweeps and of `impact`."""

from flitwise._config.lowering import as_plain
from flitwise._impact import workloads
from flitwise._impact.allocation import Allocation
from flitwise._search import values as searched
from flitwise._sweep.design import parse_shard
from flitwise._sweep.grid import Axis, Grid
from flitwise._sweep.machine import Limits
from grammars import accepted

SEEDS = [
    "0.1:0.9:0.2,1",
    "1 KiB:2 KiB:512 B",
    "8 Gb/s:2 GB/s",
    "[4,4],{kind=\"a,]\",n=[1,2]},'b',null",
    "all_reduce:8B,halo3d",
    "3/4",
    "1.5 GiB",
    "link latency (ns)",
]


def check(text: str) -> int:
    return accepted(
        lambda: Grid([Axis.of("load", text)]).curves(),
        lambda: _search(text),
        lambda: _split(text),
        lambda: parse_shard(text),
        lambda: Limits.of(1, text),
        lambda: workloads.aggressors(text, {}),
        lambda: as_plain([(0, 1, {text: 1})], ["network.topology"]),
    )


def _search(text: str) -> object:
    found = searched.read("key", text, lambda _: False)
    return found[0], found[len(found) // 2], found[len(found) - 1]


def _split(text: str) -> object:
    return Allocation.of(range(16), Axis.of("split", text).steps[0][0], "interleaved", 1)
