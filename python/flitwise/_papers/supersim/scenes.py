"""The three networks of Table I. A link carries one flit in each nanosecond."""

from functools import partial
from typing import Any

from flitwise._papers._common import measured

LOAD = "jobs.main.load"
# The paper's names for flow control.
SWITCHING = {"FB": "flit", "PB": "packet", "WTA": "winner_take_all"}

Settings = dict[str, Any]


window = partial(measured, unit="ns")


def _config(latency_ns: int, **network: Any) -> Settings:
    common = {
        "switching": "flit",
        "flit": "16 B",
        "max_packet": "1 flit",
        "links": {"rate": "16 GB/s", "latency": f"{latency_ns} ns"},
        "endpoint": {"send_queues": "single"},
    }
    job = {"kind": "synthetic", "load": 1.0, "message": "1 packet", "arrivals": "paced"}
    return {"network": common | network, "jobs": {"main": job}}


def folded_clos(radix: int) -> Settings:
    """Latent congestion detection: three levels of output-queued switches."""
    return _config(
        50,
        topology={"kind": "fat_tree", "down": [radix // 2] * 3, "up": radix // 2},
        routing={"kind": "common_ancestor", "choice": "adaptive", "to_root": True},
        vcs=1,
        switch={
            "kind": "output_queued",
            "input_buffer": "150 flits",
            "output_buffer": "64 flits",
            # SuperSim's routing and its output's arbiter take a cycle each.
            "routing_cycles": 2,
            "crossbar_cycles": 50,
            "sensor": {"counts": "output", "per": "vc", "delay": "1 ns"},
        },
    )


def _router(vcs: int, crossbar_cycles: int, arbiter: str) -> Settings:
    """SuperSim routes a packet while the one before it is still there, as lookahead does. That
    cycle, and one on the way out, are added to the crossbar."""
    return {
        "input_buffer": f"{128 * vcs} flits",
        "input_speedup": vcs,
        "routing_cycles": 0,
        "crossbar_cycles": crossbar_cycles + 2,
        "vc_allocator": "separable_output_first",
        "switch_allocator": "separable_output_first",
        "arbiter": arbiter,
    }


def flattened_butterfly(switches: int) -> Settings:
    """Congestion credit accounting: one row of input-output-queued switches, under UGAL."""
    return _config(
        50,
        topology={"kind": "hyperx", "shape": [switches], "endpoints_per_switch": switches},
        routing={"kind": "ugal", "threshold": "0 flits"},
        vcs=2,
        switch={
            "kind": "input_output_queued",
            **_router(2, 100, "round_robin"),
            "speedup": 2,
            "output_speedup": 2,
            "output_buffer": "512 flits",
            "sensor": {"counts": "output_and_downstream", "per": "port"},
        },
    )


def torus(shape: list[int], vcs: int = 2) -> Settings:
    """Flow control techniques: input-queued switches in which the oldest packet wins."""
    return _config(
        5,
        topology={"kind": "torus", "shape": shape},
        routing={"kind": "dimension_order", "classes": "from_dateline"},
        vcs=vcs,
        switch={"kind": "input_queued", **_router(vcs, 25, "age")},
    )


def torus_vcs(vcs: int) -> Settings:
    """Overrides that give the torus so many VCs."""
    return {"network.vcs": vcs, "network.switch": _router(vcs, 25, "age")}


def flow_control(name: str) -> Settings:
    return {"network.switching": SWITCHING[name]}
