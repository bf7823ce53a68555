"""Figure 8: a hotspot's load and its switch's stash, averaged over the hotspots."""

import numpy as np
import pyarrow.compute as pc

from flitwise import Result
from flitwise._papers._common import Course, result_of
from flitwise._papers.stashing.scenes import Transient
from flitwise._plot.chart import Axis, Chart, Panel
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Study

# The paper's curve needs more in flight than four of its windows hold, a slower response, and
# links to the hotspot that the victim does not share.
_SLOW = {"network.endpoint.congestion_control": {"window": "12288 flits", "decrease": 0.98}}
_CASES = {"as_stated": {}, "slow_ecn": _SLOW, "slow_ecn_alone": _SLOW | {"jobs.victim.load": 0}}
_SENDERS = 4


def run(study: Study) -> None:
    times = Transient.of(study)
    config = {"include": "hotspots", "variants": _CASES}
    runs = study.sweep("figure-8", config, {"variant": _CASES.keys()}, set=times.settings(study))
    results = {case: result_of(runs, case) for case in _CASES}
    loads = {label: _load(result) for label, result in results.items()}
    pools = {label: _occupancy(result) for label, result in results.items()}
    panels = [
        Panel(Axis(axis), [course.line(name, nth) for nth, (name, course) in enumerate(of.items())])
        for axis, of in [("Injected (flits per cycle)", loads), ("Stash (% of the pool)", pools)]
    ]
    caption = "Figure 8: the load on a hotspot, and the stash of its switch"
    study.figure("figure-8", draw(Chart(Axis("Time (µs)", "linear"), panels)), caption)

    load, pool = loads["as_stated"], pools["as_stated"]
    since_peak = load.times >= load.times[load.values.argmax()]
    halved = load.times[since_peak & (load.values < load.values.max() / 2)]
    claims: list[tuple[str, AtLeast | AtMost | float, float | None]] = [
        (
            "Time until the load has halved, µs",
            12,
            halved[0] - times.onset if len(halved) else None,
        ),
        ("Fullest stash, %", AtLeast(90), pool.values.max()),
        ("Final load, flits per cycle", 1, load.mean(times.recovered, times.end)),
        ("Final stash, %", AtMost(5), pool.mean(times.recovered, times.end)),
    ]
    for what, paper, ours in claims:
        study.claim(Claim("Figure 8", what, paper, Estimate(ours)))


def _load(result: Result) -> Course:
    times, of_sender = Course.of(result, "aggressor", "injected")
    return Course(times, _SENDERS * of_sender)


def _occupancy(result: Result) -> Course:
    ranks = result.endpoints.filter(pc.field("job") == "aggressor")
    hot = ranks["switch"].to_numpy()[ranks["rank"].to_numpy() % (_SENDERS + 1) == 0]
    pool = np.mean(result.switches["stash_flits"].to_numpy()[hot])
    readings = result.stashes.filter(pc.field("switch").isin(hot)).group_by("time_ns")
    means = readings.aggregate([("occupancy_flits", "mean")]).sort_by("time_ns")
    percent = 100 * means["occupancy_flits_mean"].to_numpy() / pool
    return Course(means["time_ns"].to_numpy() / 1000, percent)
