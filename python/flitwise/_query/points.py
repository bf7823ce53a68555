"""The results that a query reads: one, or the chosen points of a sweep."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

import flitwise
from flitwise._errors import ConfigError
from flitwise._query.filters import Fields, Filter
from flitwise._query.question import Terms, find
from flitwise._result import Result
from flitwise._values import as_text

if TYPE_CHECKING:
    from flitwise._sweep import Sweep

Subject: TypeAlias = "Result | Sweep | str | os.PathLike[str]"


class Points:
    """The results whose variables pass the filters. A lone result has no variables.

    Attributes:
        chosen: Each result, with its variables' values.
        missing: How many more points pass, but have no result.
        include, exclude: The terms that are not about variables.
    """

    def __init__(self, subject: Subject, include: Terms, exclude: Terms) -> None:
        opened = flitwise.open(subject) if isinstance(subject, str | os.PathLike) else subject
        self.variables: list[str] = []
        self.chosen: list[tuple[dict[str, pa.Scalar], Result]] = []
        self.missing = 0
        self.include, self.exclude = include, exclude
        if isinstance(opened, Result):
            self.chosen.append(({}, opened))
        elif isinstance(opened, flitwise.Sweep):
            self._choose(opened)
        else:
            problem = f"a {type(opened).__name__} cannot be queried"
            raise ConfigError(None, "", problem, "give a result, a sweep or the folder of either")

    def _choose(self, sweep: Sweep) -> None:
        self.variables = list(sweep.variables)
        columns = {
            name: _column([point.values[name] for point in sweep.points]) for name in self.variables
        }
        schema = pa.table(columns).schema
        fields = Fields(schema, lambda name: columns[name].unique().to_pylist(), _no_cycle)
        include, self.include = self._split(self.include)
        exclude, self.exclude = self._split(self.exclude)
        # No variable is without a name.
        table = pa.table(columns | {"": range(len(sweep.points))})
        passed = Filter(include, exclude, fields)(table)[""].to_pylist()
        if not passed:
            values = (
                f"{name}: {', '.join(map(as_text, sweep.variables[name]))}" for name in columns
            )
            fix = f"choose among {'; '.join(values)}"
            raise ConfigError(None, "", "no point of the sweep passes the filters", fix)
        for index in passed:
            if (result := sweep.points[index].result) is not None:
                self.chosen.append(({name: columns[name][index] for name in columns}, result))
        self.missing = len(passed) - len(self.chosen)
        if not self.chosen:
            problem = "none of these points of the sweep has a result"
            raise ConfigError(None, "", problem, "run the sweep again, or choose other points")

    def _split(self, terms: Terms) -> tuple[Terms, Terms]:
        ours = [find(str(name), self.variables) is not None for name, _ in terms]
        marked = list(zip(terms, ours, strict=True))
        return [term for term, own in marked if own], [term for term, own in marked if not own]


def _column(values: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, values))
    if kinds == {bool} or (kinds <= {int, float} and max(map(abs, values)) <= 2**53):
        return pa.array(values)
    return pa.array(map(as_text, values))


def _no_cycle() -> float:
    raise ConfigError(None, "", "a sweep's variable is not in cycles", "give its plain value")
