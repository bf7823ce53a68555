"""A sweep's variables: which one a name stands for, and which of its values are meant."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from flitwise._errors import ConfigError, items_of
from flitwise._native import suggest
from flitwise._text.names import bare, find
from flitwise._text.values import (
    TRUTHS,
    Quantity,
    as_text,
    listed,
    parse_amounts,
    parse_ends,
    parse_values,
    range_ends,
    split_list,
)

Terms = Sequence[tuple[str, object]]
"""Names, each with its values as the user gave them. A name may come more than once."""

# Ours and BookSim's.
_LOADS = ("load", "injection_rate")
# The relative error that arithmetic on floats may leave, as in 0.30000000000000004.
_NOISE = Decimal("1e-12")
_MOST_LISTED = 20


def is_load(name: str) -> bool:
    return name.split(".")[-1] in _LOADS


def column_type(values: Sequence[Any]) -> str:
    """Arrow's name for it. Variables of mixed types, lists and tables become text."""
    types = {type(value) for value in values if value is not None}
    if types == {bool}:
        return "bool"
    if types <= {int, float} and all(abs(value or 0) < 2**53 for value in values):
        return "float64" if float in types else "int64"
    return "string"


def find_variable(name: str, known: Sequence[str], option: str) -> str | None:
    """The variable that a key or its end stands for. A model's `.kind` may be left out."""
    if whole := find(name, known):
        return whole
    for ending in (f".{bare(name)}", f".{bare(name)}.kind"):
        found = [key for key in known if f".{bare(key)}".endswith(ending)]
        if len(found) > 1:
            fix = f"write one of {', '.join(found)}"
            raise ConfigError(None, option, f"`{name}` could be several variables", fix)
        if found:
            return found[0]
    return None


def choose_variable(name: str, known: Sequence[str], option: str) -> str:
    """As `find_variable`, but refuses a name that is not known."""
    if found := find_variable(name, known, option):
        return found
    fix = suggest(name, known) if known else "leave it out: a single run has none"
    raise ConfigError(None, option, f"there is no variable `{name}`", fix)


def values_meant(
    terms: Terms, variables: Mapping[str, Sequence[str]], option: str
) -> dict[str, set[str]]:
    """For each variable that the terms name, which of its values they mean. Values are text."""
    meant: dict[str, set[str]] = {}
    for key, wanted in terms:
        name = choose_variable(str(key), list(variables), option)
        meant.setdefault(name, set()).update(_matching(wanted, name, variables[name], option))
    return meant


def _matching(wanted: Any, name: str, values: Sequence[str], option: str) -> set[str]:
    """Each of the values and ranges in `wanted` must mean something."""
    if hasattr(wanted, "tolist"):
        wanted = wanted.tolist()
    if isinstance(wanted, range):
        text = repr(wanted)
        found = {v for v in values if v.lstrip("-").isdecimal() and int(v) in wanted}
    else:
        if isinstance(wanted, Iterable) and not isinstance(wanted, str | Mapping):
            wanted = listed(name, wanted)
        text = as_text(wanted)
        found = _equal(text, values) or _in_range(text.strip(), name, values)
    if found:
        return found
    if parts := _parts(wanted, name):
        return set().union(*(_matching(part, name, values, option) for part in parts))
    choices = ", ".join(values[:_MOST_LISTED]) + (", ..." if len(values) > _MOST_LISTED else "")
    problem = f"`{name}` is never {text}" if text.strip() else f"`{name}` is given no value"
    raise ConfigError(None, option, problem, f"choose from {choices}")


def _parts(wanted: Any, name: str) -> Sequence[Any]:
    """The items of a list, or what a text in quotes or brackets stands for."""
    if not isinstance(wanted, str):
        return wanted if isinstance(wanted, list) else []
    if len(items := list(split_list(wanted))) > 1:
        return items
    if items[0].startswith(('"', "'", "[", "{")):
        return [value for value in parse_values(name, wanted) if value != items[0]]
    return []


def _equal(text: str, values: Sequence[str]) -> set[str]:
    """Spelling is free, as in `1000B` for `1 KB`, unless it tells two of the values apart."""
    if text in values:
        return {text}
    spelling, amount = bare(text), Quantity.of(text)
    if set(values) <= {"true", "false"} and spelling in TRUTHS:
        return {as_text(TRUTHS[spelling])} & set(values)
    if amount:
        return {value for value in values if _order(value, amount) == 0}
    return {value for value in values if bare(value) == spelling}


def _in_range(text: str, name: str, values: Sequence[str]) -> set[str]:
    """Those within FROM:TO, of which either may be left out, or on the steps of FROM:TO:STEP."""
    ends = range_ends(text)
    if text.count(":") == 2 and "," not in text and Quantity.of(ends[0]):
        return _on_steps(values, *parse_amounts(name, text))
    low, high = parse_ends(text)
    if len(ends) < 2 or not (low or high):
        return set()
    return {
        value
        for value in values
        if (not low or _order(value, low) in (0, 1))
        and (not high or _order(value, high) in (-1, 0))
    }


def _on_steps(values: Sequence[str], start: Quantity, end: Quantity, step: Quantity) -> set[str]:
    def is_on_a_step(value: str) -> bool:
        written = Quantity.of(value)
        if not (step.number and written and (amount := written.to(start.unit))):
            return False
        steps = round((amount.number - start.number) / step.number)
        nearest = Quantity(start.number + steps * step.number, start.unit)
        within = 0 <= steps <= (end.number - start.number) / step.number
        return within and _order(value, nearest) == 0

    return set(filter(is_on_a_step, values))


def _order(value: str, amount: Quantity) -> int | None:
    """-1, 0 or 1 as a value is below, at or above an amount. None if it is of another kind."""
    written = Quantity.of(value)
    if written is None or (converted := written.to(amount.unit)) is None:
        return None
    ours, theirs = converted.number, amount.number
    are_whole = ours == int(ours) and theirs == int(theirs)
    if not are_whole and abs(ours - theirs) <= _NOISE * abs(theirs):
        return 0
    return int(ours.compare(theirs))


def short_name(name: str, variables: Iterable[str]) -> str:
    """The shortest end of a dotted key that tells it from the other variables."""
    parts = name.split(".")
    others = [f".{other}" for other in variables if other != name]
    for start in reversed(range(len(parts))):
        end = ".".join(parts[start:])
        if end != "kind" and not any(other.endswith(f".{end}") for other in others):
            return end.removesuffix(".kind")
    return name


def terms_of(given: Mapping[str, object] | None, option: str) -> Terms:
    return items_of(given, option, '{"load": [0.2, 0.4]}')
