"""Beyond the paper: FlexVC and minCred under UGAL on a Slim Fly, its future work (VI-E)."""

from flitwise._papers.flexvc.runs import ACCEPTED, OFFERED, curves, loads
from flitwise._papers.flexvc.scenes import LOAD, Pair, Settings, port_buffers, window
from flitwise._plot.chart import Axis, Chart, Panel
from flitwise._plot.draw import draw
from flitwise.study import Estimate, Study


def _setup(policy: str, vcs: int, per: str = "port", only_minimal: bool = False) -> Settings:
    return {
        "network.vc_policy": policy,
        "network.vcs": {"local": vcs, "global": vcs},
        "network.switch.sensor": {"per": per, "only_minimal": only_minimal},
    }


_SETUPS = {
    "Baseline 4 per-VC": _setup("fixed_order", 4, "vc"),
    "Baseline 4 per-port": _setup("fixed_order", 4),
    "FlexVC 4": _setup("flexvc", 4),
    "FlexVC 4 minCred": _setup("flexvc", 4, only_minimal=True),
    "FlexVC 3 minCred": _setup("flexvc", 3, only_minimal=True),
}
_BY_DISTANCE = {"kind": "shortest_path", "layer_per_hop": True, "choice": "spray"}


def run(study: Study) -> None:
    # Half as many nodes on a router as it has links to others.
    q, nodes = (5, 3) if study.quick else (11, 8)
    topology = {"kind": "slim_fly", "q": q, "endpoints_per_switch": nodes}
    settings = {
        "network.topology": topology,
        "network.routing": {"kind": "ugal", "threshold": "3 packets", "over": _BY_DISTANCE},
        **port_buffers(Pair(192, 1056)),
        **window(2000, 4000),
    }
    # All nodes of a router send to those of the next, over one minimal path.
    patterns = {"UN": "uniform", "ADV": {"kind": "other_group", "size": nodes, "group": 1}}
    define = {"traffic": lambda it: {"jobs.main.pattern": patterns[it]}, "setup": _SETUPS.get}
    offered = loads(study)
    vary: Settings = {"traffic": list(patterns), "setup": list(_SETUPS), LOAD: offered}
    runs = study.sweep("slim-fly", "flexvc", vary, define=define, set=settings)

    def accepted(traffic: str, setup: str) -> list[Estimate]:
        points = ({"traffic": traffic, "setup": setup, LOAD: load} for load in offered)
        return [Estimate.of(runs, "accepted", point) for point in points]

    panels = [
        Panel(
            Axis(f"{ACCEPTED}, {traffic}"),
            curves(offered, {setup: accepted(traffic, setup) for setup in _SETUPS}),
        )
        for traffic in patterns
    ]
    size = f"a Slim Fly of {2 * q * q * nodes:,} nodes"
    figure = draw(
        Chart(Axis(OFFERED), panels, [f"UGAL on {size}, with the same buffer for each port."])
    )
    study.figure("slim-fly", figure, f"Beyond the paper: FlexVC and minCred on {size}")
