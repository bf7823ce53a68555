"""Models, fixed tables and their settings, read from the schemas that Rust generates."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from flitwise._native import config_schema, models

Schema = Mapping[str, Any]

TABLE = "table"
"""The family of the tables that every config has."""


class Setting(NamedTuple):
    key: str
    required: bool
    default: object
    """None if there is none, or if the description says how it is derived."""
    description: str
    choices: dict[str, str]
    """The names that it takes, each with its description if it has one."""


class Entry(NamedTuple):
    """A model, or a fixed table."""

    family: str
    kind: str
    description: str
    settings: list[Setting]


def entries() -> list[Entry]:
    listed = list(_tables("config", config_schema()))
    for model in models():
        schema = model["schema"]
        listed.append(Entry(model["family"], model["kind"], _text(schema), list(_settings(schema))))
    return listed


def as_toml(value: object) -> str:
    """A default as a user would write it."""
    if not isinstance(value, dict):
        return json.dumps(value)
    if "kind" in value:
        return as_toml(value["kind"])
    return "{ " + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + " }"


def _tables(name: str, schema: Schema) -> Iterator[Entry]:
    children = {key: child for key, child in schema["properties"].items() if "properties" in child}
    own = [setting for setting in _settings(schema) if setting.key.split(".")[0] not in children]
    yield Entry(TABLE, name, _text(schema), own)
    for key, child in children.items():
        yield from _tables(f"{name}.{key}".removeprefix("config."), child)


def _settings(schema: Schema, prefix: str = "") -> Iterator[Setting]:
    for name, child in schema.get("properties", {}).items():
        required, key = name in schema.get("required", ()), prefix + name
        default = None if "properties" in child else child.get("default")
        yield Setting(key, required, default, _text(child), dict(_choices(child)))
        yield from _settings(child, f"{key}.")


def _choices(schema: Schema) -> Iterator[tuple[str, str]]:
    if isinstance(schema.get("const"), str):
        yield schema["const"], _text(schema)
    yield from ((name, "") for name in schema.get("enum", ()) if name is not None)
    for form in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _choices(form)
    for inner in (schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from _choices(inner)


def _text(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split())
