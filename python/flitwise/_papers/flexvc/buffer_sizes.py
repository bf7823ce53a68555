"""Figures 6 and 11: the same buffer for each port, with speedup and without (V-A and VI-D)."""

from flitwise._papers.flexvc.oblivious import CASES
from flitwise._papers.flexvc.runs import (
    ACCEPTED,
    Cases,
    Runs,
    claim_percent,
    columns,
    curves,
    gain,
)
from flitwise._papers.flexvc.scenes import Pair, Scale, Setup, port_buffers
from flitwise._plot.chart import Axis, Chart, Panel
from flitwise._plot.draw import draw
from flitwise.study import Estimate, Study

_SIZES = {str(it): it for it in (Pair(64, 256), Pair(128, 512), Pair(192, 768), Pair(256, 1024))}


def run(study: Study) -> None:
    sizes = list(_SIZES)[::3] if study.quick else list(_SIZES)
    for number, speedup, paper in ((6, 2, 23), (11, 1, 37.8)):
        runs = _measure(study, f"figure-{number}", Scale.of_curves(study), CASES, sizes, speedup)
        for part, traffic in zip("abc", CASES, strict=True):
            caption = f"Figure {number}{part}: {traffic}, a speedup of {speedup}, {runs.scale}"
            study.figure(f"figure-{number}{part}", draw(_chart(runs, traffic)), caption)

        # The paper's network repeats only the case that gains most on the smaller one.
        traffic, setup, size = _best_case(runs)
        cases = {traffic: [CASES[traffic][0], setup]}
        runs = _measure(
            study, f"figure-{number}-claims", Scale.of_claims(study), cases, [size], speedup
        )
        what = f"Largest gain: {traffic}, {setup}, {size} phits"
        claim_percent(study, f"Figure {number}", what, paper, _gains(runs, traffic)[1][0])


def _best_case(runs: Runs) -> tuple[str, Setup, str]:
    gains = {
        (traffic, setup, size): each.value or 0
        for traffic, setups in runs.cases.items()
        for setup, by_size in zip(setups, _gains(runs, traffic), strict=True)
        for size, each in zip(runs.values, by_size, strict=True)
    }
    return max(gains, key=gains.__getitem__)


def _measure(
    study: Study, name: str, scale: Scale, cases: Cases, sizes: list[str], speedup: int
) -> Runs:
    def define(size: str) -> dict[str, object]:
        return port_buffers(_SIZES[size]) | {"network.switch.speedup": speedup}

    return Runs(study, name, scale, cases, ("phits", sizes), define)


def _loads(runs: Runs, traffic: str) -> list[list[Estimate]]:
    """By setup and size."""
    setups = runs.cases[traffic]
    return [[runs.accepted(traffic, setup, size) for size in runs.values] for setup in setups]


def _gains(runs: Runs, traffic: str) -> list[list[Estimate]]:
    loads = _loads(runs, traffic)
    return [list(map(gain, by_size, loads[0])) for by_size in loads]


def _chart(runs: Runs, traffic: str) -> Chart:
    labels = [str(setup) for setup in runs.cases[traffic]]
    bars = columns(dict(zip(labels, _loads(runs, traffic), strict=True)))
    marks = curves(range(len(runs.values)), dict(zip(labels, _gains(runs, traffic), strict=True)))
    panels = [Panel(Axis(ACCEPTED), bars), Panel(Axis("Gain (%)", "linear"), marks)]
    sizes = Axis.of_categories("Phits per port, local/global", runs.values)
    return Chart(sizes, panels, [f"{traffic} at full load, {runs.scale}."])
