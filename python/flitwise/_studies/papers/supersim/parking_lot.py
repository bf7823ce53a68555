"""The parking lot (section IV-B): senders along a chain share the link at its end."""

from flitwise._studies.papers.supersim.scenes import torus, window
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Study

_ARBITER = "network.switch.arbiter"
_SENDERS = 6


def run(study: Study) -> None:
    config = torus([_SENDERS], vcs=1)
    config["network"]["topology"] = {"kind": "parking_lot", "switches": _SENDERS}
    del config["network"]["routing"]
    settings = window(20_000, 40_000) | {
        "network.max_packet": "8 flits",
        "jobs.main.pattern": {"kind": "hotspot", "targets": _SENDERS},
    }
    runs = study.sweep("parking-lot", config, {_ARBITER: ["round_robin", "age"]}, set=settings)
    figure = runs.plot("compare", y="fairness.injected.min,fairness.injected.max")
    for axes, which in zip(figure.axes, ("Least", "Most"), strict=True):
        axes.set_ylabel(f"{which} that a sender gets")
    study.figure("parking-lot", figure, f"The parking lot, with {_SENDERS} senders")

    for arbiter, bound in (("round_robin", AtMost(0.5)), ("age", AtLeast(0.95))):
        least, most = (
            Estimate.of(runs, f"fairness.injected.{end}", {_ARBITER: arbiter})
            for end in ("min", "max")
        )
        what = f"Least / largest share, {arbiter}"
        study.claim(Claim("Parking lot", what, bound, least / most, any_size=True))
