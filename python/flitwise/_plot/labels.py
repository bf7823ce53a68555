"""Short names for the values of a variable, on legends and ticks."""

import json
from collections.abc import Sequence
from typing import Any

from flitwise._text.values import as_text


def brief(value: str, among: Sequence[str]) -> str:
    """A model by its name, and the settings that tell it from its namesakes. Other values stay."""
    name, settings = _model(value)
    if not settings:
        return name
    namesakes = [theirs for other, theirs in map(_model, among) if other == name]
    telling = [
        f"{key} = {as_text(setting)}"
        for key, setting in settings.items()
        if any(theirs.get(key) != setting for theirs in namesakes)
    ]
    return f"{name} ({', '.join(telling)})" if telling else name


def _model(value: str) -> tuple[str, dict[str, Any]]:
    """Its name and settings. That of a Python model is its function's."""
    try:
        table = json.loads(value) if value.startswith("{") else {}
    except ValueError:
        return value, {}
    kind = table.pop("kind", None)
    name = table.pop("function", kind)
    return (name, table) if isinstance(name, str) else (value, {})
