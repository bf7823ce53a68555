"""What programs cost: beside synthetic traffic, while they compute, at size and at length."""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import flitwise as fw
from harness import ours
from harness.measure import Sample, add_repeat, in_turns, run_main
from inputs import dumpi_writer, uniform_program

_MIB = 1 << 20
_MESH = {"topology": {"kind": "mesh", "shape": [4, 4]}}


def _sample(folder: Path, name: str, config: dict[str, Any]) -> Sample:
    file = folder / f"{name}.json"
    file.write_text(json.dumps(config))
    return ours.run(str(file), 1)


def beside_synthetic(folder: Path, repeat: int) -> None:
    """A program with uniform traffic, and a synthetic job with its sizes, load and length."""
    examples = [("stashing", 8, 240, 24.0, 32), ("dragonfly", 19, 256, 8.0, 96)]
    for example, groups, packet_bytes, packet_ns, work in examples:
        for packets in (1, 8, 32):
            size = f"{packets} packets"
            common = {"include": example, "network": {"topology": {"groups": groups}}}
            job = {
                "kind": "python",
                "path": uniform_program.__file__,
                "function": "exchange",
                "scale": packets * packet_bytes,
                "compute_scale": packets * packet_ns / 0.3,
                "iterations": work // packets,
            }
            program = {**common, "jobs": {"main": job}}
            figures = fw.run(program).summary["jobs"]["main"]
            uniform = {"pattern": "uniform", "load": figures["accepted"], "message": size}
            window = {"warmup": "2 us", "measure": f"{figures['duration_ns']} ns"}
            synthetic = {**common, "jobs": {"main": uniform}, "run": window}
            configs = {"synthetic": synthetic, "program": program}
            runs = {name: partial(_sample, folder, name, it) for name, it in configs.items()}
            samples = in_turns(runs, repeat)
            base, cost = (min(it.ns_per_flit_hop for it in samples[name]) for name in runs)
            print(
                f"{example}, {size} at load {figures['accepted']:.2f}: {cost:.1f} ns per flit-hop, "
                f"synthetic {base:.1f}, ratio {cost / base:.2f} (target 1.3)",
                flush=True,
            )


def long_computation(folder: Path, repeat: int) -> None:
    def seconds(compute: str) -> float:
        skeleton = {"kind": "halo3d", "compute": compute}
        config = {"network": _MESH, "jobs": {"main": {"kind": "skeleton", "of": skeleton}}}
        return min(_sample(folder, "compute", config).cost.cpu_seconds for _ in range(repeat))

    print(f"11 s of computation: {seconds('110 ms'):.2f} s, without {seconds('0 ms'):.2f} s")


def large_all_to_all(folder: Path, _: int) -> None:
    """Its blocks are the smallest that MPICH sends straight to each peer."""
    topology = {"kind": "hyperx", "shape": [16, 16], "endpoints_per_switch": 16}
    network = {"topology": topology, "max_packet": "512 B"}
    job = {"kind": "collective", "operation": "all_to_all", "size": "257 B"}
    cost = _sample(folder, "large", {"network": network, "jobs": {"main": job}}).cost
    megabytes = cost.peak_bytes / _MIB
    print(f"All-to-all of 4,096 ranks: {cost.cpu_seconds:.0f} s, {megabytes:.0f} MiB (target 2 GB)")


def longer_traces(folder: Path, repeat: int) -> None:
    for messages in (20_000, 200_000):
        meta = dumpi_writer.write_ring(folder / f"ring-{messages}", 16, messages)
        config = {"network": _MESH, "jobs": {"main": {"kind": "trace", "path": str(meta)}}}
        costs = [_sample(folder, "trace", config).cost for _ in range(repeat)]
        seconds, peak = min(it.cpu_seconds for it in costs), costs[0].peak_bytes / _MIB
        print(f"DUMPI, {messages:,} messages of each of 16 ranks: {seconds:.2f} s, {peak:.0f} MiB")


def main() -> None:
    parts = [beside_synthetic, long_computation, large_all_to_all, longer_traces]
    parser = argparse.ArgumentParser(description=__doc__)
    add_repeat(parser)
    parser.add_argument("--only", choices=[part.__name__ for part in parts])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            if options.only in (None, part.__name__):
                part(Path(folder), options.repeat)


if __name__ == "__main__":
    run_main(main)
