"""Numbers and ranges in a filter, with their units."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from flitwise._errors import ConfigError

# Differences of times are rounded to femtoseconds, so that equal latencies compare equal.
NS_DIGITS = 6

_NANOSECONDS = {"ps": 1e-3, "ns": 1, "us": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9}
_BYTES = {"B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KIB": 2**10, "MIB": 2**20, "GIB": 2**30}
_AMOUNT = re.compile(r"([-+]?[\d_.]+(?:[eE][-+]?\d+)?)\s*([^\W\d_]*)")
# In order of precedence. A dash is neither a sign nor part of an exponent.
_SEPARATORS = (re.compile(r":|\.\."), re.compile(r"(?<=.)(?<!\d[eE])-"))
_FIXES = {
    "time": "write times in ps, ns, us, ms, s or cycles, such as 10us:12us",
    "size": "write sizes in B, KB, KiB, MB, MiB, GB, GiB or flits, such as 1KB:4KB",
    "number": "write numbers and ranges, such as 1,4:7,12:",
}


class Span(NamedTuple):
    """The values of a column from `low` to `high`, both included."""

    column: str
    low: float
    high: float


def read_span(field: str, column: str, text: str, cycle_ns: Callable[[], float]) -> Span:
    """Reads `A`, `A:B`, `A:` or `:B`. The field `size` picks its column by its unit."""
    dimension = "time" if column.endswith("_ns") else "size" if column == "bytes" else "number"

    def refusal(problem: str) -> ConfigError:
        return ConfigError(None, field, problem, _FIXES[dimension])

    def read(end: str) -> tuple[float, str]:
        match = _AMOUNT.fullmatch(end)
        try:
            return (float(match[1]), match[2]) if match else (float(""), "")
        except ValueError:
            raise refusal(f"`{text}` is not a {dimension} or a range") from None

    def convert(number: float, unit: str) -> tuple[str, float]:
        word = unit.casefold()
        if not unit and (field == column or number == 0):
            return column, number
        if dimension == "time" and word in ("cycle", "cycles"):
            return column, round(number * cycle_ns(), NS_DIGITS)
        if dimension == "time" and word in _NANOSECONDS:
            return column, round(number * _NANOSECONDS[word], NS_DIGITS)
        if word in ("flit", "flits") and (field == "size" or column.endswith("flits")):
            return "flits" if field == "size" else column, number
        if dimension == "size" and word in ("byte", "bytes"):
            return column, number
        # A small b could mean bits.
        if dimension == "size" and unit.endswith("B") and unit.upper() in _BYTES:
            return column, round(number * _BYTES[unit.upper()], NS_DIGITS)
        raise refusal(f"`{unit}` is not a unit of this field" if unit else f"{text} has no unit")

    ends = _ends(text.strip())
    amounts = [read(end) for end in ends if end] or [read("")]
    # In `1:2us` the one unit serves both ends.
    converted = [convert(number, unit or amounts[-1][1]) for number, unit in amounts]
    if converted[0][0] != converted[-1][0]:
        raise refusal(f"`{text}` mixes bytes and flits")
    low = converted[0][1] if ends[0] else -math.inf
    high = converted[-1][1] if ends[-1] else math.inf
    if low > high:
        raise refusal(f"`{text}` ends before it begins")
    return Span(converted[0][0], low, high)


def _ends(text: str) -> list[str]:
    for separator in _SEPARATORS:
        if separator.search(text):
            return [end.strip() for end in separator.split(text, maxsplit=1)]
    return [text]
