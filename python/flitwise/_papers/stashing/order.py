"""Beyond the paper: ordered delivery over adaptive routing, with finite reorder buffers."""

from flitwise._papers.stashing.scenes import groups, window
from flitwise.study import Study

_BUFFER = "network.endpoint.reorder_buffer"


def run(study: Study) -> None:
    sizes = [16, 256] if study.quick else [4, 8, 16, 32, 64, 128, 256]
    # Adversarial traffic makes the packets of one message take paths of different lengths.
    job = {"pattern": "next_group", "load": 0.35, "message": "64 packets", "arrivals": "periodic"}
    settings = {
        "network.topology.groups": groups(study, in_paper=False),
        "jobs.main": job | {"ordered": True},
    }
    vary = {_BUFFER: [f"{size} packets" for size in sizes]}
    times = window(6, 10) if study.quick else window(10, 20)
    runs = study.sweep("order", "stashing", vary, set=settings | times)
    figure = runs.plot("compare", x=_BUFFER, y="accepted,retransmissions")
    study.figure("order", figure, "Not in the paper: ordered throughput at an offered load of 0.35")
