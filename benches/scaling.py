"""How Flitwise's time and memory go with threads, size, load and length, each beside its target."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from harness import ours
from harness.measure import add_repeat, in_turns, run_main, verdict
from inputs.workloads import WORKLOADS, Dragonfly
from peers import booksim

TRAINS = "network.switching=train"
LARGEST = "network.topology.global_links_per_switch=17"
"""With a p of 16, this makes the 279,040 endpoints of the largest Slingshot network."""
MANY_THREADS = 64
BARRIER_SECONDS = 50e-6
"""Assumed for so many threads, with the swap of their mail."""


Cases = list[tuple[str, Path | str, list[str], int]]
"""Each with its name, config, settings and cycles."""


class Bench:
    def __init__(self, folder: Path, repeat: int) -> None:
        self.folder, self.repeat = folder, repeat

    def config(self, name: str) -> Path:
        return booksim.write_config(WORKLOADS[name], Path(mkdtemp(dir=self.folder)))

    def dragonfly(self, p: int) -> Path:
        """`w3` at another size."""
        workload = replace(WORKLOADS["w3"], topology=Dragonfly(p))
        return booksim.write_config(workload, Path(mkdtemp(dir=self.folder)))

    def speed_up(self, config: Path | str, threads: int | None, *settings: str) -> float:
        runs = {str(n): partial(ours.summarise, config, n, *settings) for n in (1, threads)}
        samples = in_turns(runs, self.repeat).values()
        one, more = (min(cost.wall_seconds for cost, _ in each) for each in samples)
        return one / more

    def threads(self) -> Iterator[str]:
        w3, w4, mesh = map(self.config, ("w3", "w4", "mesh32"))
        cases: list[tuple[str, float, Path | str, list[str]]] = [
            ("w3", 1.8, w3, ours.lasting(500, 40_000)),
            ("w3 with trains", 1.8, w3, [TRAINS, *ours.lasting(500, 120_000)]),
            ("w4 with trains", 1.8, w4, [TRAINS, *ours.lasting(500, 120_000)]),
            ("stashing", 1.8, "stashing", []),
            ("mesh32", 1.4, mesh, ours.lasting(500, 30_000)),
        ]
        for name, target, config, settings in cases:
            yield at_least(
                f"{name}: two threads against one", self.speed_up(config, 2, *settings), target
            )

    def default_threads(self) -> Iterator[str]:
        """The smallest networks of each kind that get a second thread."""
        mesh, dragonfly = self.config("mesh32"), self.dragonfly(3)
        for name, config, settings in [
            ("mesh32 at a load of 0.01", mesh, ["jobs.main.load=0.01", *ours.lasting(500, 50_000)]),
            ("mesh32 with trains", mesh, [TRAINS, *ours.lasting(500, 30_000)]),
            ("dragonfly of 342", dragonfly, [TRAINS, *ours.lasting(500, 100_000)]),
            (
                "the same at 0.01",
                dragonfly,
                [TRAINS, "jobs.main.load=0.01", *ours.lasting(500, 10**6)],
            ),
        ]:
            yield at_least(
                f"{name}: default threads against one", self.speed_up(config, None, *settings), 1
            )

    def sizes(self) -> Iterator[str]:
        sizes = {
            "1,056": (4, ours.lasting(500, 100_000)),
            "16,512": (8, ours.lasting(500, 8000)),
            "279,040": (16, [LARGEST, *ours.lasting(500, 1000)]),
        }
        runs = {
            name: partial(ours.run, self.dragonfly(p), 1, TRAINS, *settings)
            for name, (p, settings) in sizes.items()
        }
        samples = in_turns(runs, self.repeat).items()
        costs = {name: min(sample.ns_per_flit_hop for sample in each) for name, each in samples}
        small = costs.pop("1,056")
        for (name, cost), target in zip(costs.items(), (1.3, 2), strict=True):
            figures = f"{name} endpoints against 1,056: {cost:.1f} and {small:.1f} ns"
            yield at_most(figures, cost / small, target)

    def loads(self) -> Iterator[str]:
        cases: Cases = [
            ("w3", self.config("w3"), [], 15_000),
            ("w3 with trains", self.config("w3"), [TRAINS], 50_000),
            ("stashing", "stashing", [], 8000),
        ]
        for name, config, settings, cycles in cases:
            runs = {
                str(load): partial(
                    ours.run,
                    config,
                    1,
                    *settings,
                    f"jobs.main.load={load}",
                    *ours.lasting(2000, times * cycles),
                )
                for load, times in [(0.01, 20), (0.4, 1)]
            }
            samples = in_turns(runs, self.repeat).values()
            low, high = (min(sample.ns_per_flit_hop for sample in each) for each in samples)
            yield at_most(
                f"{name}: load 0.01 against 0.4: {low:.1f} and {high:.1f} ns", low / high, 3
            )

    def lengths(self) -> Iterator[str]:
        small = ["network.topology.groups=12"]
        tiny = ["network.topology.groups=3", "jobs.main.load=1"]
        cases: Cases = [
            ("w3 with trains", self.config("w3"), [TRAINS], 10_000),
            ("the same in overload", self.config("w3"), [TRAINS, "jobs.main.load=1"], 10_000),
            ("w1 in overload", self.config("w1"), ["jobs.main.load=0.6"], 5000),
            ("stashing of 12 groups", "stashing", small, 20_000),
            ("the same in overload", "stashing", [*small, "jobs.main.load=1"], 20_000),
            ("3 groups in overload, once full", "stashing", tiny, 150_000),
        ]
        for name, config, settings, cycles in cases:
            lengths = (ours.lasting(2000, times * cycles) for times in (1, 10))
            runs = (ours.summarise(config, 1, *settings, *length) for length in lengths)
            short, long = (cost.peak_bytes for cost, _ in runs)
            yield at_most(
                f"{name}: memory at ten times the length: {long / 1e6:.0f} MB", long / short, 1.1
            )

    def million(self) -> Iterator[str]:
        config, settings = self.dragonfly(23), [TRAINS, "jobs.main.load=0.3"]
        name = f"{Dragonfly(23).nodes:,} endpoints"
        cost, _ = ours.summarise(config, None, *settings, *ours.lasting(0, 1))
        yield at_most(f"{name}: seconds to set up and run a cycle", cost.wall_seconds, 60)
        cost = ours.run(config, None, *settings, *ours.lasting(500, 500)).cost
        yield at_most(
            f"{name}: GB for 1,000 cycles in {cost.wall_seconds:.0f} s", cost.peak_bytes / 1e9, 16
        )

    def projection(self) -> Iterator[str]:
        """From counts of work that do not depend on the cores, and from times on those at hand."""
        config, settings = self.dragonfly(16), [TRAINS, LARGEST, *ours.lasting(500, 3500)]
        (one, alone), (many, shared) = (
            ours.summarise(config, threads, *settings) for threads in (1, MANY_THREADS)
        )
        work, counts = _shared_seconds(alone), shared["engine"]
        serial = many.wall_seconds - _shared_seconds(shared)
        ways = counts["flit_hops"] / counts["critical_flit_hops"]
        yield f"one thread: {one.wall_seconds:.1f} s, of which {work:.1f} s can be shared"
        yield f"{MANY_THREADS} threads: {serial:.2f} s serial, {counts['barriers']} barriers"
        yield f"the busiest thread of each window has 1/{ways:.1f} of the work"
        windows = work / ways + counts["barriers"] * BARRIER_SECONDS
        yield at_least(
            f"projected, not measured: speed-up on {MANY_THREADS} cores",
            one.wall_seconds / (serial + windows),
            32,
        )


def _shared_seconds(summary: ours.Summary) -> float:
    return float(summary["engine"]["wall_seconds"] - summary["engine"]["serial_seconds"])


def at_least(name: str, value: float, target: float) -> str:
    return _row(name, value, f"at least {target:g}", value >= target)


def at_most(name: str, value: float, target: float) -> str:
    return _row(name, value, f"at most {target:g}", value <= target)


def _row(name: str, value: float, target: str, is_met: bool) -> str:
    return f"{name:<68} {value:6.2f}  {target:<13} {verdict(is_met)}"


PARTS: dict[str, Callable[[Bench], Iterator[str]]] = {
    part.__name__: part
    for part in (
        Bench.threads,
        Bench.default_threads,
        Bench.sizes,
        Bench.loads,
        Bench.lengths,
        Bench.million,
        Bench.projection,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_repeat(parser)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="parts to run")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        for name in options.only:
            for line in PARTS[name](Bench(Path(folder), options.repeat)):
                print(line, flush=True)


if __name__ == "__main__":
    run_main(main)
