"""What Flitwise is compared on, with whom, and the ratio that it aims for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness import ours
from harness.measure import Sample
from inputs.workloads import WORKLOADS
from peers import booksim, cnsim, fogsim, supersim

Run = Callable[[], Sample]


@dataclass(frozen=True)
class Case:
    peer: str
    workload: str
    """The peer's. Cases that share both share the peer's runs."""
    target: int
    own: Callable[[Path], Run]
    """Prepares Flitwise's run in a folder."""
    theirs: Callable[[Path, Path], Sample]
    """Runs a binary in a folder."""


def _on_booksims_file(peer: str, name: str, switching: str, target: int) -> Case:
    workload, run = WORKLOADS[name], {"booksim": booksim.run, "cnsim": cnsim.run}[peer]

    def own(folder: Path) -> Run:
        config = booksim.write_config(workload, folder)
        return ours.lengthened(config, workload.period_cycles, f"network.switching={switching}")

    return Case(peer, name, target, own, lambda binary, folder: run(binary, workload, folder))


def _stashing() -> Case:
    """No peer can model the example, so BookSim's rate on the workload most like it stands in."""
    like = _on_booksims_file("booksim", "w4", "flit", 300)
    return replace(like, own=lambda _: partial(ours.run, "stashing", 1))


def _supersim(name: str) -> Case:
    scene = supersim.WORKLOADS[name]

    def own(folder: Path) -> Run:
        return ours.lengthened(supersim.write_our_config(scene, folder), scene.period_cycles)

    return Case("supersim", name, 120, own, lambda it, folder: supersim.run(it, scene, folder))


def _fogsim(name: str) -> Case:
    size = fogsim.WORKLOADS[name]

    def own(_: Path) -> Run:
        return ours.lengthened(fogsim.EXAMPLE, size.period_cycles, *size.our_settings)

    return Case("fogsim", name, 200, own, lambda binary, folder: fogsim.run(binary, size, folder))


CASES = {
    **{name: _on_booksims_file("booksim", name, "flit", 50) for name in ("w1", "w2", "w3", "w4")},
    "w3-train": _on_booksims_file("booksim", "w3", "train", 200),
    "w4-train": _on_booksims_file("booksim", "w4", "train", 800),
    "stashing": _stashing(),
    **{
        f"{name}-packet": _on_booksims_file("cnsim", name, "packet", target)
        for name, target in {"w1": 5, "w3": 15, "w4": 15, "mesh32": 3}.items()
    },
    **{name: _supersim(name) for name in supersim.WORKLOADS},
    **{name: _fogsim(name) for name in fogsim.WORKLOADS},
}
