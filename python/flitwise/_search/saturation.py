"""The load at which a network stops keeping up."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from flitwise._config.load import load
from flitwise._display.numbers import format_figure
from flitwise._errors import ConfigError
from flitwise._results.summary import BLOCKED
from flitwise._search.bisection import Bisection
from flitwise._search.values import Steps
from flitwise._simulate import blank_run
from flitwise._sweep.base import Base
from flitwise._text.names import choose
from flitwise._text.values import Quantity

DEFAULT_TOLERANCE = 0.01
_TOLERANCES = (Decimal("0.000001"), Decimal("0.5"))


class Saturation(Bisection):
    assumption = "Every load above a saturated one is saturated too."

    def __init__(self, base: Base, job: str | None, tolerance: float) -> None:
        step = _step(tolerance)
        self._shares = _shares(base, job)
        self._job = None if job is None else next(iter(self._shares))
        self._heaviest = max(self._shares, key=self._shares.__getitem__)
        key = f"jobs.{self._heaviest}.load" if len(self._shares) == 1 else "load"
        base = replace(base, define={key: self._overrides})
        super().__init__(base, key, Steps(step, Decimal(1), step))

    def _overrides(self, load: float) -> dict[str, Any]:
        # Nested, because a job's name may hold a dot.
        loads = {job: {"load": round(load * share, 12)} for job, share in self._shares.items()}
        return {"jobs": loads}

    def holds(self, index: int) -> bool:
        return self._status(index) != "completed"

    def _status(self, index: int) -> str:
        # Bursty arrivals, for one, cannot offer every load.
        if self.refusal(index):
            return "refused"
        summary = self.results[index].summary
        is_the_runs = self._job is None or summary["status"] in BLOCKED
        return str((summary if is_the_runs else summary["jobs"][self._job])["status"])

    def describe_run(self, index: int) -> dict[str, Any]:
        figures = {}
        for name in self._shares:
            job = self.results[index].summary["jobs"][name]
            figures[f"jobs.{name}.accepted"] = job["accepted"]
            figures[f"jobs.{name}.packet_latency_ns.mean"] = job["packet_latency_ns"]["mean"]
        return {"status": self._status(index), "figures": figures}

    def conclude(self) -> tuple[Any, dict[str, Any], list[tuple[str, str]]]:
        sustained = float(self.values[self.low]) if self.low >= 0 else 0.0
        beyond = self.results.get(self.high)
        bracket = [sustained, float(self.values[self.high]) if beyond else None]
        loads = (run.summary["jobs"][self._heaviest]["accepted"] for run in self.results.values())
        accepted = max((load for load in loads if load is not None), default=None)
        diagnosis = beyond.summary["diagnosis"] if beyond else None

        notes = (
            [("Accepted", f"at most {format_figure(accepted)} in these runs")] if accepted else []
        )
        if len(self._shares) > 1:
            scaled = ", ".join(f"{job} x {share:.4g}" for job, share in self._shares.items())
            notes.append(("Loads", scaled))
        if diagnosis:
            notes.append((f"At {self.text(self.high)}", diagnosis["limit"]["explanation"]))
        status, explanation = self._verdict(sustained)
        found = {"status": status, "explanation": explanation, "load": sustained}
        found |= {"bracket": bracket, "accepted": accepted, "jobs": self._shares}
        return sustained, found | {"diagnosis": diagnosis}, notes

    def _verdict(self, sustained: float) -> tuple[str, str]:
        if not self.is_finished:
            return "interrupted", f"Interrupted: so far, the highest load sustained is {sustained}."
        if self.high == len(self.values):
            return "unsaturated", "The network does not saturate, even at the full link rate."
        status, high = self._status(self.high), self.text(self.high)
        if error := self.refusal(self.high):
            refused = f"and the config refuses {high}: {error.problem}"
            return "unsaturated", f"The network sustains a load of {sustained}, {refused}."
        if status in BLOCKED:
            return status, f"The network sustains a load of {sustained}; {high} ends as {status}."
        if self.low < 0:
            return "lowest", f"Already the lowest load, {high}, saturates: lower the tolerance."
        return "found", f"The network saturates between the loads {sustained} and {high}."


def _step(tolerance: float) -> Decimal:
    quantity, (least, most) = Quantity.of(tolerance), _TOLERANCES
    if quantity is None or quantity.unit or not least <= quantity.number <= most:
        fix = f"use a fraction of the link rate from {least} to {most}"
        raise ConfigError(None, "--tolerance", f"{tolerance} is out of range", fix)
    return quantity.number


def _shares(base: Base, chosen: str | None) -> dict[str, float]:
    """The jobs whose loads are scaled, and each one's load as a part of the highest."""
    jobs = blank_run(load(base.config, base.overrides, base.threads)).summary["jobs"]
    loads = {name: job["offered"] for name, job in jobs.items() if job["offered"] is not None}
    if not loads:
        fix = 'add a job of the kind "synthetic"; or search for a finish time with `search`'
        raise ConfigError(None, "jobs", "no job has a load: each ends by itself", fix)
    if chosen is not None:
        return {choose(chosen, list(loads), "job with a load called", "--job"): 1.0}
    highest = max(loads.values())
    # A job that is switched off stays off, unless they all are.
    return {name: load / highest for name, load in loads.items() if load} or dict.fromkeys(
        loads, 1.0
    )
