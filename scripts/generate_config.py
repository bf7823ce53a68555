"""Prints `flitwise.config`, from the schemas of the built extension module.

After a change to a setting: python scripts/generate_config.py > python/flitwise/config.py
"""

import json
import keyword
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

from flitwise._config.catalogue import Schema, as_toml, families, family_of, text_of
from flitwise._native import config_schema

_WIDTH = 100
_SCALARS = {"boolean": "bool", "integer": "int", "number": "float", "string": "str"}
_PATH = "str | PathLike[str]"

_HEADER = '''\
# Generated from the Rust structs by scripts/generate_config.py. Do not edit.
# ruff: noqa: RUF002
"""Typed configs, for completion and type checks. They serve wherever a dict does.

A setting that is left as None is not set: it keeps its default, or the value that it overrides.
Values are checked when the config is loaded.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, TypeAlias

from flitwise._config.typed import Table, ref'''

# The keys that the loader reads, and so no struct has.
_FILE_KEYS = {
    "include": {
        "description": "Configs to build on: paths, or examples' names.",
        "python": f"{_PATH} | Sequence[{_PATH}]",
    },
    "variants": {
        "description": "Named sets of overrides.",
        "python": "Mapping[str, Mapping[str, Any]]",
    },
}


class Module:
    """The classes and aliases of the module, by name."""

    def __init__(self) -> None:
        self.classes: dict[str, str] = {}
        self.aliases: dict[str, str] = {}

    def add_class(self, name: str, table: Schema, kind: str | None, *, partial: bool) -> str:
        """A `partial` table, and those inside it, require no key: an include may supply it."""
        notes, fields = [], [f'    kind = "{kind}"'] if kind else []
        for key, setting in table.get("properties", {}).items():
            required = key in table.get("required", ())
            annotation = " | ".join(self._forms(key, setting, partial))
            optional = "" if required and not partial else " | None = None"
            fields.append(f"    {key}: {annotation}{optional}")
            notes.append(_wrap(f"{key}: {_describe(setting)}", 8, 12))
        docstring = _wrap(f'"""{text_of(table)}', 4, 4)
        if notes:
            docstring += "\n\n    Attributes:\n" + "\n".join(notes)
        decorator = "@dataclass(kw_only=True, slots=True, eq=False, repr=False)"
        source = "\n".join([decorator, f"class {name}(Table):", docstring, '    """', *fields])
        if self.classes.setdefault(name, source) != source:
            sys.exit(f"two different tables would both be called {name}")
        return name

    def add_family(self, family: str, models: dict[str, Schema], shared: set[str]) -> None:
        """A kind whose name is `shared` or taken gets the family's name after its own."""
        forms = []
        for kind, model in models.items():
            name = _camel(kind)
            if kind in shared or name in (*self.classes, "Table") or keyword.iskeyword(name):
                name += _camel(family)
            forms.append(self.add_class(name, model, kind, partial=False))
        if bare := [kind for kind, model in models.items() if "required" not in model]:
            forms.append(f"Literal{json.dumps(bare)}")
        self.aliases[_camel(family)] = " | ".join(forms)

    def _forms(self, key: str, node: Schema, partial: bool) -> list[str]:
        """The types that the setting `key` takes, besides None."""
        if "python" in node:
            return [node["python"]]
        if family := family_of(node):
            return [_camel(family)]
        if "properties" in node:
            return [self.add_class(_camel(key), node, None, partial=partial)]
        if choices := node.get("oneOf") or node.get("anyOf"):
            if all("const" in choice for choice in choices):
                return [f"Literal{json.dumps([choice['const'] for choice in choices])}"]
            return [form for choice in choices for form in self._forms(key, choice, partial)]
        if names := node.get("enum") or ("const" in node and [node["const"]]):
            return [f"Literal{json.dumps([name for name in names if name is not None])}"]
        types = node["type"] if isinstance(node["type"], list) else [node["type"]]
        return [self._plain(key, name, node, partial) for name in types if name != "null"]

    def _plain(self, key: str, json_type: str, node: Schema, partial: bool) -> str:
        if json_type == "array":
            return f"Sequence[{' | '.join(self._forms(key, node['items'], partial))}]"
        if json_type == "object":
            values = self._forms(key, node["additionalProperties"], partial)
            return f"Mapping[str, {' | '.join(values)}]"
        if json_type == "string" and "title" in node:
            # A quantity: the alias tells what its unit measures.
            self.aliases[_camel(node["title"])] = "str"
            return _camel(node["title"])
        return _PATH if key == "path" else _SCALARS[json_type]

    def source(self) -> str:
        exported = f"__all__ = {json.dumps(sorted([*self.classes, *self.aliases, 'ref']))}"
        aliases = "\n".join(f"{name}: TypeAlias = {forms}" for name, forms in self.aliases.items())
        return "\n\n".join([_HEADER, exported, *self.classes.values(), aliases])


def _describe(setting: Schema) -> str:
    if setting.get("default") is None or "properties" in setting:
        return text_of(setting)
    default = setting["default"]
    shown = default if isinstance(default, bool) else as_toml(default)
    return f"{text_of(setting)} Default: {shown}."


def _camel(name: str) -> str:
    return name.title().replace("_", "")


def _wrap(text: str, first: int, rest: int) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=" " * first, subsequent_indent=" " * rest)


def main() -> None:
    module, config = Module(), config_schema()
    config["properties"] |= _FILE_KEYS
    module.add_class("Config", config, None, partial=True)
    kinds = Counter(kind for models in families().values() for kind in models)
    for family, models in families().items():
        shared = {kind for kind, count in kinds.items() if count > 1 or kind in families()}
        module.add_family(family, models, shared)
    subprocess.run(
        [sys.executable, "-m", "ruff", "format", "-"],
        input=module.source().encode(),
        cwd=Path(__file__).parent,
        check=True,
    )


if __name__ == "__main__":
    main()
