"""Figure 8: Piggyback routing of requests and replies (section V-C)."""

from flitwise._papers.flexvc.runs import (
    OF_LOAD,
    claim_percent,
    draw_curves,
    gain,
    largest,
    saturate,
)
from flitwise._papers.flexvc.scenes import MIN_VCS, VAL_VCS, Setup
from flitwise.study import AtLeast, Claim, Study

_FIXED = [Setup("Baseline", VAL_VCS, VAL_VCS, "piggyback", it) for it in ("vc", "port")]
_FLEXIBLE = [
    Setup("FlexVC", VAL_VCS, MIN_VCS, "piggyback", sensing, only_minimal)
    for only_minimal in (False, True)
    for sensing in ("vc", "port")
]
_ALL = [*_FIXED, *_FLEXIBLE]


def run(study: Study) -> None:
    minimal = [*_ALL, Setup("Baseline", MIN_VCS, MIN_VCS)]
    valiant = [*_ALL, Setup("Baseline", VAL_VCS, VAL_VCS, "valiant")]
    draw_curves(study, 8, {"UN": minimal, "BURSTY-UN": minimal, "ADV": valiant}, "Piggyback")

    runs = saturate(study, 8, dict.fromkeys(("UN", "ADV"), (*_FIXED, _FLEXIBLE[-1])))
    baseline = {it: largest([runs.accepted(it, setup) for setup in _FIXED]) for it in runs.cases}
    ours = {traffic: runs.accepted(traffic, _FLEXIBLE[-1]) for traffic in runs.cases}
    what = "minCred per port over the better baseline"
    claim_percent(study, "Figure 8a", f"UN, gain of {what}", 20.4, gain(ours["UN"], baseline["UN"]))
    # "Competitive": behind by no more than the margin of a load.
    lead = ours["ADV"] - baseline["ADV"]
    study.claim(Claim("Figure 8c", f"ADV, lead of {what}", AtLeast(-OF_LOAD.amount), lead))
