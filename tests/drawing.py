"""Draws configs from the JSON Schema, extremes included.

A config drawn whole is nearly always refused for its first fault. So each draw changes a few keys
of a config that works, and reaches the checks and the models behind them.
"""

import copy

from flitwise._config.catalogue import families, family_of
from flitwise._native import config_schema

_NAMES = ["endpoint", "local", "global", "default", "level1", "main", "other", "all_reduce"]
_TEXTS = [*_NAMES, "", "auto", "0:1", "1:0", "endpoint 1", "*", "é\n"]
_USUAL = {
    "integer": [0, 1, 1, 2, 2, 3, 4, 4, 5, 8, 16],
    "number": [0, 0.01, 0.1, 0.25, 0.5, 0.9, 1, 1.3, 2],
    "time": ["0 ns", "1 cycles", "2.5 ns", "10 ns", "100 ns", "1 us", "3 us"],
    "size": ["1 B", "64 B", "1 flit", "2 flits", "5 flits", "1 packet", "4 packets", "10 KB"],
    "rate": ["10 Gb/s", "100 Gb/s", "256 Gb/s", "400 Gb/s", "33 GB/s"],
    "length": ["1 m", "30 m"],
}
_AMOUNTS = [
    "0",
    "1e-300",
    "1e-9",
    "0.4",
    "255",
    "65536",
    "1e7",
    "4294967296",
    "1e13",
    "1e19",
    "1e299",
]
_EDGES = [2**bits + off for bits in (6, 8, 15, 16, 24, 31, 32) for off in (-1, 0)]
_EXTREME = {
    "integer": [-1, 1000, 10**6, 2**63 - 1, 2**64 - 1, *_EDGES],
    "number": [-1, -0.0, 5e-324, 1e-300, 1e-12, 1e-6, 1 - 1e-12, 1 + 1e-12, 16, 1e6, 1e18, 1e308],
    "time": [f"{amount} {unit}" for amount in _AMOUNTS for unit in ("ns", "cycles")],
    "size": [f"{amount} {unit}" for amount in _AMOUNTS for unit in ("B", "flits", "packets")],
    "rate": [f"{amount} Gb/s" for amount in _AMOUNTS],
    "length": [f"{amount} m" for amount in _AMOUNTS],
}
_CONFIG = config_schema()


def changed(config, random):
    """A copy of the config, with one to three values drawn anew."""
    config = copy.deepcopy(config)
    for _ in range(random.choice([1, 1, 2, 3])):
        table, key, schema = random.choice(list(_places(config, _CONFIG)))
        table[key] = _draw(schema, random)
    return config


def _forms(schema):
    if family_of(schema) or not (choices := schema.get("anyOf") or schema.get("oneOf")):
        types = schema.get("type")
        if isinstance(types, list):
            return [schema | {"type": each} for each in types if each != "null"]
        return [] if types == "null" else [schema]
    return [form for choice in choices for form in _forms(choice)]


def _places(value, schema):
    """Every key that the value has or could have, as its table, the key and the key's schema."""
    for form in _forms(schema):
        if isinstance(value, list) and isinstance(form.get("items"), dict):
            children = dict.fromkeys(range(len(value)), form["items"])
        elif not isinstance(value, dict):
            continue
        elif family := family_of(form):
            children = families()[family].get(value.get("kind"), {}).get("properties", {})
        elif isinstance(inner := form.get("additionalProperties"), dict):
            children = dict.fromkeys(value, inner)
        else:
            children = form.get("properties", {})
        for key, child in children.items():
            yield value, key, child
            if isinstance(value, list) or key in value:
                yield from _places(value[key], child)


def _draw(schema, random, depth=0):
    form = random.choice(_forms(schema))

    def inner(child):
        return _draw(child, random, depth + 1)

    def table(of):
        chance = 0.25 if depth < 3 else 0
        settings = of.get("properties", {}).items()
        needed = of.get("required", ())
        return {key: inner(it) for key, it in settings if key in needed or random.random() < chance}

    if family := family_of(form):
        # A function needs a file, and has tests of its own.
        kind = random.choice([kind for kind in families()[family] if kind != "python"])
        return {"kind": kind} | table(families()[family][kind])
    if "const" in form or "enum" in form:
        return random.choice(form.get("enum") or [form["const"]])
    match kind := form["title"] if form.get("title") in _USUAL else form.get("type"):
        case "boolean":
            return random.random() < 0.5
        case "array" if "prefixItems" in form:
            return [inner(item) for item in form["prefixItems"]]
        case "array":
            return [inner(form["items"]) for _ in range(random.choice([0, 1, 2, 2, 2, 3]))]
        case "object" if isinstance(item := form.get("additionalProperties"), dict):
            return {name: inner(item) for name in random.sample(_NAMES, random.randint(0, 3))}
        case "object":
            return table(form)
        case _ if kind in _USUAL:
            is_extreme = random.random() < (0.2 if depth else 0.5)
            return random.choice((_EXTREME if is_extreme else _USUAL)[kind])
        case _:
            return random.choice(_TEXTS)
