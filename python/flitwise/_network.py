"""The network inside another simulator."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flitwise._config.load import Config, as_overrides, load
from flitwise._errors import ConfigError
from flitwise._native import Embedded, Monitor
from flitwise._results.result import Result
from flitwise._worker import Worker

# The simulated time between two looks for Ctrl-C.
_SLICE_NS = 2000


class Delivery(NamedTuple):
    """A message that has arrived. `number` is what `Network.send` returned for it."""

    number: int
    source: int
    destination: int
    bytes: int
    sent_ns: float
    arrived_ns: float


class Network:
    """A run that its caller advances, and sends messages in.

    The messages belong to the job `external`, which is added unless the config has it. Any other
    jobs run beside it. The arguments are those of `run`.
    """

    __module__ = "flitwise"

    def __init__(
        self,
        config: Config,
        *,
        variant: str | Sequence[str] | None = None,
        set: Mapping[str, Any] | None = None,
        threads: int | None = None,
    ) -> None:
        overrides = [*as_overrides(variant, set), ("jobs.external.kind", "external")]
        self._plan, self._monitor = load(config, overrides, threads), Monitor()
        if self._plan.keeps_records():
            problem = "a network that its caller advances keeps no records"
            raise ConfigError(None, "run.records", problem, "remove it, and `run.paths`")
        self._run = Embedded(self._plan, self._monitor)

    @property
    def now_ns(self) -> float:
        """The time before which everything has been simulated."""
        return self._run.times()[0]

    @property
    def next_event_ns(self) -> float | None:
        """A time before which nothing will happen. None if nothing will, unless more is sent."""
        return self._run.times()[1]

    def send(self, source: int, destination: int, bytes: int, time_ns: float | None = None) -> int:
        """Has one rank send to another, now or later. Returns the message's number, from 0."""
        try:
            return self._run.send(source, destination, bytes, time_ns)
        except OverflowError:
            problem = f"{source}, {destination} or {bytes} is out of range"
            raise ConfigError(None, "", problem, "use ranks and bytes from 0 on") from None

    def advance(self, until_ns: float) -> list[Delivery]:
        """Simulates all that comes before a time, and returns the messages that have arrived.

        With `math.inf` it runs to the end, and nothing more can be sent.
        """
        if math.isnan(until_ns):
            raise ConfigError(None, "until_ns", "this is no time", "give nanoseconds")
        if until_ns == math.inf:
            self._run_to_end()
        else:
            reached = self.now_ns
            while reached < until_ns:
                next_event = self.next_event_ns
                reached = math.inf if next_event is None else max(reached, next_event) + _SLICE_NS
                self._run.advance(min(reached, until_ns))
        return [Delivery(*each) for each in self._run.deliveries()]

    def step(self) -> list[Delivery]:
        """Advances to just after `next_event_ns`, and returns what has arrived."""
        self._run.step()
        return [Delivery(*each) for each in self._run.deliveries()]

    def finish(self) -> Result:
        """Runs to the end, and returns what was measured."""
        self._run_to_end()
        summary, tables = self._run.conclude()
        summary["warnings"][:0] = self._plan.reader_warnings()
        return Result(summary, self._plan.to_toml(), tables)

    def _run_to_end(self) -> None:
        try:
            Worker(lambda: self._run.advance(math.inf)).wait()
        finally:
            # No exception may leave the run going in the background.
            self._monitor.stop()
