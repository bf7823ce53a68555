"""Figure 5: oblivious routing, with the same buffer for each VC (section V-A)."""

from flitwise._papers.flexvc.runs import (
    Runs,
    claim_load,
    claim_percent,
    draw_curves,
    gain,
    saturate,
)
from flitwise._papers.flexvc.scenes import LOAD, MIN_VCS, VAL_VCS, Pair, Scale, Setup
from flitwise.study import Study

_MOST_VCS = Pair(8, 4)
_MINIMAL = [
    Setup("Baseline", MIN_VCS),
    Setup("DAMQ", MIN_VCS),
    *(Setup("FlexVC", vcs) for vcs in (MIN_VCS, VAL_VCS, _MOST_VCS)),
]
_VALIANT = [
    Setup("Baseline", VAL_VCS, routing="valiant"),
    Setup("DAMQ", VAL_VCS, routing="valiant"),
    *(Setup("FlexVC", vcs, routing="valiant") for vcs in (VAL_VCS, _MOST_VCS)),
]
CASES = {"UN": _MINIMAL, "BURSTY-UN": _MINIMAL, "ADV": _VALIANT}
# Not in the paper's figure: its simulator cannot fall back.
_OPPORTUNISTIC = Setup("FlexVC", Pair(3, 2), routing="valiant")


def run(study: Study) -> None:
    cases = CASES | {"ADV": [*_VALIANT, _OPPORTUNISTIC]}
    draw_curves(study, 5, cases, "oblivious routing")
    runs = saturate(study, 5, {"UN": _MINIMAL, "BURSTY-UN": _MINIMAL[::4], "ADV": _VALIANT[-1:]})

    for setup, paper in zip(_MINIMAL, (0.70, 0.70, 0.75, 0.85, 0.90), strict=True):
        claim_load(study, "Figure 5a", f"UN, {setup}", paper, runs.accepted("UN", setup))
    for setup, paper in zip(runs.cases["BURSTY-UN"], (0.47, 0.70), strict=True):
        claim_load(
            study, "Figure 5b", f"BURSTY-UN, {setup}", paper, runs.accepted("BURSTY-UN", setup)
        )
    _claim_bursty_latency(study)
    claim_load(study, "Figure 5c", f"ADV, {_VALIANT[-1]}", 0.49, runs.accepted("ADV", _VALIANT[-1]))


def _claim_bursty_latency(study: Study) -> None:
    # Below saturation the network settles sooner.
    scale = Scale.of_claims(study)._replace(start=3000, end=6000)
    runs = Runs(study, "figure-5-latency", scale, {"BURSTY-UN": _MINIMAL}, (LOAD, [0.4]))
    base, *others = (runs.latency("BURSTY-UN", setup, 0.4) for setup in _MINIMAL)
    for setup, ours, paper in zip(_MINIMAL[1:], others, (-4.7, -10.1, -19.3, -21.7), strict=True):
        claim_percent(study, "Figure 5b", f"Latency at 0.4, {setup}", paper, gain(ours, base))
