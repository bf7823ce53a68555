"""The values among which a search chooses, in rising order."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

from flitwise._errors import ConfigError
from flitwise._sweep.grid import Axis, distinct
from flitwise._text.values import Quantity, in_one_unit, parse_amounts

_MAX_STEPS = 10**9
_COUNTED_UNITS = ("flits", "packets", "cycles")


class Steps(Sequence[Any]):
    """From `start` in equal steps, and then `end` itself. Values are made only when asked for."""

    def __init__(self, start: Decimal, end: Decimal, step: Decimal, unit: str = "") -> None:
        self._start, self._end, self._step, self._unit = start, end, step, unit

    def __len__(self) -> int:
        return math.ceil((self._end - self._start) / self._step) + 1

    def __getitem__(self, index: Any) -> Any:
        number = self._start + range(len(self))[index] * self._step
        return Quantity(min(number, self._end), self._unit).value


def read(key: str, values: str | Iterable[Any], accepts: Callable[[Any], bool]) -> Sequence[Any]:
    """Reads FROM:TO, FROM:TO:STEP or a list. `accepts` says whether the config takes a value."""
    if isinstance(values, str) and "," not in values:
        first, colon, _ = values.partition(":")
        if colon and Quantity.of(first):
            return _range(key, values, accepts)
    listed = distinct(value for (value,) in Axis.of(key, values).steps)
    if (amounts := in_one_unit(listed)) is None:
        # Only the user knows their order.
        return listed
    return [listed[index] for index in sorted(range(len(listed)), key=amounts.__getitem__)]


def _range(key: str, text: str, accepts: Callable[[Any], bool]) -> Steps:
    def refusal(problem: str, fix: str) -> ConfigError:
        return ConfigError(None, key, f"the range `{text}` {problem}", fix)

    (start, unit), (end, _), *given = parse_amounts(key, text)
    if len(given) > 1:
        raise refusal("has too many parts", "write FROM:TO or FROM:TO:STEP")
    if end <= start or (given and given[0].number <= 0):
        raise refusal("does not rise", "write FROM:TO with the smaller first, and any STEP above 0")
    step = given[0].number if given else _natural_step(start, end, unit, accepts)
    if (end - start) / step > _MAX_STEPS:
        raise refusal(
            f"has more than {_MAX_STEPS:,} steps", "write FROM:TO:STEP, with a larger step"
        )
    return Steps(start, end, step, unit)


def _natural_step(
    start: Decimal, end: Decimal, unit: str, accepts: Callable[[Any], bool]
) -> Decimal:
    """One for what is counted, and otherwise the power of ten that makes 100 to 1,000 steps."""
    one, fine = Decimal(1), Decimal(10) ** ((end - start).adjusted() - 2)
    if any(Quantity(one, unit).to(counted) for counted in _COUNTED_UNITS):
        return one
    if byte := Quantity(one, "B").to(unit):
        return max(fine, byte.number)
    # 0:1 may be a share or a count, which only the config can tell.
    is_whole = not unit and start == int(start) and end == int(end)
    return one if is_whole and not accepts(float(end) - 0.5) else fine
