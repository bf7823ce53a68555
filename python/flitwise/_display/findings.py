"""What `check` has found."""

from collections.abc import Iterator, Mapping
from typing import Any

from flitwise._display.numbers import (
    format_count,
    format_duration,
    format_size,
    format_time,
)
from flitwise._display.section import Section
from flitwise._display.summary import (
    cycle_rows,
    describe_warnings,
    network_text,
    origin_rows,
    volume_text,
)

_VERDICTS = {
    "free": "free",
    "not_free": "not free",
    "too_large": "too large to decide",
    "unknown": "unknown",
}


def describe_findings(findings: Mapping[str, Any]) -> Iterator[Section]:
    needed = findings["vcs_needed"]
    vcs = [f"{kind} {count} (needs {needed[kind]})" for kind, count in findings["vcs"].items()]
    buffers = f"{format_size(findings['buffer_bytes_per_switch'])} per switch"
    if findings["stash_bytes_per_switch"]:
        buffers += f", of which {format_size(findings['stash_bytes_per_switch'])} is stash"
    network = [
        ("Size", network_text(findings)),
        ("Radix", str(findings["radix"])),
        *((label.capitalize(), fact) for label, fact in findings["topology"].items()),
        ("Diameter", f"{format_count(findings['diameter'], 'link')} between switches"),
        ("VCs", ", ".join(vcs)),
        *_path_rows(findings["paths"]),
        ("Buffers", buffers),
        ("Cycle", format_time(findings["cycle_ns"])),
    ]
    yield Section("Network", network)
    yield _describe_dependencies(findings["deadlock"])
    if bounds := findings["throughput_bound"]:
        yield _describe_bounds(bounds)
    yield _describe_idle_buffer(findings["idle_buffer"])
    if limit := findings["stash_limit"]:
        yield _describe_stash_limit(limit)

    paths = findings["zero_load_latency"]
    flits = format_count(paths[0]["flits"], "flit")
    formulas = [
        (path["path"], f"endpoint {path['source']} to {path['destination']}: {path['formula']}")
        for path in paths
    ]
    yield Section(f"Zero-load latency of a packet of {flits}", formulas)
    for name, program in findings["programs"].items():
        yield _describe_outline(name, program)

    length = "until every job ends"
    if findings["measure_ns"] is not None:
        warmup, measure = (format_time(findings[f"{key}_ns"]) for key in ("warmup", "measure"))
        length = f"{warmup} warm-up, {measure} measured"
    threads = format_count(findings["threads"], "thread")
    needs = f"about {format_size(findings['memory_bytes'])}, {threads}"
    if (seconds := findings.get("run_seconds")) is not None:
        needs += f", roughly {format_duration(seconds)}"
    yield Section("Run", [("Length", length), ("Needs", needs)])
    yield from describe_warnings(findings["warnings"])


def _path_rows(paths: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    def by_kind(vcs: Mapping[str, int]) -> str:
        return ", ".join(f"{kind} {count}" for kind, count in vcs.items())

    verdict = paths["requests"]
    if paths["replies"]:
        yield "For replies", by_kind(paths["reply_vcs"])
        verdict += f" for requests, {paths['replies']} for replies"
    if paths["safe_vcs"] and {paths["requests"], paths["replies"]} - {"safe", None}:
        verdict += f"; safe with {by_kind(paths['safe_vcs'])}"
    yield "Paths", verdict


def _describe_outline(name: str, program: Mapping[str, Any]) -> Section:
    ranks = f"{format_count(program['ranks'], 'rank')}, {program['active_ranks']:,} communicating"
    rows = [*origin_rows(program, ranks), ("Steps", f"{program['steps']:,}")]
    rows.append(("Point to point", volume_text(program)))
    for it in program["collectives"]:
        calls = f"{format_count(it['calls'], 'call')}, {format_count(it['bytes'], 'byte')}"
        rows.append((it["operation"], f"{calls}, by {it['algorithm']}"))
    if program["computations"]:
        rows.append(("Computation", f"{format_time(program['compute_ns'])} on all ranks together"))
    count = program["iterations"]
    each = "" if count == 1 else f": each of {count:,} iterations" if count else ": each iteration"
    return Section(f"Job {name}{each}", rows)


def _describe_dependencies(analysis: Mapping[str, Any]) -> Section:
    rows = [("Because", analysis["reason"])]
    if cycle := analysis["cycle"]:
        rows.extend(cycle_rows(cycle))
    return Section(f"Deadlock: {_VERDICTS[analysis['verdict']]}", rows, alarming=bool(cycle))


def _describe_bounds(bounds: Mapping[str, Any]) -> Section:
    def text(bound: Mapping[str, Any]) -> str:
        about = "about " if bound["is_estimate"] else ""
        return f"a load of {about}{bound['load']:.3g} fills {bound['link']}"

    return Section("Throughput bound", [(job, text(bound)) for job, bound in bounds.items()])


def _describe_idle_buffer(buffer: Mapping[str, Any]) -> Section:
    rows = [
        (
            of["kind"],
            format_time(of["round_trip_ns"]),
            f"{of['port_share']:.0%}",
            f"{of['idle']:.0%}",
        )
        for of in buffer["links"]
    ]
    rows.append(("all", "", "", f"{buffer['idle']:.0%}"))
    title = "Idle buffer: what a round trip of the cable does not need"
    return Section(title, rows, ("Link", "Round trip", "Ports", "Idle"))


def _describe_stash_limit(limit: Mapping[str, Any]) -> Section:
    loaded, idle = format_time(limit["round_trip_ns"]), format_time(limit["idle_round_trip_ns"])
    rows = [
        ("Pool", f"{format_size(limit['bytes_per_endpoint'])} of whole packets per endpoint"),
        ("Round trip", f"{loaded} at the limit, {idle} when idle"),
        ("Limit", f"a load of about {limit['load']:.2g}"),
    ]
    return Section("Stash: Little's law under uniform traffic", rows)
