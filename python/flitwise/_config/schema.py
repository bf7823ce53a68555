"""One JSON Schema for editors, joined from those that Rust generates for each table and model.

It has two parts. The first says what each key may hold, and suits a variant or a file that builds
on others. The second adds the keys that must be there, and applies to a file without `include`.
"""

from collections.abc import Callable, Mapping
from typing import Any

from flitwise._config import examples
from flitwise._config.catalogue import Schema, families, family_of, text_of
from flitwise._native import config_schema

_ANY_KEY = {
    "anyOf": [
        {
            "description": "The value of another key, such as ${network.flit}.",
            "type": "string",
            "pattern": r"^\$\{[^}]+\}\s*$",
        },
        {"description": "Removes the key.", "enum": ["null", None]},
    ]
}


def schema() -> dict[str, Any]:
    config = config_schema()
    overrides = _allowed(config)
    tables = "|".join(config["properties"])
    overrides["patternProperties"] = {rf"^({tables})\.": {"description": "A dotted key."}}
    definitions: dict[str, Any] = {"any_key": _ANY_KEY}
    for key, setting in overrides["properties"].items():
        definitions[f"config.{key}"] = setting
        overrides["properties"][key] = _link(f"config.{key}") | _notes(setting)
    for family, kinds in families().items():
        definitions |= _family(family, kinds)
        definitions[f"{family}-complete"] = _complete_family(kinds)
    return {
        "$schema": config["$schema"],
        **overrides,
        "title": "Flitwise config",
        "properties": _file_keys(overrides) | overrides["properties"],
        "if": {"required": ["include"]},
        "else": _needed(config),
        "$defs": definitions,
    }


def _file_keys(overrides: Schema) -> dict[str, Any]:
    name = {"type": "string", "examples": examples.names()}
    return {
        "$schema": {"description": "Where an editor finds this schema.", "type": "string"},
        "include": {
            "description": "Configs to build on: paths relative to this file, or examples' names.",
            "anyOf": [name, {"type": "array", "items": name}],
        },
        "variants": {
            "description": "Named sets of overrides, which --variant chooses.",
            "type": "object",
            "additionalProperties": {**overrides, "description": "Overrides, as for --set."},
        },
    }


def _family(family: str, kinds: Mapping[str, Schema]) -> dict[str, Any]:
    """The definitions of a family, which is one of its models by name or as a table."""
    definitions: dict[str, Any] = {family: {"anyOf": []}}
    for kind, model in kinds.items():
        name = {"const": kind, "description": text_of(model)}
        table = _allowed(model)
        table["properties"] = {"kind": _setting(name)} | table.get("properties", {})
        definitions[f"{family}.{kind}"] = table
        definitions[family]["anyOf"] += [name, _link(f"{family}.{kind}")]
    return definitions


def _allowed(node: Schema) -> dict[str, Any]:
    """What `node` may hold, with no key required."""
    if family := family_of(node):
        return _link(family)
    # `format` holds Rust's names of numbers, which validators do not know.
    dropped = ("$schema", "default", "format", "required", "title")
    allowed = {key: value for key, value in node.items() if key not in dropped}
    for key in ("anyOf", "oneOf"):
        if key in node:
            allowed[key] = [_allowed(form) for form in node[key]]
    return allowed | _notes(node) | _children(node, _setting)


def _setting(node: Schema) -> dict[str, Any]:
    return _notes(node) | {"anyOf": [_allowed(node), _link("any_key")]}


def _notes(node: Schema) -> dict[str, Any]:
    """What an editor shows beside a key."""
    notes: dict[str, Any] = {"description": text_of(node)} if "description" in node else {}
    if node.get("default") is not None and "properties" not in node:
        notes["default"] = node["default"]["kind"] if family_of(node) else node["default"]
    return notes


def _needed(node: Schema) -> dict[str, Any]:
    """The keys that `node` must have, and nothing else about it."""
    if family := family_of(node):
        default = node.get("default")
        kindless = _link(f"{family}.{default['kind']}") if default else False
        return {"if": {"required": ["kind"]}, "then": _link(f"{family}-complete"), "else": kindless}
    needed = _children(node, _needed)
    if "required" in node:
        needed["required"] = node["required"]
    forms = [_needed(form) for form in node.get("anyOf", ()) if form.get("type") != "null"]
    return needed | ({"anyOf": forms} if forms and all(forms) else {})


def _complete_family(kinds: Mapping[str, Schema]) -> dict[str, Any]:
    def rule(kind: str, model: Schema) -> Schema:
        chosen = {"type": "object", "properties": {"kind": {"const": kind}}}
        needed = {"if": chosen, "then": _needed(model)}
        return needed | ({"not": {"const": kind}} if "required" in model else {})

    return {"allOf": [rule(kind, model) for kind, model in kinds.items()]}


def _children(node: Schema, convert: Callable[[Schema], Schema]) -> dict[str, Any]:
    """The schemas of what is inside `node`, converted. Empty ones are left out."""
    children: dict[str, Any] = {
        key: convert(node[key])
        for key in ("items", "additionalProperties")
        if isinstance(node.get(key), dict)
    }
    named = {name: convert(child) for name, child in node.get("properties", {}).items()}
    children["properties"] = {name: child for name, child in named.items() if child}
    return {key: child for key, child in children.items() if child}


def _link(name: str) -> dict[str, Any]:
    return {"$ref": f"#/$defs/{name}"}
