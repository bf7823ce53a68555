"""Table I and the stash's size. Nothing is simulated, so a quick run has the paper's size too."""

import flitwise as fw
from flitwise.study import Claim, Estimate, Study

_HEADER = ("Link", "Round trip, ns", "Ports, %", "Idle buffer, %", "In the paper, %")
_IDLE_PERCENT = {"endpoint": 99, "local": 95, "global": 0}


def run(study: Study) -> None:
    def claim(where: str, what: str, paper: float, ours: float) -> None:
        study.claim(Claim(where, what, paper, Estimate(ours), any_size=True))

    buffers = fw.check("stashing", variant="table_1")["idle_buffer"]
    rows = [
        (
            link["kind"],
            link["round_trip_ns"],
            100 * link["port_share"],
            100 * link["idle"],
            _IDLE_PERCENT[link["kind"]],
        )
        for link in buffers["links"]
    ]
    study.table("table-1", _HEADER, rows, "Table I: idle buffer with links of 1, 5 and 100 m")
    claim("Table I", "Idle part of all port buffers, %", 72, 100 * buffers["idle"])

    pool = fw.check("stashing")["stash_bytes_per_switch"]
    claim("Section V", "Stash in each switch, KB", 237.5, pool / 1000)

    limit = fw.check("stashing", variant="stash_25")["stash_limit"]
    claim("Section VI-A", "Little's-law limit, stash_25", 0.75, limit["load"])
    claim("Section VI-A", "Round trip at that limit, ns", 1600, limit["round_trip_ns"])
