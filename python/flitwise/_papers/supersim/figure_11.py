"""Figures 11 and 12: three kinds of flow control on a torus (section VI-C)."""

from typing import Any

from flitwise._papers.supersim.scenes import (
    LOAD,
    SWITCHING,
    flow_control,
    torus,
    torus_vcs,
    window,
)
from flitwise.study import AtMost, Claim, Estimate, Study

_SIZE = "network.max_packet"
_DEFINE = {"vcs": torus_vcs, "flow_control": flow_control}


def run(study: Study) -> None:
    shape = [8, 8] if study.quick else [8, 8, 8, 8]
    _throughput(study, shape)
    _latency(study, shape)


def _throughput(study: Study, shape: list[int]) -> None:
    vcs, sizes = ([2, 8], [1, 32]) if study.quick else ([2, 4, 8], [1, 2, 4, 8, 16, 32])
    vary: dict[str, Any] = {
        "vcs": vcs,
        "flow_control": list(SWITCHING),
        _SIZE: [f"{size} flits" for size in sizes],
    }
    span = window(1000, 2000) if study.quick else window(2000, 3000)
    runs = study.sweep("figure-11", torus(shape), vary, define=_DEFINE, set=span)
    for count in vcs:
        part = {2: "a", 4: "b", 8: "c"}[count]
        figure = runs.plot("compare", x=_SIZE, y="accepted", where={"vcs": count})
        figure.axes[0].set(xlabel="Message (flits)", ylabel="Saturation throughput", ylim=(0, 1))
        study.figure(f"figure-11{part}", figure, f"Figure 11{part}: {count} VCs")

    def spread(count: int, size: int) -> float:
        points = [{"vcs": count, "flow_control": it, _SIZE: f"{size} flits"} for it in SWITCHING]
        accepted = [Estimate.of(runs, "accepted", point).value or 0 for point in points]
        return min(accepted) / max(accepted)

    single = Estimate(min(spread(count, 1) for count in vcs))
    what = "Throughput, worst / best flow control"
    study.claim(Claim("Figure 11", f"{what}, single flits", 1, single, any_size=True))
    worst = Estimate(min(spread(count, size) for count in vcs for size in sizes))
    study.claim(Claim("Figure 11", f"{what}, where they differ most", 1, worst))


def _latency(study: Study, shape: list[int]) -> None:
    loads = [0.1, 0.6] if study.quick else [0.05, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85]
    vary: dict[str, Any] = {"flow_control": list(SWITCHING), LOAD: loads}
    settings = window(1500, 3500) | {_SIZE: "32 flits"}
    define = {"flow_control": flow_control}
    config = torus(shape, vcs=8)
    runs = study.sweep("figure-12", config, vary, define=define, set=settings, skip_saturated=True)
    figure = runs.plot("load-latency", y="packet.mean")
    study.figure("figure-12", figure, "Figure 12: 8 VCs, and messages of 32 flits")

    mean = {
        it: Estimate.of(runs, "packet.mean", {"flow_control": it, LOAD: 0.6}) for it in SWITCHING
    }
    for better, worse in (("FB", "WTA"), ("WTA", "PB")):
        what = f"Latency at 0.6, {better} / {worse}"
        study.claim(Claim("Figure 12", what, AtMost(1), mean[better] / mean[worse]))
