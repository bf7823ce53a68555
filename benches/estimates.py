"""Sets the memory and the time that `flitwise check` expects beside those of the run."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from harness import ours
from harness.measure import measure, run_main, verdict
from inputs.workloads import WORKLOADS
from peers import booksim, supersim

MEMORY_TOLERANCE = 0.25
TIME_FACTOR = 2
TRAINS = "network.switching=train"
LONG = "run.measure=100000 cycles"


def cases(folder: Path) -> dict[str, tuple[Path | str, list[str]]]:
    """All below saturation, and long enough that the start of Python does not count."""
    files = {
        name: booksim.write_config(it, Path(mkdtemp(dir=folder))) for name, it in WORKLOADS.items()
    }
    for name, scene in supersim.WORKLOADS.items():
        files[name] = supersim.write_our_config(scene, Path(mkdtemp(dir=folder)))
    larger = {"endpoints_per_switch": 10, "switches_per_group": 20, "global_links_per_switch": 10}
    return {
        **{name: (files[name], ours.lasting(500, 10_000)) for name in WORKLOADS},
        "w4 with trains": (files["w4"], [TRAINS, LONG]),
        "40,200 endpoints": (
            files["w3"],
            [
                TRAINS,
                *ours.lasting(500, 1000),
                *(f"network.topology.{k}={v}" for k, v in larger.items()),
            ],
        ),
        **{
            f"SuperSim's {name}": (files[name], ours.lasting(500, 3000))
            for name in supersim.WORKLOADS
        },
        "mesh": ("mesh", [LONG]),
        "dragonfly": ("dragonfly", [LONG]),
        "stashing": ("stashing", []),
        "stashing, flit by flit": (
            "stashing",
            ["network.topology.groups=12", "network.switching=flit", *ours.lasting(2000, 3000)],
        ),
        "flexvc": ("flexvc", []),
        "halo": ("halo", ["jobs.noise=null", "jobs.halo.iterations=300"]),
        "halo beside a load": (
            "halo",
            [
                'jobs.noise={kind="synthetic", load=0.2, placement={avoid="halo"}}',
                "jobs.halo.of.compute=200 us",
            ],
        ),
        "malbec": ("malbec", []),
        "shandy": ("shandy", []),
    }


def main() -> None:
    print(f"{'':<24} {'MB':>8} {'expected':>9} {'':<7} {'seconds':>8} {'expected':>9}")
    with TemporaryDirectory() as folder:
        for name, (config, settings) in cases(Path(folder)).items():
            expected = json.loads(measure(ours.command("check", config, 1, *settings))[1])
            cost, summary = ours.summarise(config, 1, *settings)
            memory, seconds = expected["memory_bytes"], summary["engine"]["wall_seconds"]
            fits = abs(memory / cost.peak_bytes - 1) <= MEMORY_TOLERANCE
            is_timely = 1 / TIME_FACTOR <= expected["run_seconds"] / seconds <= TIME_FACTOR
            print(
                f"{name:<24} {cost.peak_bytes / 1e6:8.0f} {memory / 1e6:9.0f} {verdict(fits):<7}",
                f"{seconds:8.2f} {expected['run_seconds']:9.2f} {verdict(is_timely)}",
                flush=True,
            )


if __name__ == "__main__":
    run_main(main)
