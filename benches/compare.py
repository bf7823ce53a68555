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
import ours
from measure import BenchmarkError, Sample, in_turns
from workloads import WORKLOADS, Workload

# A peer is a function of its binary, a workload and a scratch folder. Each gets an option.
PEERS: dict[str, Callable[[Path, Workload, Path], Sample]] = {"booksim": booksim.run}

US = "flitwise"
EXAMPLE = "stashing"
# Peers cannot model the example, so their rate on the workload most like it stands in.
LIKE_EXAMPLE = "w4"
THREADS = "threads"
CASES = [*WORKLOADS, EXAMPLE, THREADS]


def main() -> None:
    options = parse_options()
    binaries = {name: path for name in PEERS if (path := getattr(options, name))}
    cases = [case for case in CASES if case in options.only and case != THREADS]
    if cases:
        print(f"CPU ns per flit-hop on one thread, and peak memory; best of {options.repeat}")
        headings = (heading for name in binaries for heading in (f"{name} ns", "MiB", "ratio"))
        print_row(["workload", f"{US} ns", "MiB", *headings])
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


def compare(case: str, binaries: dict[str, Path], folder: Path, repeat: int) -> None:
    workload = WORKLOADS[LIKE_EXAMPLE if case == EXAMPLE else case]
    runs = {
        US: partial(ours.run, case, 1) if case == EXAMPLE else ours.lengthened(workload, folder)
    }
    runs |= {name: partial(PEERS[name], path, workload, folder) for name, path in binaries.items()}
    samples = in_turns(runs, repeat)
    best = {name: min(sample.ns_per_flit_hop for sample in samples[name]) for name in runs}
    cells = [f"{case}/{LIKE_EXAMPLE}" if case == EXAMPLE and binaries else case]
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
