"""SuperSim as a peer, on the networks of two of its paper's studies."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flitwise._papers.supersim import scenes
from harness.measure import Sample, measure

Settings = dict[str, Any]


@dataclass(frozen=True)
class Workload:
    ours: Settings
    theirs: Settings
    terminals: int
    mean_routers: float
    message_flits: int
    load: float
    period_cycles: int
    """SuperSim sends for so long, and then drains."""

    @property
    def messages(self) -> int:
        return round(self.period_cycles * self.load / self.message_flits)

    @property
    def flit_hops(self) -> float:
        return self.terminals * self.messages * self.message_flits * self.mean_routers


def _allocator(kind: str, arbiter: Settings) -> Settings:
    clients = {"client_arbiter": arbiter, "iterations": 1} if kind == "rc_separable" else {}
    return {"allocator": {"type": kind, "slip_latch": True, "resource_arbiter": arbiter, **clients}}


def _scheduler(arbiter: Settings, whole_packets: bool) -> Settings:
    locks = {"full_packet": whole_packets, "packet_lock": whole_packets, "idle_unlock": False}
    return _allocator("r_separable", arbiter) | locks


def _network(vcs: int, depth: int, latency: int, routing: Settings, router: Settings) -> Settings:
    sensor = {"algorithm": "buffer_occupancy", "mode": "absolute_vc", "latency": 1}
    return {
        "interface_ports": 1,
        "protocol_classes": [
            {
                "num_vcs": vcs,
                "routing": {"latency": 1, "mode": "vc", **routing},
                "injection": {"algorithm": "common", "adaptive": False, "fixed_msg_vc": False},
            }
        ],
        "external_channel": {"latency": latency},
        "channel_log": {"file": None},
        "traffic_log": {"file": None},
        "router": {
            "congestion_sensor": sensor | {"granularity": 0, "minimum": 0.0, "offset": 0.0},
            "input_queue_mode": "fixed",
            "input_queue_depth": depth,
            **router,
        },
        "interface": {
            "type": "standard",
            "crossbar_scheduler": _scheduler(_ROUND_ROBIN, whole_packets=False),
            "init_credits_mode": "fixed",
            "init_credits": depth,
            "crossbar": {"latency": 1},
        },
    }


_ROUND_ROBIN = {"type": "lslp"}
_OLDEST = {"type": "comparing", "greater": False}

_CLOS = {
    "topology": "fat_tree",
    "down_up": [[8, 8], [8, 8], [8]],
    "internal_channels": [{"latency": 50}] * 2,
    **_network(
        vcs=1,
        depth=150,
        latency=50,
        routing={
            "algorithm": "common_ancestor",
            "selection": "all",
            "least_common_ancestor": False,
            "reduction": {"algorithm": "least_congested_minimal", "max_outputs": 1},
        },
        router={
            "architecture": "output_queued",
            "congestion_mode": "output",
            "store_and_forward": True,
            "transfer_latency": 50,
            "output_queue_depth": 64,
            "output_crossbar": {"latency": 1},
            "output_crossbar_scheduler": _scheduler(_ROUND_ROBIN, whole_packets=True),
        },
    ),
}

_TORUS = {
    "topology": "torus",
    "dimension_widths": [8] * 3,
    "dimension_weights": [1] * 3,
    "concentration": 1,
    "internal_channel": {"latency": 5},
    **_network(
        vcs=2,
        depth=128,
        latency=5,
        routing={
            "algorithm": "dimension_order",
            "reduction": {"algorithm": "all_minimal", "max_outputs": 0},
        },
        router={
            "architecture": "input_queued",
            "congestion_mode": "downstream",
            "vca_swa_wait": True,
            "store_and_forward": False,
            "output_queue_depth": 16,
            "crossbar": {"latency": 25},
            "vc_scheduler": _allocator("rc_separable", _OLDEST),
            "crossbar_scheduler": _scheduler(_OLDEST, whole_packets=False),
        },
    ),
}

WORKLOADS = {
    # Every packet climbs to a root.
    "clos": Workload(scenes.folded_clos(16), _CLOS, 512, 5, 1, load=0.5, period_cycles=600),
    # A quarter of each ring on average, and no terminal addresses itself.
    "torus": Workload(
        scenes.torus([8] * 3), _TORUS, 512, 1 + 6 * 512 / 511, 8, load=0.3, period_cycles=1600
    ),
}


def write_our_config(workload: Workload, folder: Path) -> Path:
    network = workload.ours["network"] | {"max_packet": f"{workload.message_flits} flits"}
    job = workload.ours["jobs"]["main"] | {"load": workload.load}
    path = folder / "flitwise.json"
    path.write_text(json.dumps({"network": network, "jobs": {"main": job}}))
    return path


def write_config(workload: Workload, folder: Path) -> Path:
    terminal = {
        "request_protocol_class": 0,
        "request_injection_rate": workload.load,
        "enable_responses": False,
        "delay": 1,
        "num_transactions": workload.messages,
        "max_packet_size": workload.message_flits,
        "transaction_size": 1,
        "traffic_pattern": {"type": "uniform_random", "send_to_self": False},
        "message_size_distribution": {"type": "single", "message_size": workload.message_flits},
    }
    pulse = {"type": "pulse", "pulse_terminal": terminal, "rate_log": {"file": None}}
    clocks = {f"{part}_cycle_time": 1 for part in ("channel", "router", "interface", "terminal")}
    quiet = {"print_progress": False, "print_interval": 1.0, "info_log": {"file": None}}
    settings = {
        "simulator": clocks | quiet | {"random_seed": 1},
        "network": workload.theirs,
        "metadata_handler": {"type": "creation_timestamp", "delay": 0, "algorithm": "message"},
        "workload": {"message_log": {"file": None}, "applications": [pulse]},
        "debug": [],
    }
    path = folder / "supersim.json"
    path.write_text(json.dumps(settings))
    return path


def run(binary: Path, workload: Workload, folder: Path) -> Sample:
    cost, _ = measure([str(binary), str(write_config(workload, folder))])
    return Sample(cost, workload.flit_hops)
