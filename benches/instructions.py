"""Counts the instructions per flit-hop of the main paths, and compares them with those on record.

Unlike times, the counts repeat. They depend on the compiler and the architecture, which the record
names. It needs Valgrind.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.measure import BenchmarkError, run_main

RECORD = Path(__file__).with_suffix(".json")
TOLERANCE = 0.03

_SMALL = {
    f"network.topology.{key}": value
    for key, value in {
        "endpoints_per_switch": 3,
        "switches_per_group": 6,
        "global_links_per_switch": 3,
    }.items()
}
_UNIFORM = {"jobs.main.pattern": "uniform", "jobs.main.load": 0.4}
_FLITS = {"network.switching": "flit"}
PATHS: dict[str, tuple[str, int, Mapping[str, object]]] = {
    "rack, flit by flit": ("mesh", 2000, _FLITS),
    "rack, trains": ("dragonfly", 2000, {**_UNIFORM, "network.routing": "minimal"}),
    "rack, adaptive": ("dragonfly", 1000, _UNIFORM),
    "input-queued": ("mesh", 1000, {**_FLITS, "network.switch.speculative": True}),
    "output-queued": ("dragonfly", 800, {**_UNIFORM, "network.switch": "output_queued"}),
    "cut-through": ("flexvc", 1000, _SMALL),
    "tiled, with stashing": ("stashing", 2000, {"network.topology.groups": 4}),
    "rosetta": (
        "dragonfly",
        800,
        {**_UNIFORM, "network.switch": "rosetta", "network.switching": "packet"},
    ),
}
"""Each with its example, its cycles and further settings."""


def toolchain() -> str:
    compiler = subprocess.run(["rustc", "--version"], capture_output=True, text=True, check=True)
    return f"{' '.join(compiler.stdout.split()[:2])}, {platform.machine()}"


def count() -> dict[str, float]:
    with TemporaryDirectory() as folder:
        counts = Path(folder, "counts")
        options = ["--dump-before=getppid", f"--callgrind-out-file={counts}", "--quiet"]
        command = ["valgrind", "--tool=callgrind", *options, sys.executable, __file__, "--run"]
        flit_hops = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        # The first part is the start of Python.
        parts = (counts.with_suffix(f".{nth + 2}").read_text() for nth in range(len(PATHS)))
        totals = (int(re.findall(r"^totals: (\d+)", part, re.MULTILINE)[0]) for part in parts)
        return {
            name: total / hops for name, total, hops in zip(PATHS, totals, flit_hops, strict=True)
        }


def run_paths() -> None:
    """Each ends with a call that nothing else makes, at which Valgrind starts a new count."""
    import flitwise

    def flit_hops(example: str, cycles: int, settings: Mapping[str, object]) -> int:
        times = {"warmup": 0, "measure": cycles, "limit": cycles}
        run = {f"run.{key}": f"{time} cycles" for key, time in times.items()}
        summary = flitwise.run(example, set={**settings, **run, "run.threads": 1}).summary
        os.getppid()
        return int(summary["engine"]["flit_hops"])

    flit_hops("mesh", 1, {})
    print(json.dumps([flit_hops(*path) for path in PATHS.values()]))


def regressions(counts: dict[str, float], on_record: dict[str, float]) -> list[str]:
    return [name for name, count in counts.items() if count > on_record[name] * (1 + TOLERANCE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="put the counts on record")
    parser.add_argument("--run", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        return run_paths()
    counts = {name: round(each, 1) for name, each in count().items()}
    if options.record:
        RECORD.write_text(json.dumps({"toolchain": toolchain(), "counts": counts}, indent=2) + "\n")
    record = json.loads(RECORD.read_text())
    print(f"Instructions per flit-hop with {toolchain()}, and on record with {record['toolchain']}")
    for name, each in counts.items():
        print(f"{name:<22} {each:8.1f} {record['counts'][name]:8.1f}")
    if slower := regressions(counts, record["counts"]):
        raise BenchmarkError(f"more than {TOLERANCE:.0%} above the record: {', '.join(slower)}")
    return None


if __name__ == "__main__":
    run_main(main)
