"""FOGSim as a peer, on Table V of the FlexVC paper: baseline VCs and minimal routing."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.measure import BenchmarkError, Sample, measure

EXAMPLE = "flexvc"
"""The same network at the same load, in Flitwise."""

_PACKET_PHITS = 8


@dataclass(frozen=True)
class Workload:
    """The largest dragonfly with a = 2p = 2h."""

    p: int
    period_cycles: int
    """FOGSim warms up for one period and measures for another. It fills in about 150 cycles."""

    @property
    def our_settings(self) -> list[str]:
        size = {
            "endpoints_per_switch": self.p,
            "switches_per_group": 2 * self.p,
            "global_links_per_switch": self.p,
        }
        return [f"network.topology.{key}={value}" for key, value in size.items()]


WORKLOADS = {
    "flexvc-1056": Workload(p=4, period_cycles=1500),
    "flexvc-16512": Workload(p=8, period_cycles=400),
}


def write_config(workload: Workload, folder: Path, results: Path) -> Path:
    settings = {
        "P": workload.p,
        "A": 2 * workload.p,
        "H": workload.p,
        "PalmTreeConfiguration": 1,
        "InjectionDelay": 1,
        "LocalLinkTransmissionDelay": 10,
        "GlobalLinkTransmissionDelay": 100,
        "Switch": "IOQ_SW",
        "XbarDelay": 5,
        "InternalSpeedup": 2,
        "ArbiterIterations": 2,
        "InjectionChannels": 3,
        "LocalLinkChannels": 2,
        "GlobalChannels": 1,
        "InjectionQueueLength": 256,
        "LocalQueueLength": 32,
        "GlobalQueueLength": 256,
        "OutQueueLength": 32,
        "routing": "MIN",
        "deadlock_avoidance": "DALLY",
        "Traffic": "UN",
        # The load, in percent.
        "Probability": 50,
        "PacketSize": _PACKET_PHITS,
        # What FOGSim calls a flit is the unit that it moves: here a whole packet.
        "FlitSize": _PACKET_PHITS,
        "WarmupCycles": workload.period_cycles,
        "MaxCycles": workload.period_cycles,
        "Seed": 1,
        "OutputFileName": results,
    }
    path = folder / "fogsim.cfg"
    path.write_text("[CONFIG]\n" + "".join(f"{key}={value}\n" for key, value in settings.items()))
    return path


def run(binary: Path, workload: Workload, folder: Path) -> Sample:
    results = folder / "fogsim.out"
    results.write_text("")
    cost, _ = measure([str(binary), str(write_config(workload, folder, results))])
    text = results.read_text("utf-8")
    sent, received = (sum(_figures(f"Flits {name}", text)) for name in ("Sent", "Received"))
    routers = 1 + _figures("Average Distance", text)[0]
    # Packets still in flight have on average passed half their routers.
    return Sample(cost, (sent + received) / 2 * _PACKET_PHITS * routers)


def _figures(name: str, text: str) -> list[float]:
    """That of the measured period, and of the warm-up if there is one."""
    found = re.search(rf"^{name}: ([\d.]+)(?: \(warmup: (\d+)\))?$", text, re.MULTILINE)
    if found is None:
        raise BenchmarkError(f"FOGSim did not write `{name}`")
    return [float(figure) for figure in found.groups() if figure]
