"""Figures 9 to 11: congestion impact by victim, aggressor, split and placement."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from flitwise._impact.allocation import PLACEMENTS
from flitwise._impact.outcome import Cell, contest, heat_map
from flitwise._papers.slingshot.scenes import System, fitted, predicted, sized
from flitwise._papers.slingshot.victims import APPLICATIONS, BENCHMARKS, SMALL
from flitwise._plot.chart import Axis, Chart, Panel, Series, Style, side_by_side
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Study

_SPLITS = (52, 256, 459)
_FITTED_VICTIM = "all-reduce 8 B"
_FEW = ("all-reduce 8 B", "all-to-all 128 B", "halo3d")
_SKELETONS = "Applications are shortened skeletons."


def run(study: Study) -> None:
    pair = System.aries(study), System.slingshot(study, "shandy")
    victims: Mapping[str, Any] = sized(study, APPLICATIONS | BENCHMARKS, _only(_FEW[:2]))
    scene = {"nodes": sized(study, 512, 128), "split": sized(study, _SPLITS, (115,))}
    linear = [cell for it in pair for cell in _cells(study, it, "figure-9", victims, **scene)]
    _figure_9(study, linear)
    _figure_10(study, pair, linear)
    _figure_11(study, pair[1])


def _only(names: Sequence[str]) -> dict[str, str]:
    return {name: BENCHMARKS[name] for name in names}


def _cells(
    study: Study, system: System, name: str, victims: Mapping[str, Any], **options: Any
) -> list[Cell]:
    """Beside each aggressor. Aries's iterations take longer, and vary too much to settle."""
    fewest, most = (6, 6) if study.quick or system.network == "Aries" else (8, 32)
    options |= {"iterations": fewest, "max_iterations": most}
    found = (
        system.impact(study, f"{name}-{aggressor}", victims, aggressor, **options)
        for aggressor in ("all_to_all", "incast")
    )
    return [{"network": system.network, **cell} for it in found for cell in it.summary["cells"]]


def _impacts(cells: Sequence[Cell], **where: object) -> list[float]:
    return [cell["impact"] for cell in cells if where.items() <= cell.items()]


def _worst(cells: Sequence[Cell], **where: object) -> Estimate:
    return Estimate(max(_impacts(cells, **where), default=None))


def _draw(study: Study, number: int, cells: Sequence[Cell], caption: str) -> None:
    rows: dict[str, list[Cell]] = {}
    for cell in cells:
        rows.setdefault(f"{cell['network']}, {contest(cell)}", []).append(cell)
    notes = ["Rows give the aggressor, and the victim's nodes/the aggressor's.", _SKELETONS]
    name, caption = f"figure-{number}", f"{predicted(number)}: {caption}"
    study.figure(name, draw(heat_map(rows, notes)), caption)


def _figure_9(study: Study, cells: Sequence[Cell]) -> None:
    _draw(study, 9, cells, "congestion impact with linear placement")
    incast = [cell for cell in cells if (cell["network"], cell["aggressor"]) == ("Aries", "incast")]
    mixing = [cell for cell in cells if cell["aggressor"] == "all_to_all"]
    fit = _worst(incast, victim=_FITTED_VICTIM, split=max(cell["split"] for cell in incast))
    study.claim(Claim(fitted(9), f"Aries, incast 53/459, {_FITTED_VICTIM}", AtLeast(10), fit))
    small = [_worst(incast, victim=name).value for name in SMALL]
    least = Estimate(min(it for it in small if it is not None))
    claims: list[tuple[str, float | AtLeast | AtMost, Estimate]] = [
        ("Worst on Slingshot", AtMost(1.3), _worst(cells, network="Slingshot")),
        ("Worst on Aries", 93, _worst(cells, network="Aries")),
        ("Aries, incast: the least hurt small-message victim", AtLeast(10), least),
        ("Slingshot, all-to-all", AtMost(1.3), _worst(mixing, network="Slingshot")),
        ("Aries, all-to-all", AtMost(1.3), _worst(mixing, network="Aries")),
        ("Aries, incast 460/52, MILC", 1.6, _worst(incast, victim="MILC", split=52)),
        ("Aries, incast 256/256, LAMMPS", 17, _worst(incast, victim="LAMMPS", split=256)),
    ]
    for what, paper, ours in claims:
        if ours.value is not None or not study.quick:
            study.claim(Claim(predicted(9), what, paper, ours))


def _figure_10(study: Study, pair: Sequence[System], linear: Sequence[Cell]) -> None:
    few = _only(sized(study, _FEW, _FEW[:1]))
    placements = sized(study, PLACEMENTS, PLACEMENTS[1:2])
    nodes, splits = sized(study, (512, (52, 256)), (128, (13,)))
    panels: dict[str, list[Cell]] = {"A": [*linear], "B": [], "C": []}
    for system, small, second_group in zip(
        pair, (pair[0], System.slingshot(study, "malbec")), (384, 128), strict=True
    ):
        others = {"placement": PLACEMENTS[1:][: len(placements)], "nodes": nodes}
        splits_of = _SPLITS if system.network == "Slingshot" and not study.quick else splits
        panels["A"] += _cells(study, system, "figure-10a", few, split=splits_of, **others)
        many = {"placement": placements, "nodes": nodes, "per_node": sized(study, 24, 2)}
        panels["B"] += _cells(study, system, "figure-10b", few, split=splits[-1], **many)
        half, first = sized(study, (64, second_group), (16, 64))
        two_groups = [*range(half), *range(first, first + half)]
        own = {"placement": placements, "nodes": two_groups}
        shares = sized(study, (0.1, 0.5, 0.9), (0.5,))
        panels["C"] += _cells(study, small, "figure-10c", few, split=shares, **own)

    titles = {"A": "A: 512 nodes", "B": "B: 24 per node", "C": "C: 128 nodes"}
    strips = [
        Panel(Axis(titles[key], "log"), [_strip(cells, it.network) for it in pair])
        for key, cells in panels.items()
    ]
    notes = ["Each dot is the impact of one aggressor and split on one victim."]
    figure = draw(Chart(Axis.of_categories("", PLACEMENTS), strips, notes))
    study.figure("figure-10", figure, f"{predicted(10)}: congestion impact by placement")

    def worst(panel: str, network: str) -> Estimate:
        return _worst(panels[panel], network=network)

    claims: list[tuple[str, float | AtMost, Estimate]] = [
        ("A: worst on Slingshot", AtMost(2.3), worst("A", "Slingshot")),
        ("A: worst on Aries", 154, worst("A", "Aries")),
        ("B: worst on Aries / on Slingshot", 200, worst("B", "Aries") / worst("B", "Slingshot")),
        ("C: worst on Slingshot", AtMost(1.5), worst("C", "Slingshot")),
        ("C: worst on Aries", 40, worst("C", "Aries")),
    ]
    for what, paper, ours in claims:
        study.claim(Claim(predicted(10), what, paper, ours))


def _strip(cells: Sequence[Cell], network: str) -> Series:
    is_aries = network == "Aries"
    offset, width = side_by_side(int(not is_aries), 2)
    x: list[float] = []
    y: list[float] = []
    for place, placement in enumerate(PLACEMENTS):
        impacts = _impacts(cells, network=network, placement=placement)
        x += (place + offset + np.linspace(-0.35, 0.35, len(impacts)) * width).tolist()
        y += impacts
    return Series("dots", network, Style.nth(int(is_aries)), x, y)


def _figure_11(study: Study, system: System) -> None:
    victims = sized(study, APPLICATIONS, {"MILC": APPLICATIONS["MILC"]})
    splits = sized(study, (0.25, 0.5, 0.75), (0.75,))
    cells = _cells(study, system, "figure-11", victims, split=splits, placement="random")
    _draw(study, 11, cells, "congestion impact on all of Shandy, with random placement")
    study.claim(Claim(predicted(11), "Worst", AtMost(3.55), _worst(cells)))
