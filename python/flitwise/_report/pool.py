"""JSON in which repeated parts are stored once. A sweep's points share most of their text."""

import json
from dataclasses import is_dataclass
from typing import Any

# A reference takes about this many characters itself.
_SHORTEST_SHARED = 24


class Pool:
    """Parts, each of which may refer to earlier ones as `{"$": index}`."""

    def __init__(self) -> None:
        self.parts: list[Any] = []
        self.characters = 0
        self._indices: dict[str, int] = {}

    def add(self, value: Any) -> Any:
        """Returns what stands for `value`. Dataclasses become objects, without their `None`s."""
        if is_dataclass(value):
            value = vars(value)
        if isinstance(value, dict):
            value = {key: self.add(item) for key, item in value.items() if item is not None}
        elif isinstance(value, list | tuple):
            value = [_short(item) if isinstance(item, float) else self.add(item) for item in value]
        elif not isinstance(value, str):
            return value
        text = json.dumps(value, separators=(",", ":"))
        if len(text) < _SHORTEST_SHARED:
            return value
        if text not in self._indices:
            self._indices[text] = len(self.parts)
            self.parts.append(value)
            self.characters += len(text)
        return {"$": self._indices[text]}


def _short(number: float) -> float:
    """Five digits are finer than a screen."""
    return int(number) if number.is_integer() else float(f"{number:.5g}")
