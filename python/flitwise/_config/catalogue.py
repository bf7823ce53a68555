"""Models, fixed tables and their settings, read from the schemas that Rust generates."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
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
    config = config_schema()
    listed = list(_tables("", config, text_of(config)))
    for family, kinds in families().items():
        listed += (
            Entry(family, kind, text_of(it), list(_settings(it))) for kind, it in kinds.items()
        )
    return listed


def as_toml(value: object) -> str:
    """A default as a user would write it."""
    if not (value and isinstance(value, dict)):
        return json.dumps(value)
    if "kind" in value:
        return as_toml(value["kind"])
    return "{ " + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + " }"


def _tables(path: str, table: Schema, text: str) -> Iterator[Entry]:
    """A table of the config, and then each table inside it."""
    own: list[Setting] = []
    inner: list[Entry] = []
    for name, child in table["properties"].items():
        for place, form in inner_tables(f"{path}.{name}".lstrip("."), child):
            inner += _tables(place, form, text_of(child))
        if "properties" not in child:
            own.append(_setting(name, name, table))
    yield Entry(TABLE, path or "config", text, own)
    yield from inner


def _settings(table: Schema, prefix: str = "") -> Iterator[Setting]:
    """Those of a model, and of the tables inside it."""
    for name, child in table.get("properties", {}).items():
        yield _setting(prefix + name, name, table)
        for path, form in inner_tables(prefix + name, child):
            yield from _settings(form, f"{path}.")


def _setting(key: str, name: str, table: Schema) -> Setting:
    node = table["properties"][name]
    default = None if "properties" in node else node.get("default")
    required = name in table.get("required", ())
    return Setting(key, required, default, text_of(node), dict(_choices(node)))


def _choices(schema: Schema) -> Iterator[tuple[str, str]]:
    if isinstance(schema.get("const"), str):
        yield schema["const"], text_of(schema)
    yield from ((name, "") for name in schema.get("enum", ()) if name is not None)
    for form in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _choices(form)
    for inner in (schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from _choices(inner)


@cache
def families() -> dict[str, dict[str, Schema]]:
    """The schema of each model's settings, by family and kind."""
    grouped: dict[str, dict[str, Schema]] = {}
    for model in models():
        grouped.setdefault(model["family"], {})[model["kind"]] = model["schema"]
    return grouped


def family_of(node: Schema) -> str | None:
    """The family from which a setting chooses a model, if it does."""
    return node["title"] if node.get("title") in families() else None


def text_of(node: Schema) -> str:
    return " ".join(node.get("description", "").split())


def alternatives(node: Schema) -> Iterator[Schema]:
    if family_of(node) or not (forms := node.get("anyOf") or node.get("oneOf")):
        yield node
    else:
        yield from (alternative for form in forms for alternative in alternatives(form))


def inner_tables(path: str, node: Schema) -> Iterator[tuple[str, Schema]]:
    """The tables with fixed keys that a setting takes: as its value, in a list, or by name."""
    for form in alternatives(node):
        if "properties" in form:
            yield path, form
        elif "items" in form:
            yield from inner_tables(f"{path}[]", form["items"])
        elif "additionalProperties" in form:
            yield from inner_tables(f"{path}.NAME", form["additionalProperties"])
