"""The parking lot (section IV-B): senders along a chain share the link at its end."""

from flitwise import Point
from flitwise._papers.supersim.scenes import torus, window
from flitwise._plot.chart import Axis, Chart, Panel, Series, Style, side_by_side
from flitwise._plot.draw import draw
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
    bars = [_shares(point, nth, len(runs.points)) for nth, point in enumerate(runs.points)]
    senders = Axis.of_categories("Links from the exit", [str(it) for it in range(_SENDERS)])
    figure = draw(Chart(senders, [Panel(Axis("Share of the exit's link"), bars)]))
    study.figure("parking-lot", figure, f"The parking lot, with {_SENDERS} senders")

    for arbiter, bound in (("round_robin", AtMost(0.5)), ("age", AtLeast(0.95))):
        least, most = (
            Estimate.of(runs, f"fairness.injected.{end}", {_ARBITER: arbiter})
            for end in ("min", "max")
        )
        what = f"Least / largest share, {arbiter}"
        study.claim(Claim("Parking lot", what, bound, least / most, any_size=True))


def _shares(point: Point, nth: int, count: int) -> Series:
    assert point.result is not None
    injected = point.result.endpoints["injected"].to_pylist()[:_SENDERS][::-1]
    offset, thickness = side_by_side(nth, count)
    places = [distance + offset for distance in range(_SENDERS)]
    label = str(point.values[_ARBITER])
    return Series("columns", label, Style.nth(nth), places, injected, thickness=thickness)
