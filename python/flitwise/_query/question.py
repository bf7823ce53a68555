"""What a query asks for."""

from dataclasses import dataclass
from numbers import Integral

from flitwise._errors import ConfigError
from flitwise._results.result import TABLES
from flitwise._results.summary import LATENCIES
from flitwise._text.names import choose
from flitwise._text.variables import Terms

OF_MESSAGES = ("message", "transaction")
"""The latencies for which packets are joined."""


@dataclass
class Question:
    """The arguments of `query`, checked as far as they can be without a result."""

    include: Terms
    exclude: Terms
    where: Terms
    job: str | None
    by: list[str] | None
    of: str
    rows: bool
    table: str
    columns: list[str]
    sort: str | None
    descending: bool
    limit: int | None

    def __post_init__(self) -> None:
        self.table = choose(self.table, TABLES, "table")
        self.of = choose(self.of, LATENCIES, "latency")
        if self.job is not None:
            self.include, self.job = [*self.include, ("job", self.job)], None
        self.rows = self.rows or self.table != "packets"
        if self.table != "packets" and self.of != "network":
            problem = f"this chooses a latency of packets, not of `{self.table}`"
            raise ConfigError(None, "--of", problem, "leave out --of or --table")
        if self.rows and self.by is not None:
            problem = "only the statistics of packets and messages are grouped"
            raise ConfigError(None, "--by", problem, "leave out --by, or --rows and --table")
        if self.descending and self.sort is None:
            raise ConfigError(None, "--descending", "nothing is sorted", "add --sort COLUMN")
        if self.limit is not None and not (isinstance(self.limit, Integral) and self.limit > 0):
            problem = f"{self.limit!r} is not a number of rows"
            raise ConfigError(None, "--limit", problem, "give 1 or more")
