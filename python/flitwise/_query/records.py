"""A result's tables as streams of batches, with the columns and messages that derive from them."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from flitwise._errors import ConfigError
from flitwise._query.amounts import NS_DIGITS
from flitwise._query.question import OF_MESSAGES
from flitwise._result import Result

_BATCH_ROWS = 1 << 17
# The time from which each latency runs to the arrival.
_STARTS = {
    "network_latency_ns": "injected_ns",
    "packet_latency_ns": "created_ns",
    "message_latency_ns": "created_ns",
    "transaction_latency_ns": "created_ns",
}
_MESSAGE_KEY = ["job", "source", "destination", "message"]
# How a message's columns follow from those of its packets.
_MESSAGE_COLUMNS = {
    "packets": "sum",
    "bytes": "sum",
    "flits": "sum",
    "hops": "max",
    "minimal": "all",
    "created_ns": "min",
    "injected_ns": "min",
    "arrived_ns": "max",
}
# How many of its parts have been seen, and how many it has, which only its last packet knows.
_PROGRESS = {"seen": "sum", "whole": "max"}


class Stored:
    """A table as it is stored."""

    def __init__(self, result: Result, name: str) -> None:
        self._result = result
        self._name = name
        with result._open(name) as file:
            self.schema = file.schema_arrow.remove_metadata()

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        with self._result._open(self._name) as file:
            try:
                # Reading group by group keeps Arrow from buffering the whole file.
                for group in range(file.num_row_groups):
                    for batch in file.iter_batches(_BATCH_ROWS, [group], list(columns)):
                        yield pa.Table.from_batches([batch]).replace_schema_metadata()
            except (OSError, pa.ArrowInvalid) as error:
                problem = f"the table `{self._name}` is damaged ({error})"
                raise ConfigError(None, "", problem, "run its config.toml again") from None


class Messages:
    """The messages of which every packet was recorded.

    One that is `acknowledged` also needs all its acknowledgements, and arrives with the last.
    """

    def __init__(self, packets: Stored, acknowledged: bool) -> None:
        self._packets = packets
        self._acknowledged = acknowledged
        none = _merged(_parts(packets.schema.empty_table(), acknowledged))
        self.schema = none.drop_columns(list(_PROGRESS)).schema

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        unfinished: list[pa.Table] = []
        for packets in self._packets.batches(self._packets.schema.names):
            parts = _parts(packets, self._acknowledged)
            # Joining is the costly step, and a message of one packet needs none.
            alone = pc.equal(parts["whole"], 1)
            yield parts.select(columns).filter(alone)
            messages = _merged(pa.concat_tables([*unfinished, parts.filter(pc.invert(alone))]))
            finished = pc.equal(messages["seen"], messages["whole"])
            unfinished = [messages.filter(pc.invert(finished))]
            yield messages.select(columns).filter(finished)


class Timed:
    """Packets or messages, with their latencies as further columns."""

    def __init__(self, inner: Stored | Messages, latencies: Sequence[str]) -> None:
        self._inner = inner
        self.schema = pa.schema([*inner.schema, *((name, pa.float64()) for name in latencies)])

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        latencies = [name for name in columns if name in _STARTS]
        needed = {*columns, "arrived_ns", *(_STARTS[name] for name in latencies)}
        for rows in self._inner.batches([n for n in self._inner.schema.names if n in needed]):
            for name in latencies:
                ns = rows["arrived_ns"].to_numpy() - rows[_STARTS[name]].to_numpy()
                rows = rows.append_column(name, pa.array(ns.round(NS_DIGITS)))
            yield rows.select(columns)


def open_records(result: Result, table: str, of: str) -> Stored | Timed:
    stored = Stored(result, table)
    if table != "packets":
        return stored
    if of in OF_MESSAGES:
        acknowledged = of == "transaction" and result.config["network"]["endpoint"]["acks"]
        return Timed(Messages(stored, acknowledged), [f"{of}_latency_ns"])
    return Timed(stored, ["network_latency_ns", "packet_latency_ns"])


def _parts(packets: pa.Table, acknowledged: bool) -> pa.Table:
    """Data packets, and if need be their acknowledgements, as parts of messages."""

    def of_class(name: str, counts: Mapping[str, object]) -> dict[str, pa.ChunkedArray]:
        rows = packets.filter(pc.equal(packets["class"], name))
        whole = pc.multiply(pc.add(rows["index"], 1), 2 if acknowledged else 1)
        columns = {column: rows[column] for column in rows.column_names}
        columns |= {column: pa.repeat(value, len(rows)) for column, value in counts.items()}
        return columns | {"whole": pc.if_else(rows["last"], whole, 0)}

    parts = [of_class("data", {"seen": 1, "packets": 1})]
    if acknowledged:
        # They add nothing to their message but time, and travel the other way.
        acks = of_class("ack", {"seen": 1, "packets": 0, "flits": 0, "hops": 0, "minimal": True})
        parts.append(acks | {"source": acks["destination"], "destination": acks["source"]})
    names = [*_MESSAGE_KEY, *_MESSAGE_COLUMNS, *_PROGRESS]
    tables = [pa.table({name: part[name] for name in names}) for part in parts]
    return pa.concat_tables(table.cast(tables[0].schema) for table in tables)


def _merged(parts: pa.Table) -> pa.Table:
    rules = _MESSAGE_COLUMNS | _PROGRESS
    # One thread keeps the order of the rows.
    merged = parts.group_by(_MESSAGE_KEY, use_threads=False).aggregate(list(rules.items()))
    merged = merged.select([*_MESSAGE_KEY, *map("_".join, rules.items())])
    return merged.rename_columns(parts.column_names).cast(parts.schema)
