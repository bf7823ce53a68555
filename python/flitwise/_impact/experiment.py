"""Runs each victim alone and beside each aggressor, until their times are precise."""

import itertools
import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from flitwise._config.load import blaming, parse_toml
from flitwise._errors import ConfigError, PointError
from flitwise._impact import timing, workloads
from flitwise._impact.allocation import Allocation, chosen_nodes
from flitwise._impact.outcome import ALONE, Impact
from flitwise._impact.timing import VICTIM, Timing
from flitwise._impact.workloads import Job, Workload, Workloads
from flitwise._native import Plan
from flitwise._simulate import blank_run
from flitwise._sweep import Sweep
from flitwise._sweep.base import Base
from flitwise._sweep.checking import Overrides
from flitwise._sweep.design import Design
from flitwise._sweep.driver import Driver
from flitwise._sweep.folder import Folder
from flitwise._sweep.grid import Axis, Grid, Values
from flitwise._sweep.machine import Machine
from flitwise._text.values import label, whole_number

VICTIMS = ("all_reduce:8B", "all_to_all:128B", "ping_pong:8B", "halo3d")
AGGRESSORS = ("all_to_all", "incast")
SPLIT = 0.5
ITERATIONS = 200
_GROWTH = 16
_MOST_PER_NODE = 255
# An incast's senders all start with a whole window, and one link must drain them all.
_INCAST_WARMUP_US_PER_NODE = 25
_WARMUP_US = 50
_OPTIONS = {
    "jobs.victim.start": "--warmup",
    "jobs.victim": "--victims",
    "jobs.aggressor": "--aggressors",
}


@dataclass(frozen=True)
class Options:
    """The arguments of `impact` that say what to run."""

    victims: Workloads
    aggressors: Workloads
    split: object
    placement: object
    nodes: int | Iterable[int] | None
    per_node: int
    warmup: str | None
    iterations: int
    max_iterations: int | None


class _Scene(NamedTuple):
    """What the options mean at one point of the further variables."""

    victims: dict[str, Workload]
    aggressors: dict[str, Workload]
    nodes: list[int]
    seed: int


@dataclass(frozen=True)
class _Derived(Base):
    """The variables of an experiment mean something only together."""

    derive: Callable[[Values], Overrides]

    def overrides_at(self, values: Values) -> Overrides:
        return self.derive(values)


class _Reusable:
    """Gives an argument any number of times. An iterator may be endless, so it is not listed."""

    def __init__(self, given: Any) -> None:
        self._given = given

    def __call__(self) -> Any:
        if not isinstance(self._given, Iterator):
            return self._given
        self._given, copy = itertools.tee(self._given)
        return copy


class Experiment:
    """Making one refuses options that make no sense."""

    def __init__(self, base: Base, options: Options, further: Sequence[Axis]) -> None:
        self._base, self._warmup = base, options.warmup
        self._victims, self._aggressors, self._nodes = map(
            _Reusable, (options.victims, options.aggressors, options.nodes)
        )
        with blaming(base.config):
            self._per_node = whole_number("--per-node", options.per_node, 1, _MOST_PER_NODE)
            first = whole_number("--iterations", options.iterations, timing.FEWEST, timing.MOST)
            most = options.max_iterations
            most = min(_GROWTH * first, timing.MOST) if most is None else most
            self._most = whole_number("--max-iterations", most, first, timing.MOST)
            self._further = Grid(further).points
            self._scenes: dict[str, _Scene] = {}
            scene = self._scene(self._further[0])
            if ALONE in scene.aggressors:
                problem = f"`{ALONE}` stands for the runs without one"
                raise ConfigError(None, "--aggressors", problem, "choose another name")
            axes = [
                *further,
                Axis.of("placement", _several(options.placement)),
                Axis.of("aggressor", [ALONE, *scene.aggressors]),
                Axis.of("split", _several(options.split)),
                Axis.of("victim", list(scene.victims)),
                Axis.of("iterations", [first]),
            ]
            self._runs = Grid(axes).points

    def run(self, out: Path | None, machine: Machine, stop: threading.Event) -> Impact:
        """A `KeyboardInterrupt` gains the attribute `result`: the impacts known so far."""
        folder = Folder.temporary() if out is None else Folder(out)
        driver = Driver(folder.path, machine)
        while True:
            design = self._design(driver.limits.cores)
            try:
                driver.run(design, stop)
            except KeyboardInterrupt as interrupt:
                vars(interrupt)["result"] = self._conclude(Sweep(folder, design.manifest))
                raise
            outcome = self._conclude(Sweep(folder, design.manifest))
            if stop.is_set():
                return outcome
            if failed := next((it for it in outcome.sweep.points if it.error), None):
                raise PointError(f"the run with {label(failed.values)} failed: {failed.error}")
            runs = [
                run | {"iterations": times.next_length(self._most)} if times.times else run
                for run, times in zip(self._runs, outcome._timings, strict=True)
            ]
            if runs == self._runs:
                return outcome
            self._runs = runs

    def _conclude(self, sweep: Sweep) -> Impact:
        timings = [Timing.of(it.result) if it.result else Timing([]) for it in sweep.points]
        return Impact(sweep, timings, [self._allocation(run) for run in self._runs])

    def _design(self, cores: int) -> Design:
        axis = Axis(list(self._runs[0]), [list(run.values()) for run in self._runs])
        base = _Derived(**vars(self._base), derive=self._overrides)
        try:
            return Design(base, [axis], seeds=None, skip_saturated=False, cores=cores)
        except ConfigError as error:
            # The jobs are the experiment's own, so a user knows them by their options.
            option = next((it for key, it in _OPTIONS.items() if error.key.startswith(key)), None)
            raise ConfigError(error.file, option or error.key, error.problem, error.fix) from None

    def _scene(self, values: Values) -> _Scene:
        further = {name: values[name] for name in self._further[0]}
        if (key := json.dumps(further)) not in self._scenes:
            plan = self._base.plan_at(further)
            config = parse_toml(plan.to_toml())
            present = plan.findings()["nodes"]
            failed = _failed_nodes(plan, config["network"])
            with blaming(self._base.config):
                self._scenes[key] = _Scene(
                    workloads.victims(self._victims(), config["jobs"]),
                    workloads.aggressors(self._aggressors(), config["jobs"]),
                    chosen_nodes(self._nodes(), present, failed),
                    config["seed"],
                )
        return self._scenes[key]

    def _allocation(self, run: Values) -> Allocation:
        scene = self._scene(run)
        with blaming(self._base.config):
            return Allocation.of(scene.nodes, run["split"], run["placement"], scene.seed)

    def _overrides(self, run: Values) -> list[tuple[str, object]]:
        scene, places = self._scene(run), self._allocation(run)
        victim = scene.victims[run["victim"]]
        ends = [places.victim[0], places.victim[-1]]
        own = {"placement": ends if victim.is_pair else places.victim}
        jobs: dict[str, Job] = {VICTIM: victim.job | own | {"iterations": run["iterations"]}}
        if aggressor := scene.aggressors.get(run["aggressor"]):
            draining = _INCAST_WARMUP_US_PER_NODE * len(places.aggressor) * aggressor.is_incast
            jobs[VICTIM]["start"] = self._warmup or f"{max(draining, _WARMUP_US)} us"
            names = (f"aggressor_{nth}" for nth in range(2, self._per_node + 1))
            for name in itertools.chain(["aggressor"], names):
                jobs[name] = aggressor.job | {"placement": places.aggressor, "until": VICTIM}
        further = self._base.overrides_at({name: run[name] for name in self._further[0]})
        cleared = ("jobs", "run.warmup", "run.measure", "run.precision")
        return [*further, *((key, None) for key in cleared), ("jobs", jobs)]


def _failed_nodes(plan: Plan, network: Mapping[str, Any]) -> set[int]:
    """Those that placements leave out: one of their own links has failed before the run."""
    if not network.get("failures"):
        return set()
    links = blank_run(plan).links
    endpoints = links.filter(links["failed"])["endpoint"].drop_null().to_pylist()
    return {endpoint // network["node"]["endpoints"] for endpoint in endpoints}


def _several(values: object) -> object:
    return values if isinstance(values, Iterable) and not isinstance(values, Mapping) else [values]
