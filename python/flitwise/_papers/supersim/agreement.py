"""Saturation throughput beside that of SuperSim itself (2ee12fe), on networks small enough for it.

Each case is measured as SuperSim's was: flits delivered within a window, at full load from an
empty start.
"""

from typing import NamedTuple

from flitwise._papers.supersim import scenes
from flitwise._papers.supersim.scenes import Settings, window
from flitwise.study import AtMost, Claim, Estimate, Study


class Case(NamedTuple):
    settings: Settings
    supersim: float
    paper: float | None = None


def _late(delay_ns: int, end_ns: int) -> Settings:
    return window(1250, end_ns) | {"network.switch.sensor.delay": f"{delay_ns} ns"}


def _sensing(per: str, counts: str, pattern: str = "uniform") -> Settings:
    return {"network.switch.sensor": {"per": per, "counts": counts}, "jobs.main.pattern": pattern}


def _flow(vcs: int, flits: int, name: str, start_ns: int, end_ns: int) -> Settings:
    size = {"network.max_packet": f"{flits} flits"}
    return scenes.torus_vcs(vcs) | scenes.flow_control(name) | size | window(start_ns, end_ns)


_BOTH = "output_and_downstream"
_CLOS = {
    f"delay {delay} ns": Case(_late(delay, end), supersim, paper)
    for delay, end, supersim, paper in [
        (1, 2000, 0.903, 0.9),
        (2, 1875, 0.903, 0.9),
        (4, 1750, 0.792, 0.75),
        (8, 2000, 0.477, 0.4),
    ]
}
_BUTTERFLY = {
    f"{pattern}, {per}, {counts}": Case(_sensing(per, counts, pattern) | window(2500, 4000), theirs)
    for pattern, per, by_source in [
        ("uniform", "vc", (0.746, 0.721, 0.731)),
        ("uniform", "port", (0.797, 0.792, 0.791)),
        ("bit_complement", "vc", (0.482, 0.491, 0.488)),
        ("bit_complement", "port", (0.291, 0.334, 0.351)),
    ]
    for counts, theirs in zip(("output", "downstream", _BOTH), by_source, strict=True)
}
_LARGER_BUTTERFLY = {
    f"uniform, {per}, {_BOTH}": Case(_sensing(per, _BOTH) | window(1750, 2500), theirs)
    for per, theirs in (("vc", 0.726), ("port", 0.780))
}
_TORUS = {
    f"{vcs} VCs, {flits} flits, {name}": Case(_flow(vcs, flits, name, *span), theirs)
    for vcs, flits, span, by_flow_control in [
        (2, 1, (2500, 4000), (0.400, 0.400, 0.400)),
        (2, 32, (3000, 6000), (0.562, 0.552, 0.568)),
        (8, 1, (2500, 3000), (0.883,)),
        (8, 32, (3000, 6000), (0.844, 0.862, 0.857)),
    ]
    for name, theirs in zip(scenes.SWITCHING, by_flow_control, strict=False)
} | {
    "2 VCs, 1 flits, FB, round-robin": Case(
        _flow(2, 1, "FB", 3000, 6000) | {"network.switch.arbiter": "round_robin"}, 0.210
    )
}
NETWORKS = {
    "clos-512": (scenes.folded_clos(16), _CLOS),
    "butterfly-64": (scenes.flattened_butterfly(8), _BUTTERFLY),
    "butterfly-256": (scenes.flattened_butterfly(16), _LARGER_BUTTERFLY),
    "torus-64": (scenes.torus([8, 8]), _TORUS),
}


def run(study: Study) -> None:
    ours = {name: _measure(study, name, *network) for name, network in NETWORKS.items()}
    rows = [
        [f"{name}: {label}", case.paper, case.supersim, round(ours[name][label], 3)]
        for name, (_, cases) in NETWORKS.items()
        for label, case in cases.items()
    ]
    header = ["Case", "Paper", "SuperSim", "Ours"]
    study.table("agreement", header, rows, "Saturation throughput beside SuperSim's own")

    def gains(pattern: str, better: str, worse: str) -> list[float]:
        """In percent, of SuperSim and ours, over the three sources."""
        theirs = {label: case.supersim for label, case in _BUTTERFLY.items()}
        totals = [
            [
                sum(v for label, v in values.items() if label.startswith(f"{pattern}, {per}"))
                for per in (better, worse)
            ]
            for values in (theirs, ours["butterfly-64"])
        ]
        return [round(100 * (high / low - 1), 1) for high, low in totals]

    departures: list[list[str | float]] = [
        ["uniform: by port over by VC", 31.6, *gains("uniform", "port", "vc")],
        ["bit_complement: by VC over by port", 3.33, *gains("bit_complement", "vc", "port")],
    ]
    caption = "Figure 10's gains in percent: the paper's 1,024 endpoints, and both simulators' 64"
    study.table("agreement-gains", header, departures, caption)

    for name, (_, cases) in NETWORKS.items():
        gap = max(abs(ours[name][label] - case.supersim) for label, case in cases.items())
        what = f"Largest gap in saturation throughput, {name}"
        study.claim(Claim("SuperSim's results", what, AtMost(0.05), Estimate(gap), any_size=True))


def _measure(study: Study, name: str, config: Settings, cases: dict[str, Case]) -> dict[str, float]:
    labels = list(cases)
    define = {"case": lambda number: cases[labels[number]].settings}
    runs = study.sweep(f"agreement-{name}", config, {"case": range(len(labels))}, define=define)
    return {
        label: Estimate.of(runs, "accepted", {"case": number}).value or 0
        for number, label in enumerate(labels)
    }
