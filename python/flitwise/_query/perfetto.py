"""Packets as a trace in the JSON trace event format, which ui.perfetto.dev opens.

A job is a process and a packet is a thread, whose slices are the stages of its journey.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa

from flitwise._errors import ConfigError
from flitwise._files.output import Output
from flitwise._query.points import Subject
from flitwise._query.question import OF_MESSAGES, Question
from flitwise._query.records import Stored
from flitwise._query.rows import Rows
from flitwise._results.result import Result

DEFAULT_PACKETS = 1000
_MAX_PACKETS = 100_000
_KEY = ["class", "source", "destination", "message", "index"]
_key = itemgetter(*_KEY)

Row = Mapping[str, Any]


def export(subject: Subject, question: Question, file: Path, overwrite: bool) -> pa.Table:
    """Writes the trace, and returns the packets in it."""
    if question.table != "packets" or question.of in OF_MESSAGES or question.columns or question.by:
        fix = "leave out --table, --of, --columns and --by"
        raise ConfigError(None, "--perfetto", "a trace shows single packets", fix)
    limit = question.limit or DEFAULT_PACKETS
    if limit > _MAX_PACKETS:
        problem = f"a trace holds at most {_MAX_PACKETS:,} packets"
        raise ConfigError(None, "--limit", problem, "lower the limit")
    output = Output(file, overwrite, option="--perfetto")
    answer = Rows(subject, replace(question, rows=True, limit=limit))
    if len(answer.points.chosen) > 1:
        problem = f"a trace shows one run, and {len(answer.points.chosen)} points are chosen"
        fix = f"choose one, with --include on {', '.join(answer.points.variables)}"
        raise ConfigError(None, "--perfetto", problem, fix)
    packets = pa.concat_tables(answer)
    events = _events(packets.to_pylist(), _paths(answer.points.chosen[0][1], packets))
    trace = {"displayTimeUnit": "ns", "traceEvents": list(events)}
    # Perfetto refuses the pairs of escapes that stand for a character such as an emoji.
    output.write(json.dumps(trace, ensure_ascii=False).encode())
    return packets


def _paths(result: Result, packets: pa.Table) -> dict[Any, list[Row]]:
    paths: dict[Any, list[Row]] = defaultdict(list)
    if "paths" in result._tables:
        stored, keys = Stored(result, "paths"), packets.select(_KEY)
        for hops in stored.batches(stored.schema.names):
            for hop in hops.join(keys, _KEY, join_type="left semi").to_pylist():
                paths[_key(hop)].append(hop)
    return paths


def _events(packets: Sequence[Row], paths: Mapping[Any, list[Row]]) -> Iterator[Row]:
    jobs = dict.fromkeys(packet["job"] for packet in packets)
    pids = {job: pid for pid, job in enumerate(jobs, 1)}
    for job, pid in pids.items():
        yield {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": f"job {job}"}}
    # A thread with a process's number would be taken for its main thread.
    for tid, packet in enumerate(packets, len(pids) + 1):
        track = {"pid": pids[packet["job"]], "tid": tid}
        name = "{class} {source} to {destination}, message {message}.{index}".format_map(packet)
        yield {"ph": "M", "name": "thread_name", **track, "args": {"name": name}}
        yield _slice(name, packet["created_ns"], packet["arrived_ns"], packet) | track
        stages = _stages(packet, _way(packet, paths.get(_key(packet), [])))
        for (start, stage, details), (end, _, _) in pairwise(stages):
            if end > start:
                yield _slice(stage, start, end, details) | track


def _way(packet: Row, hops: Sequence[Row]) -> list[Row]:
    """The hops of the copy that arrived. Those of a packet that was sent again are among others."""
    way: list[Row] = []
    number, until = packet["hops"], packet["arrived_ns"]
    for hop in sorted(hops, key=itemgetter("reached_ns"), reverse=True):
        if hop["hop"] == number and hop["reached_ns"] <= until:
            way.append(hop)
            number, until = number - 1, hop["left_ns"]
    return way[::-1]


def _stages(packet: Row, hops: Sequence[Row]) -> Iterator[tuple[float, str, Row]]:
    """When each stage begins, which is when the one before it ends."""
    yield packet["created_ns"], "wait at the source", {}
    if not hops:
        yield packet["injected_ns"], "network", {}
    # When the head reached the first switch is not recorded.
    since, before = packet["injected_ns"], "first link and "
    for hop in hops:
        details = {name: hop[name] for name in ("hop", "switch", "port", "vc")}
        yield since, f"{before}switch {hop['switch']}", details
        yield hop["left_ns"], f"link from switch {hop['switch']}, port {hop['port']}", details
        since, before = hop["reached_ns"], ""
    if hops:
        yield since, "rest of the packet arrives", {}
    yield packet["arrived_ns"], "", {}


def _slice(name: str, start_ns: float, end_ns: float, details: Row) -> dict[str, Any]:
    # Perfetto keeps whole nanoseconds, and drops slices that overlap. So ends are rounded, not
    # durations. The format's unit is the microsecond.
    start, end = round(start_ns), round(end_ns)
    return {"ph": "X", "name": name, "ts": start / 1e3, "dur": (end - start) / 1e3, "args": details}
