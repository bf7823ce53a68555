"""Figure 10: how much of a shared buffer each VC should have to itself (section VI-C)."""

from collections.abc import Sequence

from flitwise import Result
from flitwise._papers.flexvc.runs import ACCEPTED, OFFERED, curves, loads
from flitwise._papers.flexvc.scenes import LOAD, Pair, Scale, port_buffers
from flitwise._plot.chart import Axis, Chart, Panel
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, Claim, Estimate, Study

_PRIVATE = "network.switch.damq.private.local"
_SHARES = [0, 0.25, 0.5, 0.75, 1]


def run(study: Study) -> None:
    scale, offered = Scale.of_curves(study), loads(study)
    results = _measure(study, "figure-10", scale, offered)
    by_share = {
        f"{share:.0%} private": [_accepted(results[share, it]) for it in offered]
        for share in _SHARES
    }
    note = f"UN, {scale}. A run that deadlocks is drawn at 0."
    figure = draw(Chart(Axis(OFFERED), [Panel(Axis(ACCEPTED), curves(offered, by_share))], [note]))
    study.figure("figure-10", figure, f"Figure 10: private room in a DAMQ, {scale}")

    scale = Scale.of_claims(study)
    results = _measure(study, "figure-10-claims", scale, [1.0])
    accepted = {share: _accepted(results[share, 1.0]).value or 0 for share in _SHARES}
    rows = [[100 * share, round(load, 3)] for share, load in accepted.items()]
    caption = f"Figure 10: what is accepted of full load, {scale}"
    study.table("figure-10-throughput", ["Private, %", "Accepted"], rows, caption)
    best = Estimate(100 * max(_SHARES, key=accepted.__getitem__))
    study.claim(Claim("Figure 10", "Best private share, %", 75, best))

    cycle = (results[0, 1.0].summary["deadlock"] or {}).get("cycle", [])
    what = "With none private: buffers in a deadlock's cycle"
    study.claim(Claim("Figure 10", what, AtLeast(2), Estimate(len(cycle)), any_size=True))
    caption = f"Figure 10: the deadlock with no private room, {scale}"
    header = ["Each buffer waits for the next"]
    study.table("figure-10-deadlock", header, [[buffer] for buffer in cycle], caption)


def _measure(
    study: Study, name: str, scale: Scale, offered: Sequence[float]
) -> dict[tuple[float, float], Result]:
    settings = scale.settings() | port_buffers(Pair(128, 512))
    sweep = study.sweep(name, "flexvc", {_PRIVATE: _SHARES, LOAD: offered}, set=settings)
    return {(it.values[_PRIVATE], it.values[LOAD]): it.result for it in sweep.points if it.result}


def _accepted(result: Result) -> Estimate:
    return Estimate(0) if result.summary["deadlock"] else Estimate.of(result, "accepted")
