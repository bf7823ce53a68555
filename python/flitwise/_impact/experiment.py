"""Runs each victim alone and beside each aggressor, until their times are precise."""

import itertools
import json
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

from flitwise._config import blaming, parse_toml
from flitwise._errors import ConfigError, PointError
from flitwise._impact import timing, workloads
from flitwise._impact.allocation import Allocation, chosen_nodes
from flitwise._impact.outcome import ALONE, Impact
from flitwise._impact.timing import VICTIM, Timing
from flitwise._impact.workloads import Job, Workloads
from flitwise._sweep import Sweep
from flitwise._sweep.design import Base, Design
from flitwise._sweep.driver import Driver
from flitwise._sweep.folder import Folder
from flitwise._sweep.grid import Axis, Grid, Values, label

VICTIMS = ("all_reduce:8B", "all_to_all:128B", "ping_pong:8B", "halo3d")
AGGRESSORS = ("all_to_all", "incast")
ITERATIONS = 200
_GROWTH = 16
_MOST_PER_NODE = 255
# An incast's senders all start with a whole window, and one link must drain them all.
_INCAST_WARMUP_US_PER_NODE = 25
_WARMUP_US = 50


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


class Experiment:
    """Making one refuses options that make no sense."""

    def __init__(self, base: Base, options: Options, further: Sequence[Axis]) -> None:
        self._base, self._options = base, options
        with blaming(base.config):
            self._per_node = _within("per_node", options.per_node, 1, _MOST_PER_NODE)
            first = _within("iterations", options.iterations, timing.FEWEST, timing.MOST)
            most = options.max_iterations
            most = min(_GROWTH * first, timing.MOST) if most is None else most
            self._most = _within("max_iterations", most, first, timing.MOST)
            self._further = Grid(further).points
            self._plans: dict[str, tuple[dict[str, Any], int]] = {}
            config, _ = self._plan(self._further[0])
            self._victims = workloads.victims(options.victims, config["jobs"])
            self._aggressors = workloads.aggressors(options.aggressors, config["jobs"])
            if ALONE in self._aggressors:
                problem = f"`{ALONE}` stands for the runs without one"
                raise ConfigError(None, "aggressors", problem, "choose another name")
            axes = [
                *further,
                Axis.of("placement", _several(options.placement)),
                Axis.of("aggressor", [ALONE, *self._aggressors]),
                Axis.of("split", _several(options.split)),
                Axis.of("victim", list(self._victims)),
                Axis.of("iterations", [first]),
            ]
            self._runs = Grid(axes).points

    def run(self, out: Path | None, cluster: object, stop: threading.Event) -> Impact:
        """A `KeyboardInterrupt` gains the attribute `result`: the impacts known so far."""
        folder = Folder.temporary() if out is None else Folder(out)
        driver = Driver(folder.path, shard=None, cluster=cluster, cores=None, memory=None)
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
        base = self._base._replace(derive=self._overrides)
        return Design(base, [axis], seeds=None, skip_saturated=False, cores=cores)

    def _plan(self, values: Values) -> tuple[dict[str, Any], int]:
        """The whole config at the further variables' values, and how many nodes it has."""
        further = {name: values[name] for name in self._further[0]}
        if (key := json.dumps(further)) not in self._plans:
            plan = self._base.plan_at(further)
            config = parse_toml(plan.to_toml())
            nodes = plan.findings()["endpoints"] // config["network"]["node"]["endpoints"]
            self._plans[key] = config, nodes
        return self._plans[key]

    def _allocation(self, run: Values) -> Allocation:
        config, present = self._plan(run)
        with blaming(self._base.config):
            nodes = chosen_nodes(self._options.nodes, present)
            return Allocation.of(nodes, run["split"], run["placement"], config["seed"])

    def _overrides(self, run: Values) -> list[tuple[str, object]]:
        victim, places = self._victims[run["victim"]], self._allocation(run)
        ends = [places.victim[0], places.victim[-1]]
        own = {"placement": ends if victim.is_pair else places.victim}
        jobs: dict[str, Job] = {VICTIM: victim.job | own | {"iterations": run["iterations"]}}
        if aggressor := self._aggressors.get(run["aggressor"]):
            draining = _INCAST_WARMUP_US_PER_NODE * len(places.aggressor) * aggressor.is_incast
            jobs[VICTIM]["start"] = self._options.warmup or f"{max(draining, _WARMUP_US)} us"
            names = (f"aggressor_{nth}" for nth in range(2, self._per_node + 1))
            for name in itertools.chain(["aggressor"], names):
                jobs[name] = aggressor.job | {"placement": places.aggressor, "until": VICTIM}
        further = self._base.overrides_at({name: run[name] for name in self._further[0]})
        cleared = ("jobs", "run.warmup", "run.measure", "run.precision")
        return [*further, *((key, None) for key in cleared), ("jobs", jobs)]


def _several(values: object) -> object:
    return values if isinstance(values, Iterable) and not isinstance(values, Mapping) else [values]


def _within(key: str, value: object, least: int, most: int) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        fix = f"use a whole number from {least} to {most:,}"
        raise ConfigError(None, key, f"{value} is out of range", fix)
    return int(value)
