"""Times Flitwise beside other simulators, in whole-process CPU time per flit-hop.

Only ratios from one run of this command mean much: a machine's speed varies.
"""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import booksim
import fogsim
import ours
import supersim
from measure import BenchmarkError, Sample, in_turns
from workloads import WORKLOADS

# Each gets an option for its binary.
PEERS = ["booksim", "supersim", "fogsim"]
US = "flitwise"
EXAMPLE = "stashing"
# Peers cannot model the example, so BookSim's rate on the workload most like it stands in.
LIKE_EXAMPLE = "w4"
FLIT_BY_FLIT = "network.switching=flit"
THREADS = "threads"
CASES = [*WORKLOADS, EXAMPLE, *supersim.WORKLOADS, *fogsim.WORKLOADS, THREADS]

Run = Callable[[], Sample]


def main() -> None:
    options = parse_options()
    binaries = {name: path for name in PEERS if (path := getattr(options, name))}
    cases = [case for case in CASES if case in options.only and case != THREADS]
    if cases:
        print(f"CPU ns per flit-hop on one thread, and peak memory; best of {options.repeat}")
        print_row(
            ["workload", f"{US} ns", "MiB", *(["peer ns", "MiB", "ratio"] if binaries else [])]
        )
    for case in cases:
        with TemporaryDirectory() as folder:
            compare(case, binaries, Path(folder), options.repeat)
    if THREADS in options.only:
        compare_threads(options.repeat)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in PEERS:
        parser.add_argument(f"--{name}", type=executable, metavar="PATH", help="the peer's binary")
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="take the best of N")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, help="cases to run")
    options = parser.parse_args()
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    return options


def executable(path: str) -> Path:
    if (found := shutil.which(path)) is None:
        raise argparse.ArgumentTypeError(f"{path} is not an executable file")
    return Path(found).absolute()


def runs_of(case: str, binaries: dict[str, Path], folder: Path) -> dict[str, Run]:
    """Ours, and that of the case's peer if its binary is given."""
    theirs: Callable[[Path], Sample]
    if scene := supersim.WORKLOADS.get(case):
        peer, theirs = "supersim", partial(supersim.run, workload=scene, folder=folder)
        config = supersim.write_our_config(scene, folder)
        own = ours.lengthened(config, scene.period_cycles, FLIT_BY_FLIT)
    elif size := fogsim.WORKLOADS.get(case):
        peer, theirs = "fogsim", partial(fogsim.run, workload=size, folder=folder)
        # FOGSim moves whole packets, so the example keeps its own switching.
        own = ours.lengthened(fogsim.EXAMPLE, size.period_cycles, *size.our_settings)
    else:
        workload = WORKLOADS[LIKE_EXAMPLE if case == EXAMPLE else case]
        peer, theirs = "booksim", partial(booksim.run, workload=workload, folder=folder)
        if case == EXAMPLE:
            own = partial(ours.run, case, 1)
        else:
            config = booksim.write_config(workload, folder)
            own = ours.lengthened(config, workload.period_cycles, FLIT_BY_FLIT)
    return {US: own, peer: partial(theirs, binaries[peer])} if peer in binaries else {US: own}


def compare(case: str, binaries: dict[str, Path], folder: Path, repeat: int) -> None:
    runs = runs_of(case, binaries, folder)
    samples = in_turns(runs, repeat)
    best = {name: min(sample.ns_per_flit_hop for sample in samples[name]) for name in runs}
    cells = [f"{case}/{LIKE_EXAMPLE}" if case == EXAMPLE and len(runs) > 1 else case]
    for name in runs:
        peak = max(sample.cost.peak_bytes for sample in samples[name])
        cells += [f"{best[name]:,.1f}", f"{peak / 2**20:,.0f}"]
        if name != US:
            cells.append(f"{best[name] / best[US]:,.1f}")
    print_row(cells)


def compare_threads(repeat: int) -> None:
    samples = in_turns({str(n): partial(ours.run, EXAMPLE, n) for n in (1, 2)}, repeat)
    one, two = (min(sample.cost.wall_seconds for sample in runs) for runs in samples.values())
    print(
        f"{EXAMPLE}: {one:.2f} s on one thread, {two:.2f} s on two, {one / two:.2f} times as fast"
    )


def print_row(cells: Iterable[str]) -> None:
    label, *figures = cells
    print(f"{label:<12}", *(f"{figure:>12}" for figure in figures), flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"error: {error}")
