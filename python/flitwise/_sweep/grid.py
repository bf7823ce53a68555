"""From variables and their values to points."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from flitwise._config.lowering import Plain
from flitwise._errors import ConfigError, items_of
from flitwise._text.values import MAX_VALUES, as_text, in_one_unit, listed, parse_values
from flitwise._text.variables import is_load

MAX_POINTS = MAX_VALUES

# A value for every variable.
Values = dict[str, Any]


class Axis(NamedTuple):
    """One variable, or several that are paired. Each step has a value for each of them."""

    names: Sequence[str]
    steps: Sequence[Sequence[Any]]

    @staticmethod
    def of(names: str | Sequence[str], values: object) -> "Axis":
        """A variable with its values, or paired variables with a tuple for each step."""
        if isinstance(names, str):
            name = names.strip()
            return Axis([name], [[value] for value in _values_of(name, values)])
        label = ", ".join(map(str, names)) if isinstance(names, tuple) else repr(names)
        if not (isinstance(names, tuple) and names and all(isinstance(n, str) for n in names)):
            fix = "use a dotted key, a name from `define`, or a tuple of those"
            raise ConfigError(None, label, "this is not a variable's name", fix)
        steps = _values_of(label, values)
        for step in steps:
            if not isinstance(step, list) or len(step) != len(names):
                problem = f"{as_text(step)} is not one value for each of these variables"
                raise ConfigError(None, label, problem, f"give tuples of {len(names)} values")
        return Axis([name.strip() for name in names], steps)

    def paired_with(self, other: "Axis") -> "Axis":
        if len(other.steps) != len(self.steps):
            problem = f"it has {len(other.steps)} values, and {self.names[0]} has {len(self.steps)}"
            fix = "give paired variables equally many values"
            raise ConfigError(None, other.names[0], problem, fix)
        steps = [[*ours, *theirs] for ours, theirs in zip(self.steps, other.steps, strict=True)]
        return Axis([*self.names, *other.names], steps)


def axes_of(vary: Mapping[Any, Iterable[Any]] | None) -> list[Axis]:
    axes = []
    for names, values in items_of(vary, "--vary", '{"jobs.main.load": [0.1, 0.2]}'):
        axes.append(Axis.of(names, values))
        check_size(axes)
    return axes


def check_size(axes: Sequence[Axis]) -> None:
    """Call it for each new axis: many long ones would take long to list, and much memory."""
    if math.prod(len(axis.steps) for axis in axes) <= MAX_POINTS:
        return
    sizes = [len(distinct(axis.steps)) for axis in axes]
    if math.prod(sizes) > MAX_POINTS:
        product = " x ".join(f"{size:,}" for size in sizes)
        problem = f"a sweep may have {MAX_POINTS:,} points, and this one has at least {product}"
        raise ConfigError(None, "", problem, "take fewer values, or split the sweep")


def _values_of(key: str, values: object) -> list[Any]:
    if isinstance(values, str):
        return parse_values(key, values)
    if not isinstance(values, Iterable) or isinstance(values, Mapping | bytes):
        raise ConfigError(None, key, f"{values!r} is not a list of values", "put it in a list")
    convert = Plain()
    if not (plain := [convert.of(value, [key]) for value in listed(key, values)]):
        raise ConfigError(None, key, "there are no values", "give at least one")
    return plain


class Grid:
    """Every combination of the axes' steps, with the last axis changing fastest."""

    def __init__(self, axes: Iterable[Axis]) -> None:
        in_order = sorted(axes, key=lambda axis: "seed" in axis.names)
        self._axes = [Axis(axis.names, distinct(axis.steps)) for axis in in_order]
        names = [name for axis in self._axes for name in axis.names]
        for name in names:
            if names.count(name) > 1:
                raise ConfigError(None, name, "this is varied twice", "give all its values at once")
        check_size(self._axes)
        self.points: list[Values] = [
            dict(zip(names, itertools.chain(*steps), strict=True))
            for steps in itertools.product(*(axis.steps for axis in self._axes))
        ]
        self.variables = {
            name: distinct(step[place] for step in axis.steps)
            for axis in self._axes
            for place, name in enumerate(axis.names)
        }

    def curves(self) -> list[list[int]]:
        """The points that differ only in the last load, as indices in order of that load."""
        loads = [name for name in self.variables if is_load(name)]
        if not loads:
            fix = "vary one, such as jobs.main.load"
            raise ConfigError(None, "--skip-saturated", "no variable is a load", fix)
        load = loads[-1]
        if (in_order := in_one_unit(self.variables[load])) is None:
            fix = "give every load as a fraction, or every load as a rate"
            raise ConfigError(None, load, "these loads cannot be put in order", fix)
        amounts = dict(zip(self.variables[load], in_order, strict=True))
        others = [name for axis in self._axes if load not in axis.names for name in axis.names]
        curves: dict[str, list[int]] = {}
        for index, values in sorted(enumerate(self.points), key=lambda p: amounts[p[1][load]]):
            curves.setdefault(json.dumps([values[name] for name in others]), []).append(index)
        return list(curves.values())


def distinct(values: Iterable[Any]) -> list[Any]:
    return list({json.dumps(value, sort_keys=True): value for value in values}.values())
