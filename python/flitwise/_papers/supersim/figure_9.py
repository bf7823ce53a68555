"""Figure 9: adaptive up-routing whose sensors report late (section VI-A)."""

from flitwise._papers.supersim.scenes import LOAD, folded_clos, window
from flitwise.study import Claim, Estimate, Study

_DELAY = "network.switch.sensor.delay"
_PARTS = {
    # Infinite queues take longer to reach their steady length.
    "a": ("infinite", window(3500, 5000), [0.1, 0.3, 0.5, 0.7, 0.9]),
    "b": ("64 flits", window(2000, 3000), [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]),
}


def run(study: Study) -> None:
    config = folded_clos(8 if study.quick else 32)
    delays = [1, 4, 32] if study.quick else [1, 2, 4, 8, 16, 32]
    vary = {_DELAY: [f"{delay} ns" for delay in delays]}

    throughput = {}
    for part, (size, span, loads) in _PARTS.items():
        settings = span | {"network.switch.output_buffer": size}
        curves = vary | {LOAD: [0.1, 0.4, 0.7] if study.quick else loads}
        runs = study.sweep(f"figure-9{part}", config, curves, set=settings, skip_saturated=True)
        figure = runs.plot("load-latency", y="packet.mean")
        figure.axes[0].set_xlim(0, 1)
        figure.axes[0].set_ylim(bottom=500)
        study.figure(f"figure-9{part}", figure, f"Figure 9{part}: output queues, {size}")
        overload = study.sweep(f"figure-9{part}-overload", config, vary, set=settings)
        throughput[part] = {
            delay: Estimate.of(overload, "accepted", {_DELAY: f"{delay} ns"}) for delay in delays
        }

    header = ["Delay, ns", "Infinite queues", "Queues of 64 flits"]
    rows = [[delay, *(throughput[part][delay].value for part in "ab")] for delay in delays]
    study.table("figure-9-throughput", header, rows, "Figure 9: saturation throughput")
    kept = throughput["a"][32] / throughput["a"][1]
    study.claim(Claim("Figure 9a", "Throughput, delay of 32 ns / 1 ns", 1, kept))
    for delay, paper in ((2, 0.85), (4, 0.35)):
        if delay in delays:
            kept = throughput["b"][delay] / throughput["b"][1]
            study.claim(Claim("Figure 9b", f"Throughput, delay of {delay} ns / 1 ns", paper, kept))
