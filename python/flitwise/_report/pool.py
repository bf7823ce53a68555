"""JSON in which repeated parts are stored once. A sweep's points share most of their text."""

from typing import Any

# Shorter parts are not worth a reference.
_SHORTEST_SHARED = 24


class Pool:
    """Parts, each of which may refer to earlier ones as `{"$": index}`."""

    def __init__(self) -> None:
        self.parts: list[Any] = []
        self.characters = 0
        self._indices: dict[str, int] = {}

    def add(self, value: Any) -> Any:
        """Returns what stands for `value`. Dataclasses become objects, without their `None`s."""
        if isinstance(value, list | tuple):
            value = [
                # Five digits are finer than a screen.
                float(f"{item:.5g}") if isinstance(item, float) else self.add(item)
                for item in value
            ]
        elif value is None or isinstance(value, int | float):
            return value
        elif not isinstance(value, str):
            fields = value if isinstance(value, dict) else vars(value)
            value = {key: self.add(item) for key, item in fields.items() if item is not None}
        text = repr(value)
        if len(text) < _SHORTEST_SHARED:
            return value
        if text not in self._indices:
            self._indices[text] = len(self.parts)
            self.parts.append(value)
            self.characters += len(text)
        return {"$": self._indices[text]}
