"""Figure 10: UGAL under six ways to count congestion (section VI-B)."""

from statistics import fmean

from flitwise._papers.supersim.scenes import LOAD, flattened_butterfly, window
from flitwise.study import Claim, Estimate, Study

_PER, _COUNTS = "network.switch.sensor.per", "network.switch.sensor.counts"
_SOURCES = ["output", "downstream", "output_and_downstream"]


def run(study: Study) -> None:
    uniform = _part(study, "a", "uniform", [0.1, 0.3, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85])
    gain = Estimate(uniform["port"] / uniform["vc"])
    study.claim(Claim("Figure 10a", "Throughput, by port / by VC", 1.316, gain))
    adverse = _part(study, "b", "bit_complement", [0.05 * step for step in range(1, 11)])
    gain = Estimate(adverse["vc"] / adverse["port"])
    study.claim(Claim("Figure 10b", "Throughput, by VC / by port", 1.0333, gain))


def _part(study: Study, part: str, pattern: str, loads: list[float]) -> dict[str, float]:
    """Returns the mean saturation throughput of sensing by port, and by VC."""
    config, name = flattened_butterfly(8 if study.quick else 32), f"figure-10{part}"
    span = window(2000, 3000) if study.quick else window(4000, 8000)
    settings = span | {"jobs.main.pattern": pattern}
    vary = {_PER: ["port", "vc"], _COUNTS: _SOURCES}
    loads = [round(load, 2) for load in (loads[::3] if study.quick else loads)]
    runs = study.sweep(name, config, {**vary, LOAD: loads}, set=settings, skip_saturated=True)
    figure = runs.plot("load-latency", y="packet.mean", by=_COUNTS)
    study.figure(name, figure, f"Figure 10{part}: {pattern} traffic")

    overload = study.sweep(f"{name}-overload", config, vary, set=settings)
    accepted = {
        per: [
            Estimate.of(overload, "accepted", {_PER: per, _COUNTS: counts}).value or 0
            for counts in _SOURCES
        ]
        for per in vary[_PER]
    }
    caption = f"Figure 10{part}: saturation throughput under {pattern} traffic"
    rows = [[per, *values] for per, values in accepted.items()]
    study.table(f"{name}-throughput", ["Per", *_SOURCES], rows, caption)
    return {per: fmean(values) for per, values in accepted.items()}
