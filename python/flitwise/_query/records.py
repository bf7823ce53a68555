"""A result's tables as streams of batches, with the columns and messages that derive from them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from flitwise._query.amounts import NS_DIGITS
from flitwise._query.question import OF_MESSAGES
from flitwise._results.result import Result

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
# A transaction has two legs, there and back. Only the last packet of a leg knows its length.
_PROGRESS = {"legs": "max", "legs_ended": "sum", "packets_missing": "sum"}
# What a reply adds to its request's number.
_REPLY_NUMBER = 1 << 31


class Stored:
    """A table as it is stored."""

    def __init__(self, result: Result, name: str) -> None:
        self._result = result
        self._name = name
        with result._open(name) as file:
            self.schema = file.schema_arrow.remove_metadata()

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        with self._result._reading(self._name), self._result._open(self._name) as file:
            # Reading group by group keeps Arrow from buffering the whole file.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(_BATCH_ROWS, [group], list(columns)):
                    yield pa.Table.from_batches([batch]).replace_schema_metadata()


class Answers(NamedTuple):
    """What a message waits for: its reply in the jobs `with_replies`, and else any `acks`."""

    acks: bool = False
    with_replies: Sequence[str] = ()


class Messages:
    """The messages of which every packet was recorded, and every packet of their `answers`.

    Each arrives with the last of those.
    """

    def __init__(self, packets: Stored, answers: Answers) -> None:
        self._packets = packets
        self._answers = answers
        none = _merged(_parts(packets.schema.empty_table(), answers))
        self.schema = none.drop_columns(list(_PROGRESS)).schema

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        unfinished: list[pa.Table] = []
        for packets in self._packets.batches(self._packets.schema.names):
            parts = _parts(packets, self._answers)
            # Joining is the costly step, and a message of one packet needs none.
            alone = _is_whole(parts)
            yield parts.select(columns).filter(alone)
            messages = _merged(pa.concat_tables([*unfinished, parts.filter(pc.invert(alone))]))
            finished = _is_whole(messages)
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
        with_replies = [name for name, job in result.config["jobs"].items() if "reply" in job]
        answers = Answers(result.config["network"]["endpoint"]["acks"], with_replies)
        messages = Messages(stored, answers if of == "transaction" else Answers())
        return Timed(messages, [f"{of}_latency_ns"])
    return Timed(stored, ["network_latency_ns", "packet_latency_ns"])


def _parts(packets: pa.Table, answers: Answers) -> pa.Table:
    """Data packets and their `answers`, as parts of messages."""
    has_reply = pc.is_in(packets["job"], pa.array(answers.with_replies, pa.string()))
    is_reply = pc.and_(has_reply, pc.greater_equal(packets["message"], _REPLY_NUMBER))
    is_data, is_ack = (pc.equal(packets["class"], name) for name in ("data", "ack"))
    is_answer = pc.if_else(has_reply, pc.and_(is_data, is_reply), pc.and_(is_ack, answers.acks))
    progress = {
        "legs": pc.if_else(pc.or_(has_reply, answers.acks), 2, 1),
        "legs_ended": packets["last"].cast(pa.int64()),
        "packets_missing": pc.if_else(packets["last"], packets["index"], -1),
    }
    for name, column in progress.items():
        packets = packets.append_column(name, column)

    def leg(chosen: pa.ChunkedArray, counts: Mapping[str, object]) -> dict[str, pa.ChunkedArray]:
        rows = packets.filter(chosen)
        columns = {column: rows[column] for column in rows.column_names}
        return columns | {column: pa.repeat(value, len(rows)) for column, value in counts.items()}

    there = leg(pc.and_not(is_data, is_reply), {"packets": 1})
    # Answers add nothing to their message but time, and travel the other way.
    back = leg(is_answer, {"packets": 0, "bytes": 0, "flits": 0, "hops": 0, "minimal": True})
    back |= {
        "source": back["destination"],
        "destination": back["source"],
        "message": pc.bit_wise_and(back["message"], _REPLY_NUMBER - 1),
    }
    names = [*_MESSAGE_KEY, *_MESSAGE_COLUMNS, *_PROGRESS]
    tables = [pa.table({name: part[name] for name in names}) for part in (there, back)]
    return pa.concat_tables(table.cast(tables[0].schema) for table in tables)


def _is_whole(messages: pa.Table) -> pa.ChunkedArray:
    has_ended = pc.equal(messages["legs_ended"], messages["legs"])
    return pc.and_(has_ended, pc.equal(messages["packets_missing"], 0))


def _merged(parts: pa.Table) -> pa.Table:
    rules = _MESSAGE_COLUMNS | _PROGRESS
    # One thread keeps the order of the rows.
    merged = parts.group_by(_MESSAGE_KEY, use_threads=False).aggregate(list(rules.items()))
    merged = merged.select([*_MESSAGE_KEY, *map("_".join, rules.items())])
    return merged.rename_columns(parts.column_names).cast(parts.schema)
