"""Python's own forms of a graph, a pattern, a matrix, a program and a routing, as config tables.

Tables merge, so each form sets to None the keys that an earlier one may have left.
"""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from flitwise._errors import ConfigError
from flitwise._native import unit

_DEEPEST = 32
# As many as a job may have ranks.
_MOST_IN_RANGES = 1 << 24
_LONGEST_ATTRIBUTE = 100


# The words that GraphML's reader takes, so that a graph means the same when it is saved.
_HOST_TYPES = ("h", "host", "endpoint", "node", "server", "terminal", "nic", "hca", "gpu")
_PROPERTY = re.compile(
    r"[\W_]*(?:link[\W_]*)?(?:rate|bandwidth|bw|speed|latency|delay)([\W_]*)(?:in )?(.*?)[\W_]*",
    re.IGNORECASE,
)


def as_plain(value: object, key: list[str]) -> object:
    """`value` in JSON's types. Paths, NumPy's types and all that `_lowered` takes are welcome."""
    return Plain().of(value, key)


class Plain:
    """Converts values, whose ranges it counts together: a few words can stand for terabytes."""

    def __init__(self) -> None:
        self._room = _MOST_IN_RANGES

    def of(self, value: object, key: list[str]) -> object:
        if len(key) > _DEEPEST:
            raise ConfigError(None, key[0], "this is nested too deeply", "remove the cycle")
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, int | float) and abs(value) <= sys.float_info.max:
            return value
        if isinstance(value, range):
            numbers = self._listed(value, key)
            if (value := _lowered(numbers, key)) is numbers:
                return numbers
        else:
            value = _lowered(value, key)
        if isinstance(value, Mapping):
            return {str(name): self.of(item, [*key, str(name)]) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.of(item, [*key, str(index)]) for index, item in enumerate(value)]
        if isinstance(value, str | os.PathLike):
            return os.fspath(value)
        if hasattr(value, "tolist"):
            return self.of(value.tolist(), key)
        fix = "use a finite number, a string, a bool, a list or a dict"
        raise ConfigError(None, ".".join(key), f"{value!r} does not fit here", fix)

    def _listed(self, numbers: range, key: list[str]) -> list[int]:
        # `len` overflows.
        if numbers[self._room :]:
            problem = f"the ranges hold over {_MOST_IN_RANGES:,} numbers"
            raise ConfigError(None, ".".join(key), problem, "shorten them")
        for end in (*numbers[:1], *numbers[-1:]):
            self.of(end, key)
        self._room -= len(numbers)
        return list(numbers)


def _lowered(value: Any, key: Sequence[str]) -> object:
    """The table that `value` stands for at the dotted `key`, or else the value itself."""
    match ".".join(key).split("."):
        case [*_, "network", "topology"]:
            return _topology(value)
        case [*_, "network", "routing"] | [*_, "routing", "over"]:
            return _routing(_function(value))
        case [*_, "jobs", _, "pattern"]:
            return _pattern(_function(value))
        case [*_, "jobs", _] if _is_rows(value):
            return {"kind": "matrix", "path": None, "bytes": _array(value)}
        case [*_, "jobs", _]:
            return _function(value)
        case [*_, "bytes" | "weights"]:
            return _array(value)
        case [*_, "function"] if callable(value):
            from flitwise._config.functions import local_name

            return local_name(value)
    return value


def _function(value: Any) -> object:
    table = value if isinstance(value, Mapping) else {"function": value}
    if not callable(table.get("function")):
        return value
    from flitwise._config.functions import settings_of

    return {"kind": "python", **table, **settings_of(table["function"])}


def _topology(value: Any) -> object:
    if hasattr(value, "adj"):
        return _networkx(value)
    if type(value).__module__.startswith("networkx.") and isinstance(value, Iterable):
        # A view of edges, which may be a mapping. A multigraph's have a key after their ends.
        value = [(a, b, *(it for it in rest if isinstance(it, Mapping))) for a, b, *rest in value]
    return {"kind": "graph", "links": _rows(value)} if _is_rows(value) else value


def _routing(value: Any) -> object:
    if isinstance(value, Mapping) and isinstance(next(iter(value), None), tuple):
        listed = ((pair, to if isinstance(to, list) else [to]) for pair, to in value.items())
        value = [(*pair, to) for pair, ways in listed for to in ways]
    if not _is_rows(value):
        return value
    columns = [name for name in getattr(value, "columns", []) if isinstance(name, str)]
    return {"kind": "table", "path": None, "rows": _rows(value), "columns": columns or None}


def _pattern(value: Any) -> object:
    if getattr(value, "ndim", 0) == 2:
        return {"kind": "matrix", "weights": value}
    if _is_rows(value):
        return {"kind": "list", "destinations": [[] if to is None else to for to in value]}
    return value


def _is_rows(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _networkx(graph: Any) -> dict[str, object]:
    links = [[_name(a), _name(b), *_properties(data)] for a, b, data in graph.edges(data=True)]
    nodes = {str(_name(node)): data for node, data in graph.nodes(data=True)}
    hosts = [name for name, data in nodes.items() if _is_host(data)]
    counts = {name: data["endpoints"] for name, data in nodes.items() if "endpoints" in data}
    return {
        "kind": "graph",
        "links": links + [[_name(node)] for node, degree in graph.degree if not degree],
        "hosts": hosts or None,
        "endpoints_per_switch": dict.fromkeys(nodes, 0) | counts if counts else None,
    }


def _is_host(data: Mapping[str, Any]) -> bool:
    roles = (value for key, value in data.items() if str(key).lower() in ("type", "kind", "role"))
    return any(str(role).lower() in _HOST_TYPES for role in roles)


def _properties(data: Mapping[Any, object]) -> list[str]:
    """An edge's rate and latency, each with its own unit or that in its name, as `latency_ns`."""
    named = ((_unit_in(str(name)), value) for name, value in data.items())
    return [
        f"{value} {symbol}" if symbol and str(value)[-1:].isdigit() else str(value)
        for symbol, value in named
        if symbol is not None and value is not None
    ]


def _unit_in(name: str) -> str | None:
    """What follows the property in an attribute's name. None if it names none, as `rated`."""
    if len(name) > _LONGEST_ATTRIBUTE or not (match := _PROPERTY.fullmatch(name)):
        return None
    gap, symbol = match.groups()
    base = symbol.isprintable() and unit(symbol)
    return symbol if gap or not symbol or (base and base[0] in ("ns", "cycles", "GB/s")) else None


def _rows(rows: Any) -> list[object]:
    def cells(row: Sequence[object]) -> list[object]:
        lists = (_properties(cell) if isinstance(cell, Mapping) else [_name(cell)] for cell in row)
        return [cell for each in lists for cell in each]

    listed = _array(rows).tolist() if hasattr(rows, "ndim") else rows
    return [cells(row) if isinstance(row, list | tuple) else row for row in listed]


def _array(value: Any) -> Any:
    """That of a pandas frame or of a sparse matrix, and anything else as it is."""
    method = getattr(value, "to_numpy", None) or getattr(value, "toarray", None)
    return method() if method else value


def _name(vertex: Any) -> int | str:
    """An array of floats may hold whole numbers."""
    number: Any = vertex if isinstance(vertex, Real) else -1
    return int(number) if 0 <= number < 2**32 and number % 1 == 0 else str(vertex)
