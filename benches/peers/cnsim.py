"""CNSim as a peer, on 2-D meshes and dragonflies.

CNSim raises the load until the network saturates, so the binary needs the loop over loads in its
`main` changed to end after the first pass.
"""

import math
import os
import re
from pathlib import Path

from harness.measure import BenchmarkError, Sample, measure
from inputs.workloads import Dragonfly, Grid, Workload

# Enough for a run of a few seconds, so that start-up counts for little.
_MESH_CYCLES = 12_000
_DRAGONFLY_PERIODS = 7
_LOAD_TOLERANCE = 0.02
_LINK_KINDS = ["Internal", "Parallel", "Serial", "Other"]


def write_config(workload: Workload, folder: Path) -> Path:
    sections: dict[str, dict[str, object]] = {
        "Network": {"vc_number": workload.vcs, "buffer_size": workload.vc_flits}
        | _topology(workload.topology),
        "Workload": {"traffic": "uniform", "packet_length": workload.packet_flits},
        "Simulation": {
            # The first load is one increment.
            "injection_increment": workload.load,
            "simulation_time": _measured_cycles(workload),
            "threads": 1,
        },
        "Files": {"output_file": os.devnull, "log_file": os.devnull},
    }
    path = folder / "cnsim.ini"
    with path.open("w") as file:
        for name, settings in sections.items():
            file.write(f"[{name}]\n")
            file.writelines(f"{key} = {value}\n" for key, value in settings.items())
    return path


def _topology(topology: Grid | Dragonfly) -> dict[str, object]:
    if isinstance(topology, Dragonfly):
        return {
            "topology": "DragonflySW",
            "sw_radix": 4 * topology.p,
            "routing_algorithm": "MIN",
            # The routing uses the second and third between routers.
            "vc_number": 3,
            # One latency for all links: a packet spends about as long on them as at 1, 10 and 100.
            "channel_latency": 25,
        }
    if topology.wraps or topology.dimensions != 2:
        raise BenchmarkError(f"CNSim has no network like {topology}")
    return {"topology": "SingleChipMesh", "scale": topology.side, "routing_algorithm": "XY"}


def _measured_cycles(workload: Workload) -> int:
    """CNSim first warms up for half as long."""
    if isinstance(workload.topology, Dragonfly):
        return _DRAGONFLY_PERIODS * workload.period_cycles
    return _MESH_CYCLES


def run(binary: Path, workload: Workload, folder: Path) -> Sample:
    cost, output = measure([str(binary), str(write_config(workload, folder))])
    if output.count("Injection rate:") > 1:
        raise BenchmarkError("CNSim went on to a second load: it must stop after the first")
    cycles = _measured_cycles(workload)
    flits_per_cycle = _figure("Arrived", output) * workload.packet_flits / cycles
    accepted = flits_per_cycle / workload.topology.nodes
    if not math.isclose(accepted, workload.load, rel_tol=_LOAD_TOLERANCE):
        raise BenchmarkError(f"CNSim accepted a load of {accepted:.3g}, not {workload.load}")
    # Its hops are links. They include the two to terminals in a dragonfly, but not in a mesh.
    links = sum(_figure(f"{kind} Hops", output) for kind in _LINK_KINDS)
    routers = links - 1 if isinstance(workload.topology, Dragonfly) else links + 1
    # Packets still in flight have on average passed half their routers.
    busy_cycles = cycles // 2 + cycles - _figure("Average latency", output) / 2
    return Sample(cost, flits_per_cycle * busy_cycles * routers)


def _figure(name: str, output: str) -> float:
    found = re.search(rf"\b{name}: *(\d\S*)", output)
    if found is None:
        raise BenchmarkError(f"CNSim did not print `{name}`")
    return float(found[1])
