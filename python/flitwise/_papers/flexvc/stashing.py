"""Beyond the paper: FlexVC in the stashing switch, whose ports keep little of their buffers."""

from flitwise._papers.flexvc.runs import ACCEPTED, curves
from flitwise._papers.flexvc.scenes import LOAD, Pair, Settings, window
from flitwise._papers.stashing.scenes import GROUP_ENDPOINTS, groups
from flitwise._plot.chart import Axis, Chart, Panel
from flitwise._plot.draw import draw
from flitwise.study import Estimate, Study

_SHARE = "network.switch.stash.share.local"
_PATTERN = "jobs.main.pattern"
_PATTERNS = {"UN": "uniform", "ADV": "next_group"}
_SETUPS = {
    f"{name} {vcs}": {"network.vc_policy": policy, "network.vcs": vcs.by_link()}
    for name, policy, vcs in [
        ("Baseline", "fixed_order", Pair(6, 2)),
        ("FlexVC", "flexvc", Pair(6, 2)),
        ("FlexVC", "flexvc", Pair(3, 2)),
    ]
}


def run(study: Study) -> None:
    shares = [0.5, 0.875] if study.quick else [0, 0.25, 0.5, 0.75, 0.875, 0.9]
    count = groups(study, in_paper=False)
    span = window(4000, 6000) if study.quick else window(10_000, 20_000)
    settings = span | {"network.topology.groups": count, LOAD: 1.0}
    vary: Settings = {_PATTERN: _PATTERNS.values(), "setup": list(_SETUPS), _SHARE: shares}
    runs = study.sweep("stashing", "stashing", vary, define={"setup": _SETUPS.get}, set=settings)

    def accepted(pattern: str, setup: str) -> list[Estimate]:
        points = ({_PATTERN: pattern, "setup": setup, _SHARE: share} for share in shares)
        return [Estimate.of(runs, "accepted", point) for point in points]

    panels = [
        Panel(
            Axis(f"{ACCEPTED}, {traffic}", "linear"),
            curves(shares, {setup: accepted(pattern, setup) for setup in _SETUPS}),
        )
        for traffic, pattern in _PATTERNS.items()
    ]
    size = f"{count * GROUP_ENDPOINTS:,} endpoints"
    note = f"PAR6/2 and retransmission at full load, {size}."
    figure = draw(Chart(Axis("Share of a local port's buffers in the stash"), panels, [note]))
    study.figure("stashing", figure, f"Beyond the paper: FlexVC in the stashing switch, {size}")
