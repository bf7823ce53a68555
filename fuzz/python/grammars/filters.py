"""FIELD=VALUES: a query's filters, and the choice of a sweep's points."""

import pyarrow as pa

from flitwise._query.filters import Fields, Filter
from flitwise._text.variables import values_meant
from flitwise.cli.options import terms
from grammars import accepted

SEEDS = [
    "time=10us:12us,3 cycles:",
    "size=1KB-4KB,2 flits",
    "hops=1,4..7",
    "job=MAIN",
    "job=a,b",
    "minimal=yes",
    "load=0.2:0.6:0.2",
    "topology=[4,4],'mesh'",
    "rate=8000Mb/s:",
]

_ROWS = pa.table(
    {
        "job": ["main", "a,b"],
        "created_ns": [0.5, 11e3],
        "bytes": [8, 2**40],
        "flits": [1, 2],
        "hops": pa.array([1, 5], pa.uint8()),
        "minimal": [True, False],
    }
)
_FIELDS = Fields(_ROWS.schema, lambda _: _ROWS["job"].to_pylist(), cycle_ns=1.28)
_VARIABLES = {
    "jobs.main.load": ["0.2", "0.4", "0.6000000000000001"],
    "network.links.rate": ["8 Gb/s", "2 GB/s"],
    "network.topology.kind": ["mesh", "[4, 4]", '{"kind": "torus"}', "null"],
    "acks": ["true", "false"],
}


def check(text: str) -> int:
    return accepted(
        lambda: Filter(terms([text], "--include"), [], _FIELDS)(_ROWS),
        lambda: values_meant(terms([text], "--where"), _VARIABLES, "--where"),
    )
