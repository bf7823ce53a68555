"""Figures 7 and 9: requests and replies under oblivious routing (sections V-B and VI-A)."""

from statistics import fmean

from flitwise._papers.flexvc.runs import (
    ACCEPTED,
    Runs,
    claim_load,
    claim_percent,
    columns,
    draw_curves,
    gain,
    saturate,
)
from flitwise._papers.flexvc.scenes import MIN_VCS, VAL_VCS, Pair, Scale, Setup
from flitwise._plot.chart import Axis, Chart, Panel
from flitwise._plot.draw import draw
from flitwise.study import AtMost, Claim, Estimate, Study

_BASELINE, _DAMQ = Setup("Baseline", MIN_VCS, MIN_VCS), Setup("DAMQ", MIN_VCS, MIN_VCS)
# Every way to divide 4/2, 5/3 and 6/4 VCs.
_FLEXIBLE = [
    Setup("FlexVC", Pair(2 + requests, 1 + requests), Pair(2 + replies, 1 + replies))
    for requests in range(3)
    for replies in range(3 - requests)
]
_MINIMAL = [_BASELINE, _DAMQ, *_FLEXIBLE]
_VALIANT = [
    Setup("Baseline", VAL_VCS, VAL_VCS, "valiant"),
    Setup("DAMQ", VAL_VCS, VAL_VCS, "valiant"),
    *(
        Setup("FlexVC", requests, replies, "valiant")
        for requests, replies in [
            (VAL_VCS, VAL_VCS),
            (Pair(5, 3), Pair(5, 3)),
            (Pair(6, 4), VAL_VCS),
        ]
    ),
]
_SELECTIONS = ["shortest_queue", "highest", "lowest", "random"]


def run(study: Study) -> None:
    cases = {"UN": _MINIMAL, "BURSTY-UN": _MINIMAL, "ADV": _VALIANT}
    draw_curves(study, 7, cases, "requests and replies")

    runs = saturate(study, 7, {"UN": [_BASELINE, _DAMQ, _FLEXIBLE[0], _FLEXIBLE[-1]]})
    baseline, damq, same, best = (runs.accepted("UN", setup) for setup in runs.cases["UN"])
    claim_load(study, "Figure 7a", f"UN, {_FLEXIBLE[-1]}", 0.85, best)
    claim_percent(study, "Figure 7a", f"Gain of {_FLEXIBLE[0]}", 24.6, gain(same, baseline))
    claim_percent(study, "Figure 7a", "The same over DAMQ", 17.9, gain(same, damq))
    claim_percent(study, "Figure 7a", f"Gain of {_FLEXIBLE[-1]}", 51.8, gain(best, baseline))
    _compare_selections(study)


def _compare_selections(study: Study) -> None:
    along = ("selection", _SELECTIONS)
    runs = Runs(study, "figure-9", Scale.of_curves(study), {"UN": _FLEXIBLE}, along, _select)
    bars = columns(
        {it: [runs.accepted("UN", setup, it) for setup in _FLEXIBLE] for it in _SELECTIONS}
    )
    names = [f"{setup.requests}+{setup.replies}" for setup in _FLEXIBLE]
    vcs = Axis.of_categories("VCs of requests + replies", names)
    note = f"UN at full load, {runs.scale}."
    figure = draw(Chart(vcs, [Panel(Axis(ACCEPTED), bars)], [note]))
    study.figure("figure-9", figure, f"Figure 9: VC selection, {runs.scale}")

    means = [fmean(load or 0 for load in each.y) for each in bars]
    spread = Estimate(100 * (max(means) / min(means) - 1))
    what = f"Best over worst selection on average, {runs.scale}, %"
    study.claim(Claim("Figure 9", what, AtMost(3.4), spread))


def _select(selection: str) -> dict[str, str]:
    return {"network.vc_policy.selection": selection}
