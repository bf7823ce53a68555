"""From a question to its rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from flitwise._errors import ConfigError
from flitwise._query import statistics
from flitwise._query.filters import Fields, Filter
from flitwise._query.points import Points, Subject
from flitwise._query.question import OF_MESSAGES, Question
from flitwise._query.records import open_records
from flitwise._results.result import Result, tables_asked_for
from flitwise._text.names import choose, find
from flitwise._text.values import at_point
from flitwise._text.variables import find_variable

_CLASSES = ("data", "ack", "control")


class Rows:
    """Iterates over the answer in batches of one schema, none of them empty.

    Attributes:
        labels: The leading columns that say what a row is about. Known after the first batch.
        from_summary: Whether a summary has stood in for records.
    """

    def __init__(self, subject: Subject, question: Question) -> None:
        self._question = question
        self.points = Points(subject, question)
        self.labels: list[str] = []
        self.from_summary = False
        self._known: dict[str, list[str]] = {}

    def __iter__(self) -> Iterator[pa.Table]:
        question = self._question
        batches = self._matches()
        if question.sort is not None:
            batches = _sorted(batches, question.sort, question.descending, question.limit)
        left = question.limit
        for rows in batches:
            if question.columns:
                rows = rows.select(_chosen(question.columns, rows.column_names))
            yield rows[:left]
            if left is not None and (left := left - len(rows)) <= 0:
                return

    def _matches(self) -> Iterator[pa.Table]:
        # Before the first row, so that no part of an answer passes for the whole.
        for values, result in self.points.chosen:
            if self._question.table not in result._tables:
                with _naming(values):
                    self._of_result(result)
        found = False
        for values, result in self.points.chosen:
            for rows in filter(len, self._of_result(result)):
                found = True
                keys = 1 if self._question.rows else rows.column_names.index("count")
                self.labels = [*values, *rows.column_names[:keys]]
                for name, value in reversed(values.items()):
                    # A variable of the user's may be called anything.
                    label = f"vary.{name}" if name in rows.column_names else name
                    rows = rows.add_column(0, label, pa.repeat(value, len(rows)))
                yield rows
        if not found:
            raise self._nothing_matches()

    def _of_result(self, result: Result) -> Iterable[pa.Table]:
        question = self._question
        if question.table == "packets" and not _has_records(result):
            return [self._of_summary(result)]
        records = open_records(result, question.table, question.of)
        fields = self._fields(result, records.schema)
        passing = self._filter(fields)
        if question.rows:
            return map(passing, records.batches(records.schema.names))
        columns = fields.columns()
        by = list(dict.fromkeys(columns[name] for name in _chosen(self._by, list(columns))))
        needed = [*by, *passing.columns, *statistics.SUMMED, f"{question.of}_latency_ns"]
        batches = map(passing, records.batches(list(dict.fromkeys(needed))))
        table = statistics.summarise(batches, by, question.of)
        return [] if table is None else [table]

    def _of_summary(self, result: Result) -> pa.Table:
        """Without records, all that is known is each job's statistics."""
        filtered = [str(name) for name, _ in [*self.points.include, *self.points.exclude]]
        by = [find(name, ["job", "class"]) or name for name in self._by]
        unknown = [f"a filter on `{name}`" for name in filtered if not find(name, ["job"])]
        if "job" not in by or not {"job", "class"}.issuperset(by):
            unknown.append("this grouping")
        if self._question.rows:
            unknown.append("a list of packets")
        if unknown:
            problem = f"{unknown[0]} needs per-packet records, and this result has none"
            fix = (
                "run it again with --set run.records=true; or filter by job alone, "
                "or read a --table such as hops, series, endpoints or links"
            )
            if self.points.variables:
                fix += f". The sweep's variables are {', '.join(self.points.variables)}"
            raise ConfigError(None, "run.records", problem, fix)
        self.from_summary = True
        table = statistics.from_summary(result.summary["jobs"], by, self._question.of)
        return self._filter(self._fields(result, table.schema))(table)

    @cached_property
    def _by(self) -> list[str]:
        """The columns to group by. A sweep's points are kept apart in any case."""
        given = self._question.by
        own = [name for name in given or [] if not self.points.variable(name, "--by")]
        if own or given == []:
            return own
        return ["job"] if self._question.of in OF_MESSAGES else ["job", "class"]

    @cached_property
    def _jobs(self) -> list[str]:
        names = (name for _, result in self.points.chosen for name in result.summary["jobs"])
        return list(dict.fromkeys(names))

    def _filter(self, fields: Fields) -> Filter:
        return Filter(self.points.include, self.points.exclude, fields)

    def _fields(self, result: Result, schema: pa.Schema) -> Fields:
        def texts(column: str) -> Sequence[str]:
            if column in ("job", "class"):
                return self._jobs if column == "job" else _CLASSES
            if column == "traffic_class":
                networks = (result.config["network"] for _, result in self.points.chosen)
                listed = (name for it in networks for name in it.get("traffic_classes", ()))
                return list(dict.fromkeys(["default", *listed]))
            return self._texts(column)

        cycle_ns = result.summary["network"]["cycle_ns"]
        return Fields(schema, texts, cycle_ns, self.points.variables)

    def _texts(self, column: str) -> list[str]:
        """The values in a small table's column, at any point."""
        if column not in self._known:
            tables = (result._read(self._question.table) for _, result in self.points.chosen)
            values = {text for table in tables for text in table[column].unique().to_pylist()}
            self._known[column] = sorted(values - {None})
        return self._known[column]

    def _nothing_matches(self) -> ConfigError:
        question, (_, result) = self._question, self.points.chosen[0]
        rows = "whole messages" if question.of in OF_MESSAGES else f"rows of `{question.table}`"
        if not self.points.include and not self.points.exclude:
            return ConfigError(None, "", f"there are no {rows}", "measure for longer")
        extents = []
        if question.table in result._tables:
            records = open_records(result, question.table, question.of)
            for column in self._filter(self._fields(result, records.schema)).columns:
                parts = [pc.min_max(rows[column]).as_py() for rows in records.batches([column])]
                ends = [end for part in parts for end in part.values()]
                if numbers := [end for end in ends if type(end) in (int, float)]:
                    extents.append(f"{column} runs from {min(numbers):.12g} to {max(numbers):.12g}")
        fix = "; ".join(["widen or drop a filter", *extents])
        return ConfigError(None, "", f"no {rows} pass the filters", fix)


def _has_records(result: Result) -> bool:
    """Or should have: the summary must not stand in for records that are lost."""
    return "packets" in result._tables or "packets" in tables_asked_for(result._config_toml)


@contextmanager
def _naming(values: Mapping[str, pa.Scalar]) -> Iterator[None]:
    """Says at which point of a sweep a refusal arose."""
    try:
        yield
    except ConfigError as error:
        raise at_point({name: value.as_py() for name, value in values.items()}, error) from None


def _chosen(names: Sequence[str], known: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(_column(name, known) for name in names))


def _column(name: str, known: Sequence[str]) -> str:
    """Among an answer's columns are a sweep's variables, which have short names."""
    return find_variable(name, known, "") or choose(name, known, "column")


def _sorted(
    batches: Iterable[pa.Table], name: str, descending: bool, limit: int | None
) -> Iterator[pa.Table]:
    """With a limit, holds little more than that many rows."""

    def best(tables: list[pa.Table]) -> pa.Table:
        rows = pa.concat_tables(tables)
        return rows.take(pc.sort_indices(rows, order)[:limit])

    held: list[pa.Table] = []
    count = 0
    for rows in batches:
        column = _column(name, rows.column_names)
        order = [(rows.column_names.index(column), "descending" if descending else "ascending")]
        held.append(rows)
        count += len(rows)
        if limit is not None and count > 2 * limit:
            held, count = [best(held)], limit
    yield best(held)
