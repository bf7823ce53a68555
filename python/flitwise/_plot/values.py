"""A variable's values as text and as numbers."""

import json
import re
from collections.abc import Sequence

_QUANTITY = re.compile(r"\s*(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*([^\W\d][\w/]*|)\s*")
_PREFIXES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 2**10, "mi": 2**20, "gi": 2**30}
_BITS = {"B": ("B", 1), "b/s": ("b/s", 1), "bps": ("b/s", 1), "B/s": ("b/s", 8), "Bps": ("b/s", 8)}
_SECONDS = {"ps": 1e-12, "ns": 1e-9, "us": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1}
_METRES = {"cm": 1e-2, "m": 1, "km": 1e3}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_numbers(texts: Sequence[str]) -> tuple[list[float], str] | None:
    """The values in the unit of the smallest, and that unit. `None` unless they are of one kind."""
    matches = [match for text in texts if (match := _QUANTITY.fullmatch(text))]
    scales = [_scale(match[2]) for match in matches]
    if len(matches) < len(texts) or len({dimension for dimension, _ in scales}) != 1:
        return None
    amounts = [float(match[1]) * size for match, (_, size) in zip(matches, scales, strict=True)]
    least = amounts.index(min(amounts))
    unit = max((match[2] for match in matches), key=len) if scales[least][1] == 1 else ""
    # `1 flit` and `2 flits` are counted in flits.
    if _scale(unit) != scales[least]:
        unit = matches[least][2]
    return [float(f"{amount / scales[least][1]:.12g}") for amount in amounts], unit


def alike(one: str, other: str) -> bool:
    """Whether two values differ only in spelling, as `1000B` and `1 KB` do."""
    if numbers := as_numbers([one, other]):
        return numbers[0][0] == numbers[0][1]
    return one.casefold().replace(" ", "") == other.casefold().replace(" ", "")


def _scale(unit: str) -> tuple[str, float]:
    """What a unit measures, and its size."""
    folded = unit.casefold()
    for dimension, sizes in (("s", _SECONDS), ("m", _METRES)):
        if folded in sizes:
            return dimension, sizes[folded]
    for suffix, (dimension, size) in _BITS.items():
        prefix = unit.removesuffix(suffix).lower()
        if unit.endswith(suffix) and prefix in _PREFIXES:
            return dimension, size * _PREFIXES[prefix]
    return folded.removesuffix("s"), 1
