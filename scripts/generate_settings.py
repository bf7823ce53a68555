"""Prints the settings reference, from the schemas of the built extension module.

After a change to a setting: python scripts/generate_settings.py > docs/settings.md
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from flitwise._config.catalogue import (
    Schema,
    alternatives,
    as_toml,
    families,
    family_of,
    inner_tables,
    text_of,
)
from flitwise._native import config_schema

_SCALARS = {"boolean": "true or false", "integer": "integer", "number": "number", "string": "text"}
# Shared settings get a table of their own once that saves so many rows.
_LEAST_SAVING = 3

_HEADER = """\
<!-- Generated from the Rust structs by scripts/generate_settings.py. Do not edit. -->

# Settings

Every key of a config. `flitwise list NAME` prints a part of this page, and a plug-in's models too.

- A *time*, *size*, *rate* or *length* is text with a [unit](models.md#quantities), such as \
`"40 ns"`.
- A *table of* values goes by kind of link, unless its row says otherwise.
- In a heading, `[]` stands for an item of a list, and `NAME` for a name of your choice.
- A *model* is chosen by name, as `routing = "ugal"`, or with its settings, as
  `routing = { kind = "ugal", threshold = "0 flits" }`.
- Where the column *Default* is empty, the key is unset, and its meaning says what holds then.
- [Configs](config.md) has `include`, `variants` and references, and [Limits](limits.md) the \
largest values."""


class Setting(NamedTuple):
    key: str
    schema: Schema
    required: bool


class Page:
    """The page's blocks. What would stand in several places links to the first."""

    def __init__(self) -> None:
        self.blocks: list[str] = []
        self._heading = ""
        self._first_places: dict[str, str] = {}

    def add_table(self, path: str, table: Schema, text: str) -> None:
        """A table of the config, and then each table inside it."""
        own, inner = [], []
        for setting in _settings(table):
            tables = list(inner_tables(f"{path}.{setting.key}".lstrip("."), setting.schema))
            inner += [(*it, text_of(setting.schema)) for it in tables]
            own += [] if tables else [setting]
        self._section(f"`{path}`" if path else "Top level", text, own)
        for child in inner:
            self.add_table(*child)

    def add_family(self, family: str, models: Mapping[str, Schema]) -> None:
        name = _family_name(family)
        self.blocks.append(f"## {_capital(name)} models")
        self.blocks.append(", ".join(_link(f"`{kind}`", _model(family, kind)) for kind in models))
        shared = _shared(models)
        headings = {
            kinds: f"Every {name}" if len(kinds) == len(models) else f"Shared by {_names(kinds)}"
            for kinds in shared
        }
        for kinds, settings in shared.items():
            self._section(headings[kinds], "", settings)
        for kind, model in models.items():
            groups = {headings[kinds]: shared[kinds] for kinds in shared if kind in kinds}
            own = [it for it in _settings(model) if all(it not in keys for keys in groups.values())]
            self._section(_model(family, kind), text_of(model), own)
            links = [_link(_names(it.key for it in keys), place) for place, keys in groups.items()]
            if links:
                self.blocks.append(f"It {'also ' if own else ''}takes {'; '.join(links)}.")

    def _section(self, heading: str, text: str, settings: list[Setting]) -> None:
        self._heading = heading
        self.blocks += [f"### {heading}", *filter(None, [text])]
        if rows := [row for setting in settings for row in self._rows(setting)]:
            header = ["| Key | Takes | Default | Meaning |", "|---|---|---|---|"]
            self.blocks.append("\n".join(header + rows))

    def _rows(self, setting: Setting) -> Iterator[str]:
        key, node, _ = setting
        meaning, inner = [text_of(node)], list[Setting]()
        if choices := [f"<br>`{name}`: {text}" for name, text in _described_choices(node)]:
            place = self._earlier_place(key, choices)
            meaning += [f"The choices are those of {place}."] if place else choices
        for path, table in inner_tables(key, node):
            if place := self._earlier_place(key, _settings(table)):
                meaning.append(f"Its keys are those of {place}.")
            else:
                inner += [it._replace(key=f"{path}.{it.key}") for it in _settings(table)]
        cells = [f"`{key}`", "; ".join(_forms(node)), _default(setting), " ".join(meaning)]
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
        for child in inner:
            yield from self._rows(child)

    def _earlier_place(self, key: str, content: object) -> str | None:
        """A link to where `content` already stands. If it is new, it stands here, at `key`."""
        if repr(content) in self._first_places:
            return self._first_places[repr(content)]
        self._first_places[repr(content)] = _link(f"`{key}`", self._heading)
        return None


def _settings(table: Schema) -> list[Setting]:
    required = table.get("required", ())
    properties = table.get("properties", {}).items()
    return [Setting(key, _as_shown(node), key in required) for key, node in properties]


def _as_shown(node: Schema) -> Schema:
    """Without a default that the page leaves out, so that settings which look alike are equal."""
    is_hidden = node.get("default") is None or "properties" in node
    return {key: value for key, value in node.items() if not (is_hidden and key == "default")}


def _shared(models: Mapping[str, Schema]) -> dict[tuple[str, ...], list[Setting]]:
    """The settings that are the same in several models, by those models, the most first."""
    settings = {kind: _settings(model) for kind, model in models.items()}
    groups: dict[tuple[str, ...], list[Setting]] = defaultdict(list)
    for kind, own in settings.items():
        for setting in own:
            kinds = tuple(other for other in models if setting in settings[other])
            if kinds[0] == kind:
                groups[kinds].append(setting)
    worthwhile = [it for it in groups if (len(it) - 1) * len(groups[it]) >= _LEAST_SAVING]
    return {kinds: groups[kinds] for kinds in sorted(worthwhile, key=len, reverse=True)}


def _described_choices(node: Schema) -> Iterator[tuple[str, str]]:
    for form in alternatives(node):
        if "const" in form and text_of(form):
            yield form["const"], text_of(form)
        elif "items" in form:
            yield from _described_choices(form["items"])


def _forms(node: Schema) -> list[str]:
    """What a setting takes, in words."""
    forms: list[str] = []
    for form in alternatives(node):
        names = [form["const"]] if "const" in form else form.get("enum")
        if family := family_of(form):
            name = _family_name(family)
            forms.append(_link(f"{name} model", f"{name} models"))
        elif names:
            forms += [f"`{name}`" for name in names if name is not None]
        elif "properties" in form:
            forms.append("table")
        elif inner := form.get("items") or form.get("additionalProperties"):
            parts = _forms(inner)
            contents = "them" if parts == forms else " or ".join(parts)
            forms.append(f"{'list' if 'items' in form else 'table'} of {contents}")
        else:
            types = form["type"] if isinstance(form["type"], list) else [form["type"]]
            forms += [form.get("title") or _SCALARS[name] for name in types if name != "null"]
    return forms


def _default(setting: Setting) -> str:
    if setting.required:
        return "Required"
    return f"`{as_toml(setting.schema['default'])}`" if "default" in setting.schema else ""


def _family_name(family: str) -> str:
    return family.replace("_", " ").replace("vc", "VC")


def _model(family: str, kind: str) -> str:
    return f"{_capital(_family_name(family))} `{kind}`"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _link(text: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[{text}](#{anchor})"


def main() -> None:
    page, config = Page(), config_schema()
    page.add_table("", config, text_of(config))
    for family, models in families().items():
        page.add_family(family, models)
    names = map(_family_name, families())
    models_of = ", ".join(_link(name, f"{name} models") for name in names)
    contents = f"The config's {_link('tables', 'Tables')} come first, then the models: {models_of}."
    text = "\n\n".join([_HEADER, contents, "## Tables", *page.blocks])
    sys.stdout.buffer.write(f"{text}\n".encode())


if __name__ == "__main__":
    main()
