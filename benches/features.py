"""Times the stashing network with each feature on, beside the same network with none."""

import argparse
from functools import partial

from harness import ours
from harness.measure import add_repeat, in_turns, run_main

_USE = "network.switch.stash.use"
_ECN = "network.endpoint.congestion_control=ecn"
BASELINE = "baseline"
FEATURES = {
    BASELINE: [f"{_USE}=none"],
    "retransmission": [f"{_USE}=retransmission"],
    "retransmission, loss of 0.001": [f"{_USE}=retransmission", "network.errors.link_loss=0.001"],
    "ECN": [f"{_USE}=none", _ECN],
    "ECN, congestion": [f"{_USE}=congestion", _ECN],
    "ECN, congestion, retransmission": [f"{_USE}=['congestion', 'retransmission']", _ECN],
}
# Uniform traffic seldom congests, so the last pair is timed under hotspots.
HOTSPOTS = {
    BASELINE: [
        "variant=baseline",
        "network.endpoint.congestion_control=none",
        "jobs.aggressor.load=0",
    ],
    "ECN, congestion, hotspots": ["variant=stash_100"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_repeat(parser)
    parser.add_argument("--groups", type=int, default=56, metavar="N", help="the network's size")
    options = parser.parse_args()
    size = f"network.topology.groups={options.groups}"
    common = [size, "run.warmup=2 us", "run.measure=8 us", "run.limit=10 us"]
    onset = ["jobs.aggressor.start=2 us"]
    for config, cases, own in [("stashing", FEATURES, []), ("hotspots", HOTSPOTS, onset)]:
        runs = {
            name: partial(ours.run, config, 1, *common, *own, *settings)
            for name, settings in cases.items()
        }
        samples = in_turns(runs, options.repeat)
        best = {name: min(each.ns_per_flit_hop for each in samples[name]) for name in runs}
        for name, cost in best.items():
            ratio = cost / best[BASELINE]
            print(f"{config:<9} {name:<32} {cost:6.1f} ns per flit-hop {ratio:5.2f}", flush=True)


if __name__ == "__main__":
    run_main(main)
