"""Times Flitwise beside other simulators, in whole-process CPU time per flit-hop.

Only ratios from one run of this command mean much: a machine's speed varies.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from harness.measure import Sample, add_repeat, executable, in_turns, run_main
from peers.cases import CASES

PEERS = list(dict.fromkeys(case.peer for case in CASES.values()))


def main() -> None:
    options = parse_options()
    groups = defaultdict(list)
    for name in options.only:
        groups[CASES[name].peer, CASES[name].workload].append(name)
    print(f"CPU ns per flit-hop on one thread, and peak memory; best of {options.repeat}")
    print_row("case", "flitwise ns", "MiB", "peer", "peer ns", "MiB", "ratio", "target")
    for (peer, _), names in groups.items():
        with TemporaryDirectory() as folder:
            compare(names, getattr(options, peer), Path(folder), options.repeat)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in PEERS:
        parser.add_argument(f"--{name}", type=executable, metavar="PATH", help="the peer's binary")
    add_repeat(parser)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, help="cases to run")
    return parser.parse_args()


def compare(names: list[str], binary: Path | None, folder: Path, repeat: int) -> None:
    """Cases that have a peer's workload in common."""
    first = CASES[names[0]]
    runs = {name: CASES[name].own(Path(mkdtemp(dir=folder))) for name in names}
    if binary:
        runs[first.peer] = partial(first.theirs, binary, folder)
    best = {name: _best(samples) for name, samples in in_turns(runs, repeat).items()}
    for name in names:
        cells = [f"{best[name][0]:,.1f}", f"{best[name][1]:,.0f}"]
        if binary:
            ns, mib = best[first.peer]
            ratio, target = ns / best[name][0], CASES[name].target
            verdict = f"{target}" if ratio >= target else f"{target}: missed"
            cells += [first.peer, f"{ns:,.1f}", f"{mib:,.0f}", f"{ratio:,.1f}", verdict]
        print_row(name, *cells)


def _best(samples: list[Sample]) -> tuple[float, float]:
    """The time per flit-hop, and the peak memory in MiB."""
    peak = max(sample.cost.peak_bytes for sample in samples)
    return min(sample.ns_per_flit_hop for sample in samples), peak / 2**20


def print_row(label: str, *figures: str) -> None:
    print(f"{label:<14}", *(f"{figure:>12}" for figure in figures), flush=True)


if __name__ == "__main__":
    run_main(main)
