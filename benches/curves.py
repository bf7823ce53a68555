"""Draws Flitwise's curves of latency and throughput beside BookSim's, on three networks.

BookSim's figures are on record in curves.json. With its binary they are measured anew.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import flitwise as fw
from harness.measure import executable, run_main
from peers import booksim

RECORD = Path(__file__).with_suffix(".json")
SEEDS = (1, 2, 3)
NETWORKS: dict[str, dict[str, object]] = {
    "One router, 16 ports": {"topology": "fly", "k": 16, "n": 1, "routing_function": "dest_tag"},
    "Torus, 8 \N{MULTIPLICATION SIGN} 8": {
        "topology": "torus",
        "k": 8,
        "n": 2,
        "routing_function": "dim_order",
    },
    "Dragonfly, 72 endpoints": {
        "topology": "dragonflynew",
        "k": 2,
        "n": 1,
        "routing_function": "min",
        "num_vcs": 2,
        "vc_buf_size": 256,
    },
}
_COMMON: dict[str, object] = {
    "num_vcs": 4,
    "vc_buf_size": 8,
    "traffic": "uniform",
    "packet_size": 4,
    "injection_rate_uses_flits": 1,
    "warmup_periods": 1,
    "sample_period": 3000,
    "max_samples": 4,
}
SHARES = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9)
"""The loads of a curve, as parts of BookSim's saturation throughput."""
OVERLOAD = 1.0

Curve = dict[str, list[float]]
"""`loads` and their `latencies`, and the one `throughput`."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--booksim", type=executable, metavar="PATH", help="renews the record")
    parser.add_argument("--figure", type=Path, metavar="FILE", help="draws the curves")
    options = parser.parse_args()
    if options.booksim:
        measured = {name: curve(name, None, options.booksim) for name in NETWORKS}
        RECORD.write_text(json.dumps(measured, indent=1) + "\n")
    theirs = recorded()
    ours = {name: curve(name, theirs[name]["loads"]) for name in NETWORKS}
    print(f"Flitwise over BookSim: latency at {SHARES} of saturation, then throughput")
    for name in NETWORKS:
        print(f"{name:<26}", *(f"{gap:+7.1%}" for gap in gaps(ours[name], theirs[name])))
    if options.figure:
        draw(ours, theirs, options.figure)


def recorded() -> dict[str, Curve]:
    return dict(json.loads(RECORD.read_text("utf-8")))


def gaps(ours: Curve, theirs: Curve) -> list[float]:
    pairs = (zip(ours[key], theirs[key], strict=True) for key in ("latencies", "throughput"))
    return [own / other - 1 for each in pairs for own, other in each]


def curve(name: str, loads: list[float] | None, binary: Path | None = None) -> Curve:
    """Our own, or that of BookSim's `binary`. By default the loads follow from its throughput."""
    throughput = _point(name, OVERLOAD, binary)[1]
    loads = loads or [round(share * throughput, 3) for share in SHARES]
    latencies = [round(_point(name, load, binary)[0], 2) for load in loads]
    return {"loads": loads, "latencies": latencies, "throughput": [round(throughput, 4)]}


def _point(name: str, load: float, binary: Path | None) -> tuple[float, float]:
    """The mean packet latency and the accepted load, over the seeds."""
    settings = _COMMON | NETWORKS[name] | {"injection_rate": load}
    if load == OVERLOAD:
        settings |= {"sim_type": "throughput", "latency_thres": -1.0, "max_samples": 2}
    runs = []
    with TemporaryDirectory() as folder:
        for seed in SEEDS:
            config = booksim.write_settings(settings | {"seed": seed}, Path(folder))
            runs.append(booksim.latency_and_accepted(binary, config) if binary else _own(config))
    return fmean(run[0] for run in runs), fmean(run[1] for run in runs)


def _own(config: Path) -> tuple[float, float]:
    job = fw.run(config, threads=1).summary["jobs"]["main"]
    return job["packet_latency_ns"]["mean"], job["accepted"]


def draw(ours: dict[str, Curve], theirs: dict[str, Curve], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 2.8), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(NETWORKS)).flat, NETWORKS, strict=True):
        for label, drawn, style in (("BookSim", theirs, "C1o"), ("Flitwise", ours, "C0-")):
            axes.plot(drawn[name]["loads"], drawn[name]["latencies"], style, label=label)
            axes.axvline(drawn[name]["throughput"][0], color=style[:2], linestyle=":")
        axes.set(title=name, xlabel="Offered load", xlim=(0, None))
        axes.set_ylim(0, 1.15 * max(theirs[name]["latencies"]))
    figure.axes[0].set_ylabel("Mean packet latency (cycles)")
    figure.axes[0].legend(frameon=False)
    figure.savefig(file, dpi=110)


if __name__ == "__main__":
    run_main(main)
