"""What a query asks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from flitwise._errors import ConfigError
from flitwise._native import suggest
from flitwise._result import TABLES

LATENCIES = ("network", "packet", "message")
# Fields, each with its values as the user gave them. A field may come more than once.
Terms = Sequence[tuple[str, object]]


@dataclass
class Question:
    """The arguments of `query`, checked as far as they can be without a result."""

    include: Terms
    exclude: Terms
    by: list[str] | None
    of: str
    rows: bool
    table: str
    columns: list[str] | None
    sort: str | None
    descending: bool
    limit: int | None

    def __post_init__(self) -> None:
        self.table = choose(self.table, TABLES, "table")
        self.of = choose(self.of, LATENCIES, "latency")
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


def names(given: str | Iterable[str] | None) -> list[str] | None:
    """Names in a list, between commas, or both."""
    if given is None:
        return None
    text = given if isinstance(given, str) else ",".join(map(str, given))
    return [name.strip() for name in text.split(",") if name.strip()]


def find(name: str, known: Sequence[str]) -> str | None:
    """The known name that was meant, whatever the spaces and letter case."""
    if name in known:
        return name
    alike = [other for other in known if _bare(other) == _bare(name)]
    return alike[0] if len(alike) == 1 else None


def choose(name: object, known: Sequence[str], what: str) -> str:
    """As `find`, but refuses a name that is not known."""
    found = find(str(name), known)
    if found is None:
        raise ConfigError(None, "", f"there is no {what} `{name}`", suggest(str(name), known))
    return found


def _bare(name: str) -> str:
    return "".join(name.split()).casefold()
