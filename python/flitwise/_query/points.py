"""The results that a query reads: one, or the chosen points of a sweep."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from flitwise import _api
from flitwise._errors import ConfigError
from flitwise._query.filters import columns_by_field
from flitwise._query.question import Question
from flitwise._query.records import open_records
from flitwise._results.result import Result
from flitwise._sweep import Sweep
from flitwise._text.names import find
from flitwise._text.values import as_text
from flitwise._text.variables import Terms, column_type, find_variable, values_meant

Subject: TypeAlias = "Result | Sweep | str | os.PathLike[str]"


class Points:
    """The results whose variables pass the filters. A lone result has no variables.

    Attributes:
        chosen: Each result, with its variables' values.
        missing: How many more points pass, but have no result.
        include, exclude: The terms that are not about variables.
    """

    def __init__(self, subject: Subject, question: Question) -> None:
        opened = _api.open(subject) if isinstance(subject, str | os.PathLike) else subject
        self.variables: list[str] = []
        self.chosen: list[tuple[dict[str, pa.Scalar], Result]] = []
        self.missing = 0
        self.include, self.exclude = question.include, question.exclude
        self._fields: list[str] = []
        if isinstance(opened, Result):
            values_meant(question.where, {}, "--where")
            self.chosen.append(({}, opened))
        elif isinstance(opened, Sweep):
            self._choose(opened, question)
        else:
            problem = f"a {type(opened).__name__} cannot be queried"
            raise ConfigError(None, "", problem, "give a result, a sweep or the folder of either")

    def variable(self, name: str, option: str) -> str | None:
        """The variable that a name stands for. A field of the table goes before a short name."""
        if find(name, self._fields):
            return find(name, self.variables)
        return find_variable(name, self.variables, option)

    def _choose(self, sweep: Sweep, question: Question) -> None:
        self.variables = list(sweep.variables)
        self._fields = _fields(sweep, question)
        columns = {
            name: _column([point.values[name] for point in sweep.points]) for name in self.variables
        }
        texts = {name: list(map(as_text, values)) for name, values in sweep.variables.items()}
        include, self.include = self._split(self.include, "--include")
        exclude, self.exclude = self._split(self.exclude, "--exclude")
        wanted = [
            *values_meant(question.where, texts, "--where").items(),
            *values_meant(include, texts, "--include").items(),
        ]
        unwanted = values_meant(exclude, texts, "--exclude").items()
        passed = [
            index
            for index, point in enumerate(sweep.points)
            if all(as_text(point.values[name]) in among for name, among in wanted)
            and not any(as_text(point.values[name]) in among for name, among in unwanted)
        ]
        if not passed:
            values = (f"{name}: {', '.join(each)}" for name, each in texts.items())
            fix = f"choose among {'; '.join(values)}"
            raise ConfigError(None, "", "no point of the sweep passes the filters", fix)
        for index in passed:
            if (result := sweep.points[index].result) is not None:
                self.chosen.append(({name: columns[name][index] for name in columns}, result))
        self.missing = len(passed) - len(self.chosen)
        if not self.chosen:
            problem = "none of these points of the sweep has a result"
            raise ConfigError(None, "", problem, "run the sweep again, or choose other points")

    def _split(self, terms: Terms, option: str) -> tuple[Terms, Terms]:
        marked = [(term, self.variable(str(term[0]), option)) for term in terms]
        return [term for term, own in marked if own], [term for term, own in marked if not own]


def _fields(sweep: Sweep, question: Question) -> list[str]:
    for point in sweep.points:
        if point.result is not None and question.table in point.result._tables:
            schema = open_records(point.result, question.table, question.of).schema
            return list(columns_by_field(schema))
    return []


def _column(values: Sequence[Any]) -> pa.Array:
    kind = column_type(values)
    cells = [
        as_text(value) if kind == "string" and value is not None else value for value in values
    ]
    return pa.array(cells, kind)
