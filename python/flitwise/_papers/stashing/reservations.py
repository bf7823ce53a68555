"""Beyond the paper: ECN against both reservation protocols, from the onset of hotspots."""

from flitwise._papers.stashing.scenes import groups, hotspots, window
from flitwise.study import Study

_MESSAGE = "jobs.aggressor.message"
_NO_ECN = {"network.endpoint.congestion_control": "none"}
_CONTROLS = {
    "ecn": {"network.switch.stash.use": "none"},
    "ecn_and_stash": {"network.switch.stash.use": "congestion"},
    "srp": _NO_ECN | {"network.switch.stash.use": "srp"},
    "lhrp": _NO_ECN | {"network.switch.stash.use": "lhrp"},
}


def run(study: Study) -> None:
    sizes = [1, 16] if study.quick else [1, 4, 16, 64]
    config = {"include": "hotspots", "variants": _CONTROLS, "jobs.aggressor.arrivals": "periodic"}
    settings = hotspots(groups(study, in_paper=False), 4) | window(4, 16 if study.quick else 44)
    vary = {"variant": _CONTROLS.keys(), _MESSAGE: [f"{size} packets" for size in sizes]}
    runs = study.sweep("reservations", config, vary, set=settings)
    figure = runs.plot(
        "compare", x=_MESSAGE, y="jobs.victim.network_latency_ns.p999,jobs.aggressor.accepted"
    )
    figure.axes[0].set_ylabel("Victim's p99.9 (ns)")
    figure.axes[1].set_ylabel("Load of a hot sender")
    study.figure("reservations", figure, "Not in the paper: ECN, SRP and LHRP under 4:1 hotspots")
