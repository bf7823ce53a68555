"""Measures what Flitwise costs around its engine, and prints each figure beside its target."""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness import ours
from harness.measure import BenchmarkError, Cost, add_repeat, in_turns, measure, run_main, verdict

# The installed script, as users start it.
FLITWISE = str(Path(sys.executable).with_name("flitwise"))
FULL_POINTS = 1800
FULL_RECORDS = 10_000_000
LOAD = 0.1
ONE_FLIT = ["jobs.main.message=1 flit", f"jobs.main.load={LOAD}"]
QUERIES = {
    "statistics": [],
    "filtered, by source": ["--include=time=5us:", "--exclude=hops=1:3", "--by=source"],
    "messages": ["--of=message"],
    "slowest ten": ["--rows", "--sort=packet_latency_ns", "--descending", "--limit=10"],
}


class Figure(NamedTuple):
    name: str
    value: float
    target: float
    unit: str


def start_up(options: argparse.Namespace, folder: Path) -> Iterator[Figure]:
    tiny = ["--set=network.topology.shape=[2,2]", "--set=run.measure=1 us"]
    commands = {
        "python": [sys.executable, "-c", "pass"],
        "flitwise --help": [FLITWISE, "--help"],
        "a tiny run": [FLITWISE, "run", "mesh", *tiny],
    }
    runs = {name: partial(cost_of, command) for name, command in commands.items()}
    # These are so short that more turns cost nothing.
    costs = in_turns(runs, 4 * options.repeat)
    bare, *bests = (min(cost.wall_seconds for cost in costs[name]) for name in commands)
    for name, best in zip(list(commands)[1:], bests, strict=True):
        yield Figure(f"{name} (bare Python: {bare:.3f} s)", best, 6 * bare + 0.1, "s")


def sweep(options: argparse.Namespace, folder: Path) -> Iterator[Figure]:
    """Every core's time counts, from the command's start to its end, whether busy or idle."""
    loads = [0.05, 0.1, 0.15, 0.2, 0.25]
    seeds = math.ceil(FULL_POINTS * options.scale / len(loads))
    vary = f"--vary=jobs.main.load={','.join(map(str, loads))}"
    command = [FLITWISE, "sweep", "mesh", vary, f"--seeds={seeds}", f"--out={folder}"]
    cost = cost_of([*command, f"--cores={options.cores}"])
    engines = [json.loads(file.read_text())["engine"] for file in folder.rglob("summary.json")]
    if len(engines) != seeds * len(loads):
        raise BenchmarkError(f"the sweep stored {len(engines)} of {seeds * len(loads)} points")
    inside = sum(engine["wall_seconds"] * engine["threads"] for engine in engines)
    name = f"outside the engine, {len(engines):,} points of {1e3 * inside / len(engines):.0f} ms"
    yield Figure(name, 100 * (1 - inside / (options.cores * cost.wall_seconds)), 10, "%")


def statistics(options: argparse.Namespace, folder: Path) -> Iterator[Figure]:
    """The same simulated time, all of it measured, and nearly none. No verdict prolongs either."""
    for config, cycles, settings in [("mesh", 300_000, ONE_FLIT), ("stashing", 15_000, [])]:
        time = f"{math.ceil(cycles * options.scale)} cycles"
        windows = {
            "on": ["run.warmup=0 cycles", f"run.measure={time}"],
            "off": [f"run.warmup={time}", "run.measure=1 cycles"],
        }
        runs = {
            name: partial(ours.run, config, 1, *settings, *window, f"run.limit={time}")
            for name, window in windows.items()
        }
        samples = in_turns(runs, options.repeat)
        on, off = (min(sample.ns_per_flit_hop for sample in samples[name]) for name in windows)
        name = f"statistics on {config} ({on:.1f} ns per flit-hop, {off:.1f} without)"
        yield Figure(name, 100 * (1 - off / on), 10, "%")


def query(options: argparse.Namespace, folder: Path) -> Iterator[Figure]:
    # The mesh has 64 endpoints. A little more allows for chance.
    cycles = math.ceil(1.01 * FULL_RECORDS * options.scale / (64 * LOAD))
    settings = [*ONE_FLIT, "run.records=true", "run.warmup=5 us", f"run.measure={cycles} cycles"]
    command = [FLITWISE, "run", "mesh", "--json", f"--out={folder}"]
    _, summary = measure([*command, *(f"--set={setting}" for setting in settings)])
    records = json.loads(summary)["jobs"]["main"]["packets"]
    runs = {
        name: partial(cost_of, [FLITWISE, "query", str(folder), "--csv", *question])
        for name, question in QUERIES.items()
    }
    for name, costs in in_turns(runs, options.repeat).items():
        name = f"query of {records:,} records: {name}"
        yield Figure(name, min(cost.wall_seconds for cost in costs), 10, "s")
        yield Figure(name, max(cost.peak_bytes for cost in costs) / 1e9, 1, "GB")


CASES = {"start-up": start_up, "sweep": sweep, "statistics": statistics, "query": query}


def cost_of(command: list[str]) -> Cost:
    return measure(command)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, help="cases to run")
    add_repeat(parser)
    parser.add_argument("--cores", type=int, default=2, metavar="N", help="cores for the sweep")
    parser.add_argument("--scale", type=float, default=1, help="shrinks the work, for a trial")
    options = parser.parse_args()
    if not all(0 < each < math.inf for each in (options.repeat, options.cores, options.scale)):
        parser.error("--repeat, --cores and --scale must be above 0")
    if options.scale != 1:
        print(f"At {options.scale:g} of the size for which the targets are set")
    for case in options.only:
        with TemporaryDirectory() as folder:
            for name, value, target, unit in CASES[case](options, Path(folder)):
                figures = f"{value:7.3f} {unit:<2}  target {target:6.3f} {unit:<2}"
                print(f"{name:<61} {figures}  {verdict(value < target)}", flush=True)


if __name__ == "__main__":
    run_main(main)
