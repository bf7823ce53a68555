"""Which rows a query keeps."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from flitwise._errors import ConfigError
from flitwise._query.amounts import Span, read_span
from flitwise._text.names import choose, find
from flitwise._text.values import TRUTHS, as_text, listed, split_list
from flitwise._text.variables import Terms

# The columns that a field may stand for. A table has at most one of each.
_ALIASES = {"time": ("created_ns", "start_ns", "left_ns", "time_ns"), "size": ("bytes",)}


@dataclass(frozen=True)
class Fields:
    """What a table can be filtered by."""

    schema: pa.Schema
    texts: Callable[[str], Sequence[str]]
    """The values that a column of text can hold."""
    cycle_ns: float
    variables: Sequence[str] = ()
    """Filtered elsewhere, and named here only to be suggested."""

    def columns(self) -> dict[str, str]:
        return columns_by_field(self.schema)


def columns_by_field(schema: pa.Schema) -> dict[str, str]:
    names = schema.names
    aliases = {alias: name for alias, among in _ALIASES.items() for name in among if name in names}
    return aliases | {name: name for name in names}


class Filter:
    """A row passes if it has one of the values of every included field, and no excluded value."""

    def __init__(self, include: Terms, exclude: Terms, fields: Fields) -> None:
        self._include = _conditions(include, fields)
        self._exclude = _conditions(exclude, fields)
        conditions = self._include + self._exclude
        self.columns = list(dict.fromkeys(name for each in conditions for name in each.columns()))

    def __call__(self, rows: pa.Table) -> pa.Table:
        masks = [condition.holds(rows) for condition in self._include]
        masks += [pc.invert(condition.holds(rows)) for condition in self._exclude]
        return rows.filter(reduce(pc.and_, masks)) if masks else rows


class _Condition:
    """The values given for one field."""

    def __init__(self) -> None:
        self.values: dict[str, list[float | str]] = defaultdict(list)
        self.spans: list[Span] = []

    def add(self, span: Span) -> None:
        if span.low == span.high:
            self.values[span.column].append(span.low)
        else:
            self.spans.append(span)

    def columns(self) -> list[str]:
        return [*self.values, *(span.column for span in self.spans)]

    def holds(self, rows: pa.Table) -> pa.ChunkedArray:
        masks = []
        for column, values in self.values.items():
            kind = pa.string() if isinstance(values[0], str) else pa.float64()
            masks.append(pc.is_in(rows[column].cast(kind), pa.array(values, kind)))
        for column, low, high in self.spans:
            numbers = rows[column]
            masks.append(pc.and_(pc.greater_equal(numbers, low), pc.less_equal(numbers, high)))
        return reduce(pc.or_, masks).fill_null(False)


def _conditions(terms: Terms, fields: Fields) -> list[_Condition]:
    columns = fields.columns()
    conditions: dict[str, _Condition] = defaultdict(_Condition)
    for name, given in terms:
        field = choose(
            name, [*columns, *(v for v in fields.variables if v not in columns)], "field"
        )
        column, condition = columns[field], conditions[field]
        kind = fields.schema.field(column).type
        if pa.types.is_string(kind):
            for text in _texts(given, field, fields.texts(column)):
                condition.values[column].append(text)
        elif pa.types.is_boolean(kind):
            for text in _numbers(given, field):
                condition.values[column].append(
                    int(TRUTHS[choose(text, list(TRUTHS), "truth value")])
                )
        else:
            for text in _numbers(given, field):
                condition.add(read_span(field, column, text, fields.cycle_ns))
        if not condition.columns():
            raise ConfigError(None, field, "no value is given", "give one, or leave the field out")
    return list(conditions.values())


def _texts(given: object, field: str, known: Sequence[str]) -> Iterator[str]:
    for item in _items(given, field):
        text = as_text(item) if isinstance(item, list | dict | bool | None) else str(item)
        # A name may itself hold a comma.
        for part in [text] if find(text, known) is not None else split_list(text):
            yield choose(part, known, field)


def _numbers(given: object, field: str) -> Iterator[str]:
    if isinstance(given, range) and given.step == 1 and given:
        yield f"{given.start}:{given.stop - 1}"
        return
    for item in _items(given, field):
        if isinstance(item, range):
            yield from _numbers(item, field)
        else:
            yield from filter(None, split_list(str(item).strip("[] ")))


def _items(given: object, field: str) -> Iterable[object]:
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        return listed(field, given)
    return [given]
