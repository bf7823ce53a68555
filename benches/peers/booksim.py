"""BookSim 2 as a peer. Flitwise reads the same files."""

import re
from collections.abc import Mapping
from pathlib import Path

from harness.measure import BenchmarkError, Sample, measure
from inputs.workloads import Dragonfly, Grid, Workload

_SUCCESS = 255


def write_config(workload: Workload, folder: Path) -> Path:
    settings = _topology(workload.topology) | {
        "num_vcs": workload.vcs,
        "vc_buf_size": workload.vc_flits,
        "traffic": "uniform",
        "packet_size": workload.packet_flits,
        "injection_rate_uses_flits": 1,
        "injection_rate": workload.load,
        "sim_type": "throughput",
        "warmup_periods": 1,
        "max_samples": 2,
        "sample_period": workload.period_cycles,
    }
    return write_settings(settings, folder)


def write_settings(settings: Mapping[str, object], folder: Path) -> Path:
    path = folder / "booksim.cfg"
    path.write_text("".join(f"{key} = {value};\n" for key, value in settings.items()))
    return path


def _topology(topology: Grid | Dragonfly) -> dict[str, object]:
    if isinstance(topology, Dragonfly):
        return {"topology": "dragonflynew", "k": topology.p, "n": 1, "routing_function": "min"}
    size = {"k": topology.side, "n": topology.dimensions}
    if topology.wraps:
        return {"topology": "torus", **size, "use_noc_latency": 0, "routing_function": "dim_order"}
    return {"topology": "mesh", **size, "routing_function": "dor"}


def run(binary: Path, workload: Workload, folder: Path) -> Sample:
    cost, output = measure([str(binary), str(write_config(workload, folder))], success=[_SUCCESS])
    rate, routers = (_overall(name, output) for name in ("Injected flit rate", "Hops"))
    return Sample(cost, rate * workload.topology.nodes * 2 * workload.period_cycles * routers)


def latency_and_accepted(binary: Path, config: Path) -> tuple[float, float]:
    """The mean packet latency in cycles, and the accepted load in flits."""
    _, output = measure([str(binary), str(config)], success=[_SUCCESS])
    return _overall("Packet latency", output), _overall("Accepted flit rate", output)


def _overall(name: str, output: str) -> float:
    found = re.search(rf"^{name} average = (\S+) \(\d+ samples\)", output, re.MULTILINE)
    if found is None:
        raise BenchmarkError(f"BookSim did not print `{name} average`")
    return float(found[1])
