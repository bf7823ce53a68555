"""Figure 8: the latency of services, alone and beside an incast."""

from dataclasses import replace

import numpy as np

from flitwise._papers.slingshot.scenes import System, predicted, sized, times_of
from flitwise._papers.slingshot.victims import TAILBENCH
from flitwise._plot.chart import Axis, Chart, Panel, Series, Style
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Study

# The paper's "no relevant effect" and "severe degradation".
_SLIGHT, _SEVERE = 1.1, 2


def run(study: Study) -> None:
    services = sized(study, TAILBENCH, {"silo": TAILBENCH["silo"]})
    requests, nodes, split = sized(study, (60, 512, 459), (8, 128, 115))
    times = {}
    for system in (System.aries(study), System.slingshot(study, "shandy")):
        lengths = {"iterations": requests, "max_iterations": requests}
        found = system.impact(
            study, "figure-8", services, "incast", nodes=nodes, split=split, **lengths
        )
        for point in found.sweep.points:
            assert point.result is not None
            case = point.values["victim"], system.network, point.values["aggressor"] != "none"
            times[case] = np.sort(times_of(point.result, "victim")) / 1e3

    def curve(service: str, network: str, is_congested: bool) -> Series:
        style = replace(Style.nth(int(network == "Aries"), int(is_congested)), marker=None)
        label = f"{network}, {'incast' if is_congested else 'alone'}"
        shares = (np.arange(requests + 1) / requests).tolist()
        x = times[service, network, is_congested].tolist()
        return Series("steps", label, style, [x[0], *x], shares)

    panels = [
        Panel(Axis(name), [curve(*case) for case in times if case[0] == name]) for name in services
    ]
    notes = ["The share of requests that are answered within a time. Service times are shortened."]
    figure = draw(Chart(Axis("Time of a request (µs)", "log"), panels, notes))
    study.figure("figure-8", figure, f"{predicted(8)}: skeletons of Tailbench")
    rows = [
        [*case, "incast" if is_congested else "none", *np.percentile(row, [50, 95, 99]).round(1)]
        for (*case, is_congested), row in times.items()
    ]
    header = ["Service", "Network", "Aggressor", "Median, us", "p95", "p99"]
    study.table("figure-8", header, rows, f"{predicted(8)}: tails, of {requests} requests each")

    def slowdown(service: str, network: str) -> float:
        return float(times[service, network, True].mean() / times[service, network, False].mean())

    where, worst = predicted(8), max(slowdown(name, "Slingshot") for name in services)
    study.claim(Claim(where, "Worst impact on Slingshot", AtMost(_SLIGHT), Estimate(worst)))
    for name in services:
        if name != "sphinx":
            ours = Estimate(slowdown(name, "Aries"))
            study.claim(Claim(where, f"Impact on {name}, Aries", AtLeast(_SEVERE), ours))
