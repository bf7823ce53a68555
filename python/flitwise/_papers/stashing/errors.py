"""Beyond the paper: goodput and tail latency when links lose packets."""

from flitwise._papers.stashing.scenes import groups, window
from flitwise.study import Study

_RATE = "network.errors.link_loss.default"
_NO_STASH = {"network.switch.stash.use": "none"}
_REPAIRS = {
    "stash": {},
    "endpoint": _NO_STASH | {"network.endpoint.retransmit": True},
    "link": _NO_STASH | {"network.links.retry": True},
}


def run(study: Study) -> None:
    rates = [1e-5, 1e-3, 1e-1] if study.quick else [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1]
    config = {
        "include": "stashing",
        "network.topology.groups": groups(study, in_paper=False),
        # The stash cannot cover endpoint links, so they are spared for all.
        "network.errors.link_loss": {"endpoint": 0, "default": 0},
        "variants": _REPAIRS,
    } | (window(6, 10) if study.quick else window(20, 40))
    runs = study.sweep("errors", config, {"variant": _REPAIRS.keys(), _RATE: rates})
    figure = runs.plot("compare", x=_RATE, y="goodput_gbps,p999")
    figure.axes[-1].set_xlabel("Chance of loss on each link")
    study.figure("errors", figure, "Not in the paper: three ways to repair loss, at load 0.4")
