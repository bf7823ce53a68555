"""Times a packet-hop in Rosetta beside one in the tiled switch, and measures Slingshot's memory."""

import argparse
from functools import partial

from harness import ours
from harness.measure import add_repeat, in_turns, run_main

# One network, with the same routing and traffic, in which only the switch differs.
_TILED = ["variant=baseline", "network.endpoint.acks=false"]
_ROSETTA = [
    "network.switching=packet",
    "network.switch={kind='rosetta', latency='4 ns', input_buffer='20 KB'}",
    "network.endpoint.acks=false",
]
_CONTROL = "network.endpoint.congestion_control"
SWITCHES = {
    "tiled": _TILED,
    "rosetta": _ROSETTA,
    "rosetta, as in Slingshot": [*_ROSETTA, "network.routing=slingshot", f"{_CONTROL}=slingshot"],
}
PACKET_FLITS = (1, 4, 24, 96)


def packet_hops(groups: int, repeat: int) -> None:
    for flits in PACKET_FLITS:
        end = 2 + flits // 2
        common = [
            f"network.topology.groups={groups}",
            *(f"{key}={flits} flits" for key in ("network.max_packet", "jobs.main.message")),
            "jobs.main.load=0.3",
            *(f"run.{key}={us} us" for key, us in [("warmup", 1), ("measure", end - 1)]),
        ]
        runs = {
            name: partial(ours.run, "stashing", 1, *settings, *common)
            for name, settings in SWITCHES.items()
        }
        samples = in_turns(runs, repeat)
        best = {name: min(it.ns_per_flit_hop for it in samples[name]) * flits for name in runs}
        for name, cost in best.items():
            ratio = cost / best["tiled"]
            print(
                f"{flits:3} flits  {name:<26}{cost:6.0f} ns per packet-hop {ratio:5.2f}", flush=True
            )


def largest(groups: int) -> None:
    """With and without flow state, which would take terabytes if every pair had some."""
    for control in ("slingshot", "none"):
        settings = [f"network.topology.groups={groups}", f"{_CONTROL}={control}"]
        cost, summary = ours.summarise("slingshot-max", None, *settings)
        endpoints = summary["network"]["endpoints"]
        print(
            f"{endpoints:,} endpoints, control {control:<10}{cost.peak_bytes / 1e9:6.2f} GB, "
            f"{cost.wall_seconds:5.0f} s for {summary['engine']['simulated_ns'] / 1e3:.1f} us",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_repeat(parser)
    parser.add_argument("--groups", type=int, metavar="N", help="shrink both networks")
    options = parser.parse_args()
    packet_hops(options.groups or 56, options.repeat)
    largest(options.groups or 545)


if __name__ == "__main__":
    run_main(main)
