"""The smallest value of a key that meets some targets."""

from collections.abc import Iterable, Sequence
from typing import Any

from flitwise._config.load import blaming
from flitwise._display.numbers import format_figure
from flitwise._errors import ConfigError
from flitwise._results.summary import BLOCKED
from flitwise._search import values as value_lists
from flitwise._search.bisection import Bisection
from flitwise._search.target import UNSATURATED, Condition, Target
from flitwise._simulate import blank_run
from flitwise._sweep.base import Base

# How many values to either side of a refused one are checked for one that the config takes.
_NEIGHBOURS = 16


class Smallest(Bisection):
    assumption = "Every value above one that meets the targets meets them too."

    def __init__(
        self, base: Base, key: str, values: str | Iterable[Any], targets: Sequence[str]
    ) -> None:
        def accepts(value: Any) -> bool:
            try:
                return bool(base.plan_at({key: value}))
            except ConfigError:
                return False

        with blaming(base.config):
            super().__init__(base, key, value_lists.read(key, values, accepts))
        if not targets:
            raise ConfigError(None, "--target", "there is none", "give one, such as accepted>=0.85")
        self._top = len(self.values) - 1
        sample = blank_run(base.plan_at({key: self.values[self._top]}))
        bounds = [text for text in targets if text.strip().lower() != UNSATURATED]
        self._targets = [Target(text, sample) for text in bounds]
        self._must_keep_up = len(bounds) < len(targets)

    def choose(self) -> int:
        if not self.results:
            return self._top
        # A key such as `rows` takes only some values, so one refusal does not rule out all below.
        middle = super().choose()
        near = range(
            max(self.low + 1, middle - _NEIGHBOURS), min(self.high, middle + _NEIGHBOURS + 1)
        )
        nearest_first = sorted(near, key=lambda index: abs(index - middle))
        return next((index for index in nearest_first if self.refusal(index) is None), middle)

    def holds(self, index: int) -> bool:
        return self._shortfall(index) is None

    def describe_run(self, index: int) -> dict[str, Any]:
        summary = self.results[index].summary
        figures = {each.figure: each.measure(summary) for each in self._conditions()}
        return {"meets": self.holds(index), "figures": figures}

    def conclude(self) -> tuple[Any, dict[str, Any], list[tuple[str, str]]]:
        value = self.values[self.high] if self.high <= self._top else None
        targets = [*map(str, self._conditions()), *[UNSATURATED] * self._must_keep_up]
        notes = [("Target", target) for target in targets]
        below = None
        if self.low >= 0:
            below = {"value": self.values[self.low], "reason": self._shortfall(self.low)}
            notes.append((f"At {self.text(self.low)}", below["reason"]))
        if value is not None and self.results[self.high].summary["status"] == "saturated":
            notes.append((f"At {self.text(self.high)}", "the run meets them, but is saturated"))
        status, explanation = self._verdict()
        found = {"status": status, "explanation": explanation, "value": value}
        return value, found | {"below": below, "targets": targets}, notes

    def _verdict(self) -> tuple[str, str]:
        key, high = self.key, self.text(min(self.high, self._top))
        if not self.is_finished:
            so_far = f": so far, the smallest {key} that meets the targets is {high}"
            return "interrupted", f"Interrupted{so_far if self.high <= self._top else ''}."
        if self.high > self._top:
            return "none", f"No {key} meets the targets: even the highest, {high}, misses them."
        if self.high == 0:
            return "lowest", f"Already the lowest {key}, {high}, meets the targets."
        return "found", f"The smallest {key} that meets the targets is {high}."

    def _conditions(self) -> list[Condition]:
        top = self.results.get(self._top)
        return [each for target in self._targets if top for each in target.conditions(top)]

    def _shortfall(self, index: int) -> str | None:
        """Why a value does not meet the targets."""
        if error := self.refusal(index):
            return f"refused: {error.key}: {error.problem}"
        summary = self.results[index].summary
        if summary["status"] in BLOCKED or (
            self._must_keep_up and summary["status"] != "completed"
        ):
            return f"the run's status is {summary['status']}"
        for condition in self._conditions():
            if not condition.is_met(summary):
                figure = condition.measure(summary)
                text = "not measured" if figure is None else format_figure(figure)
                return f"{condition.figure} is {text}"
        return None
