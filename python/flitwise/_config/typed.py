"""What the classes of `flitwise.config` share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar


@dataclass(slots=True, eq=False, repr=False)
class Table(Mapping[str, Any]):
    """A table of a config. As a mapping of the keys that are set, it serves as a dict does."""

    kind: ClassVar[str | None] = None
    """A model's name."""

    def _given(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def _keys(self) -> dict[str, Any]:
        return ({"kind": self.kind} if self.kind else {}) | self._given()

    def __getitem__(self, key: str) -> Any:
        return self._keys()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._given().items())
        return f"{type(self).__name__}({arguments})"


def ref(key: str) -> Any:
    """Stands for the value of another dotted key, whatever its type."""
    return f"${{{key}}}"
