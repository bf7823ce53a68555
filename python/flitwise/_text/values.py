"""Lists and ranges of values as people type them, with exact decimals and units."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple

from flitwise._errors import ConfigError
from flitwise._native import parse_override
from flitwise._native import unit as unit_of

MAX_VALUES = 100_000
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

_QUANTITY = re.compile(r"([-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*((?:[^\W\d_]|/)*)")
# Sums and quotients of longer ones could overflow.
_LONGEST_QUANTITY = 100
_QUOTED = r""" "(?:\\.|[^"\\])*" | '[^']*' """
# An apostrophe inside a word opens no quotation.
_PUNCTUATION = re.compile(rf"(?<!\w)(?:{_QUOTED}) | [][{{}}(),]", re.VERBOSE)
# In order of precedence. The dash is neither a sign nor part of an exponent.
_RANGE_MARKS = (re.compile(r":|\.\."), re.compile(r"(?<=.)(?<!\d[eE])-"))


class Quantity(NamedTuple):
    """An exact number, and its unit as it was written. A plain number's unit is empty."""

    number: Decimal
    unit: str

    @staticmethod
    def of(value: object) -> "Quantity | None":
        """Reads a value such as 0.4, "0.4" or "10 KB". Anything else gives None."""
        text = str(value).strip()
        match = len(text) <= _LONGEST_QUANTITY and _QUANTITY.fullmatch(text)
        return Quantity(Decimal(match[1].replace("_", "")), match[2]) if match else None

    def to(self, unit: str) -> "Quantity | None":
        """The same amount in `unit`, or None if that takes a config, as from flits to bytes."""
        (base, multiple), (new_base, new_multiple) = _base(self.unit), _base(unit)
        return Quantity(self.number * multiple / new_multiple, unit) if base == new_base else None

    @property
    def value(self) -> int | float | str:
        """What a config takes. A number that was written with a point stays a float."""
        if self.unit:
            return f"{self.number.normalize():f} {self.unit}"
        return float(self.number) if "." in f"{self.number:f}" else int(self.number)


@lru_cache(maxsize=256)
def _base(symbol: str) -> tuple[str, Decimal]:
    """One that no config takes is its own base."""
    base, multiple = unit_of(symbol) or (symbol, 1)
    return base, Decimal(repr(multiple))


def in_one_unit(values: Sequence[object]) -> list[Quantity] | None:
    """The values in the first one's unit, if all are amounts of one kind."""
    written = [quantity for value in values if (quantity := Quantity.of(value))]
    amounts = [amount for quantity in written if (amount := quantity.to(written[0].unit))]
    return amounts if len(amounts) == len(values) else None


def whole_number(option: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        fix = f"use a whole number from {least} to {most:,}"
        raise ConfigError(None, option, f"{value!r} is out of range", fix)
    return int(value)


def label(values: Mapping[str, object]) -> str:
    """A point of a sweep, by its variables' values."""
    return ", ".join(f"{name}={as_text(value)}" for name, value in values.items())


def at_point(values: Mapping[str, object], error: ConfigError) -> ConfigError:
    """The same refusal, at the point of a sweep that has these values."""
    where = f"\n  at: {label(values)}" if values else ""
    return ConfigError(error.file, error.key, error.problem + where, error.fix)


def as_text(value: object) -> str:
    """A value as one would type it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def listed(key: str, values: Iterable[Any]) -> list[Any]:
    """Refuses too many without listing them all: they may be endless."""
    first = list(islice(values, MAX_VALUES + 1))
    if len(first) > MAX_VALUES:
        raise ConfigError(None, key, f"there are over {MAX_VALUES:,} values", "give fewer")
    return first


def parse_values(key: str, text: str) -> list[Any]:
    """Reads values and ranges FROM:TO:STEP between commas. Each value is read as by `--set`."""
    values: list[Any] = []
    for item in split_list(text):
        if not item:
            fix = "write KEY=A,B or KEY=FROM:TO:STEP; the value null removes the key"
            raise ConfigError(None, key, "a value is missing", fix)
        parts = item.split(":")
        if len(parts) > 1 and Quantity.of(parts[0]):
            values += _range(key, item, MAX_VALUES - len(values))
        else:
            values.append(parse_override(f"{key}={item}")[1])
    return values


def split_list(text: str) -> Iterator[str]:
    """Splits at the commas outside brackets and quotes."""
    depth = start = 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] in ("[", "{", "(")) - (mark[0] in ("]", "}", ")"))
        if mark[0] == "," and depth <= 0:
            yield text[start : mark.start()].strip()
            start = mark.end()
    yield text[start:].strip()


def range_ends(text: str) -> list[str]:
    """The two ends of FROM:TO, FROM..TO or FROM-TO, or else the text alone."""
    for mark in _RANGE_MARKS:
        if mark.search(text):
            return [end.strip() for end in mark.split(text, maxsplit=1)]
    return [text]


def parse_ends(text: str) -> tuple[Quantity | None, Quantity | None]:
    """Reads a range's ends, or a lone amount as both. One that is left out is None.

    Both are None if the text is neither. In `1:2 KB` the one unit serves both ends.
    """
    ends = range_ends(text)
    amounts = [amount for end in ends if (amount := Quantity.of(end))]
    if not amounts or len(amounts) < sum(map(bool, ends)):
        return None, None
    unit = amounts[0].unit or amounts[-1].unit
    low, high = (Quantity(number, own or unit) for number, own in (amounts[0], amounts[-1]))
    return low if ends[0] else None, high if ends[-1] else None


def parse_amounts(key: str, text: str) -> list[Quantity]:
    """Reads numbers between colons, into the smallest of their units.

    A unit that is written only once, as in `1:8:1 KB`, holds for all.
    """
    written = []
    for part in text.split(":"):
        if (quantity := Quantity.of(part)) is None:
            fix = "write numbers, with or without units; or put the value in quotes"
            raise ConfigError(None, key, f"`{part.strip()}` in `{text}` is not a number", fix)
        written.append(quantity)
    units = [quantity.unit for quantity in written if quantity.unit]
    unit = min(units, key=lambda unit: _base(unit)[1], default="")
    if len(set(units)) <= 1:
        return [Quantity(quantity.number, unit) for quantity in written]
    amounts = [amount for quantity in written if (amount := quantity.to(unit))]
    if len(amounts) < len(written):
        problem = f"the units of `{text}` do not go together"
        raise ConfigError(None, key, problem, "give every number the same unit")
    return amounts


def _range(key: str, text: str, most: int) -> list[int | float | str]:
    def refusal(problem: str, fix: str) -> ConfigError:
        return ConfigError(None, key, f"the range `{text}` {problem}", fix)

    if text.count(":") != 2:
        raise refusal("does not have three parts", "write FROM:TO:STEP, such as 0.1:0.9:0.1")
    (start, unit), (end, _), (step, _) = parse_amounts(key, text)
    if not step or (end - start) / step < 0:
        raise refusal("never reaches its end", "write FROM:TO:STEP, with a step towards TO")
    count = int((end - start) / step) + 1
    if count > most:
        raise refusal(f"makes more than {MAX_VALUES:,} values", "take a larger step")
    return [Quantity(start + index * step, unit).value for index in range(count)]
