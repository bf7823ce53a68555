"""Numbers and ranges in a filter, with their units."""

import math
from typing import NamedTuple

from flitwise._errors import ConfigError
from flitwise._text.values import Quantity, parse_ends

# Times that are computed are rounded to femtoseconds, so that equal ones compare equal.
NS_DIGITS = 6

_FIXES = {
    "ns": "write times in ps, ns, us, ms, s or cycles, such as 10us:12us",
    "bytes": "write sizes in B, KB, KiB, MB, MiB, GB or GiB, or `size` in flits, such as 1KB:4KB",
}


class Span(NamedTuple):
    """The values of a column from `low` to `high`, both included."""

    column: str
    low: float
    high: float


def read_span(field: str, column: str, text: str, cycle_ns: float) -> Span:
    """Reads `A`, `A:B`, `A:` or `:B`. The field `size` picks its column by its unit."""
    # A column's name ends in its unit, if it has one.
    own_unit = column.rpartition("_")[2]

    def refusal(problem: str) -> ConfigError:
        fix = _FIXES.get(own_unit, "write numbers and ranges, such as 1,4:7,12:")
        return ConfigError(None, field, f"`{text.strip()}` {problem}", fix)

    def convert(amount: Quantity) -> tuple[str, float]:
        if not amount.unit:
            if field != column and amount.number:
                raise refusal("has no unit")
            return column, float(amount.number)
        if same := amount.to(own_unit):
            return column, float(same.number)
        if own_unit == "ns" and (cycles := amount.to("cycles")):
            return column, round(float(cycles.number) * cycle_ns, NS_DIGITS)
        if field == "size" and (flits := amount.to("flits")):
            return "flits", float(flits.number)
        raise refusal("is not in a unit of this field")

    start, end = parse_ends(text.strip())
    converted = [convert(amount) for amount in (start, end) if amount]
    if not converted:
        raise refusal("is not a number or a range FROM:TO")
    (column, low), (high_column, high) = converted[0], converted[-1]
    if column != high_column:
        raise refusal("mixes bytes and flits")
    if low > high:
        raise refusal("ends before it begins")
    return Span(column, low if start else -math.inf, high if end else math.inf)
