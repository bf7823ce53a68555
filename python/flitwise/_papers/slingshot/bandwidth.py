"""Figure 6: the bandwidth of all of Shandy."""

from typing import Any

from flitwise import Result, check
from flitwise._papers.slingshot.scenes import (
    Job,
    System,
    collective,
    fitted,
    load_between,
    shuffled,
    size_axis,
    sized,
    skeleton,
)
from flitwise._plot.chart import GUIDE, Axis, Chart, Panel, Series, Style
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Margin, Study

# MPICH's all-to-all forwards blocks up to this size, so only a whole one has a bandwidth.
_BRUCK = 256
# Up to this size it sends to so many peers at a time.
_BATCHED, _BATCH = 32 << 10, 32
_LINK_TB_PER_S = 0.025
_NIC_TB_PER_S = 0.0125
_EXACT = Margin(0, "links are counted")


def run(study: Study) -> None:
    system = System.slingshot(study, "shandy")
    found = check(system.config, set={"jobs.main": skeleton("ping_pong")})
    facts, nodes = found["topology"], sized(study, 1024, 128)
    ends, across, groups = (
        int(facts[it]) for it in ("global link ends", "bisection links", "groups")
    )
    peaks = {
        "All-to-all": min(
            ends * _LINK_TB_PER_S * groups / (groups - 1), found["endpoints"] * _NIC_TB_PER_S
        ),
        "Bisection": 2 * across * _LINK_TB_PER_S,
    }
    sizes = sized(study, [8, _BRUCK, 512, 4 << 10, 32 << 10, 128 << 10], [8, 32 << 10])
    points = [
        (test, per_node, size)
        for test in peaks
        for per_node in sized(study, (2, 8), (2,))
        for size in sizes
        # It would take a quarter of the whole study's time.
        if (test, per_node, size) != ("All-to-all", 8, _BRUCK)
    ]
    cases = {str(point): _jobs(*point, nodes, _span_us(study, *point[1:])) for point in points}
    runs = system.sweep(study, "figure-6", cases)
    curves: dict[tuple[str, int], dict[int, float]] = {}
    for test, per_node, size in points:
        result = runs[str((test, per_node, size))]
        rate = _bandwidth(result, size, _span_us(study, per_node, size), found["endpoints"])
        curves.setdefault((test, per_node), {})[size] = rate

    series = [
        Series("curve", f"{test}, {per_node} per node", Style.nth(nth), [*y], [*y.values()])
        for nth, ((test, per_node), y) in enumerate(curves.items())
    ]
    series += [Series("line", "Peaks", GUIDE, sizes, [it] * len(sizes)) for it in peaks.values()]
    figure = draw(Chart(size_axis(sizes), [Panel(Axis("Bandwidth (TB/s)"), series)]))
    study.figure("figure-6", figure, f"{fitted(6)}: all-to-all and bisection bandwidth")

    where, few = fitted(6), curves["All-to-all", 2]
    best = max(max(y.values()) for (test, _), y in curves.items() if test == "All-to-all")
    study.claim(Claim(where, "Links across a bisection", 128, Estimate(across), _EXACT))
    study.claim(Claim(where, "Global link ends", 448, Estimate(ends), _EXACT))
    share = Estimate(best / peaks["All-to-all"])
    study.claim(Claim(where, "All-to-all / its peak", AtLeast(0.9), share))
    if _BRUCK in few:
        drop = Estimate(few[512] / few[_BRUCK])
        study.claim(Claim(where, "All-to-all, 512 B / 256 B", AtMost(1), drop))


def _span_us(study: Study, per_node: int, size: int) -> int:
    """For several batches, since in each the messages that stay in their group arrive first."""
    batch = per_node * size * (_BATCH if size <= _BATCHED else 2)
    return sized(study, max(round(3 * batch / _NIC_TB_PER_S / 1e6), 40), 60)


def _jobs(test: str, per_node: int, size: int, nodes: int, span_us: int) -> dict[str, Any]:
    job: Job = skeleton("bisection", message=f"{size} B") | {"placement": {"per_node": per_node}}
    if test == "All-to-all":
        job = collective("all_to_all", size) | {"placement": shuffled(range(nodes), per_node)}
        if size <= _BRUCK:
            return {"jobs.main": job}
    clock = skeleton("ping_pong") | {"iterations": 1, "start": f"{span_us} us"}
    return {"jobs": {"main": job | {"until": "clock"}, "clock": clock}}


def _bandwidth(result: Result, size: int, span_us: int, endpoints: int) -> float:
    """Payload in TB/s: of the whole all-to-all, or else in the last three quarters of the span."""
    jobs = result.summary["jobs"]
    job = jobs["main"]
    if "clock" not in jobs:
        return float(job["ranks"] * (job["ranks"] - 1) * size / job["finish_time_ns"] / 1e3)
    load = load_between(result, "main", span_us * 250, span_us * 1000)
    efficiency = job["goodput_gbps"] / 8e3 / (job["accepted"] * _NIC_TB_PER_S)
    return float(load * endpoints * _NIC_TB_PER_S * efficiency)
