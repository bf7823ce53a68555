"""Sweeps over traffic and setups, and what is read and drawn from them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flitwise import Result
from flitwise._papers.flexvc.scenes import LOAD, TRAFFIC, Scale, Settings, Setup
from flitwise._plot.chart import Axis, Chart, Panel, Series, Style, grouped_columns
from flitwise._plot.draw import draw
from flitwise.study import Claim, Estimate, Margin, Study

Cases = Mapping[str, Sequence[Setup]]
"""By the name of the traffic."""
Rows = Mapping[str, Sequence[Estimate]]
"""By their label in a legend."""

OFFERED = "Offered load (phits/node/cycle)"
ACCEPTED = "Accepted load"

OF_LOAD = Margin(0.04, "of load: the paper leaves open its arbiters and its injection")
_OF_GAIN = Margin(8, "points of a gain in percent, which is a ratio of two such loads")


class Runs:
    """Each case at each value of one more variable, by default at full load alone."""

    def __init__(
        self,
        study: Study,
        name: str,
        scale: Scale,
        cases: Cases,
        along: tuple[str, Sequence[Any]] = (LOAD, (1.0,)),
        define: Callable[[Any], Settings] | None = None,
    ) -> None:
        self.scale, self.cases, (variable, self.values) = scale, cases, along
        setups = {str(setup): setup for each in cases.values() for setup in each}
        pairs = [(traffic, str(setup)) for traffic, each in cases.items() for setup in each]
        functions = {"traffic": TRAFFIC.get, "setup": lambda label: setups[label].settings()}
        sweep = study.sweep(
            name,
            "flexvc",
            {("traffic", "setup"): pairs, variable: self.values},
            define=functions | ({variable: define} if define else {}),
            set=scale.settings() | {LOAD: 1.0},
        )
        self._results = {tuple(point.values.values()): point.result for point in sweep.points}

    def _result(self, traffic: str, setup: Setup, value: Any = 1.0) -> Result:
        result = self._results[traffic, str(setup), value]
        assert result is not None
        return result

    def accepted(self, traffic: str, setup: Setup, value: Any = 1.0) -> Estimate:
        return Estimate.of(self._result(traffic, setup, value), "accepted")

    def latency(self, traffic: str, setup: Setup, value: Any = 1.0) -> Estimate:
        return Estimate.of(self._result(traffic, setup, value), "mean")


def _rounded(load: Estimate) -> float | None:
    return None if load.value is None else round(load.value, 3)


def loads(study: Study) -> list[float]:
    return [0.3, 0.7, 1.0] if study.quick else [0.1, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]


def draw_curves(study: Study, number: int, cases: Cases, subject: str) -> None:
    """A figure's latency and throughput against load, with a part for each kind of traffic."""
    runs = Runs(study, f"figure-{number}", Scale.of_curves(study), cases, (LOAD, loads(study)))
    for part, traffic in zip("abc", cases, strict=True):
        latency, accepted = (_curves(runs, traffic, it) for it in (runs.latency, runs.accepted))
        least = min(curve.y[0] or 0 for curve in latency)
        panels = [
            Panel(Axis("Latency (cycles)", limits=(0.8 * least, 3 * least)), latency),
            Panel(Axis(ACCEPTED), accepted),
        ]
        figure = draw(Chart(Axis(OFFERED), panels, [f"{traffic}, {runs.scale}."]))
        caption = f"Figure {number}{part}: {traffic}, {subject}, {runs.scale}"
        study.figure(f"figure-{number}{part}", figure, caption)


def _curves(runs: Runs, traffic: str, read: Callable[..., Estimate]) -> list[Series]:
    setups = runs.cases[traffic]
    rows = {str(setup): [read(traffic, setup, it) for it in runs.values] for setup in setups}
    return curves(runs.values, rows)


def curves(x: Sequence[float], rows: Rows) -> list[Series]:
    return [
        Series("curve", label, Style.nth(nth), x, [each.value for each in row])
        for nth, (label, row) in enumerate(rows.items())
    ]


def columns(rows: Rows) -> list[Series]:
    return grouped_columns({label: [each.value for each in row] for label, row in rows.items()})


def saturate(study: Study, number: int, cases: Cases) -> Runs:
    """A figure's cases at full load on the paper's network, with their table."""
    runs = Runs(study, f"figure-{number}-claims", Scale.of_claims(study), cases)
    caption = f"Figure {number}: what is accepted of full load, {runs.scale}"
    rows = [
        (traffic, str(setup), _rounded(runs.accepted(traffic, setup)))
        for traffic, setups in cases.items()
        for setup in setups
    ]
    study.table(f"figure-{number}-throughput", ["Traffic", "Setup", "Accepted"], rows, caption)
    return runs


def gain(ours: Estimate, base: Estimate) -> Estimate:
    """In percent."""
    return (ours / base - 1) / 0.01


def largest(estimates: Sequence[Estimate]) -> Estimate:
    return max(estimates, key=lambda estimate: estimate.value or 0)


def claim_load(study: Study, where: str, what: str, paper: float, ours: Estimate) -> None:
    study.claim(Claim(where, what, paper, ours, OF_LOAD))


def claim_percent(study: Study, where: str, what: str, paper: float, ours: Estimate) -> None:
    study.claim(Claim(where, f"{what}, %", paper, ours, _OF_GAIN))
