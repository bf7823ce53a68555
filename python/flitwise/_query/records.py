"""A result's tables as streams of batches, with the columns and messages that derive from them."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from flitwise._errors import ConfigError
from flitwise._query.amounts import NS_DIGITS
from flitwise._result import Result

_BATCH_ROWS = 1 << 17
# The time from which each latency runs to the arrival.
_STARTS = {
    "network_latency_ns": "injected_ns",
    "packet_latency_ns": "created_ns",
    "message_latency_ns": "created_ns",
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
    """The messages of which every packet was recorded."""

    def __init__(self, packets: Stored) -> None:
        self._packets = packets
        self.schema = _merged(_parts(packets.schema.empty_table())).drop_columns("whole").schema

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        unfinished: list[pa.Table] = []
        for packets in self._packets.batches(self._packets.schema.names):
            parts = _parts(packets)
            # Joining is the costly step, and a message of one packet needs none.
            alone = pc.equal(parts["whole"], 1)
            yield parts.select(columns).filter(alone)
            messages = _merged(pa.concat_tables([*unfinished, parts.filter(pc.invert(alone))]))
            finished = pc.equal(messages["packets"], messages["whole"])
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
    if of == "message":
        return Timed(Messages(stored), ["message_latency_ns"])
    return Timed(stored, ["network_latency_ns", "packet_latency_ns"])


def _parts(packets: pa.Table) -> pa.Table:
    """Data packets as parts of messages. Only the last knows the number in the `whole`."""
    data = packets.filter(pc.equal(packets["class"], "data"))
    data = data.append_column("packets", pa.repeat(1, len(data)))
    whole = pc.if_else(data["last"], pc.add(data["index"], 1), 0)
    return data.select([*_MESSAGE_KEY, *_MESSAGE_COLUMNS]).append_column("whole", whole)


def _merged(parts: pa.Table) -> pa.Table:
    rules = _MESSAGE_COLUMNS | {"whole": "max"}
    # One thread keeps the order of the rows.
    merged = parts.group_by(_MESSAGE_KEY, use_threads=False).aggregate(list(rules.items()))
    merged = merged.select([*_MESSAGE_KEY, *map("_".join, rules.items())])
    return merged.rename_columns(parts.column_names).cast(parts.schema)
