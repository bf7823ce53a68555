"""Summaries and findings as tables of plain text, for a terminal or a notebook to draw."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

ABSENT = "-"
OCCUPATIONS = {
    "compute_ns": "computing",
    "overhead_ns": "in overhead",
    "collective_ns": "in collectives",
    "wait_ns": "waiting",
}
"""What a rank spends its time on."""
_TREES_SHOWN = 3
_RANKS_SHOWN = 16
# The far tail's percentiles, and the samples that leave ten beyond each.
_TAIL = {"p9999": 100_000, "p99999": 1_000_000}
_EVENTS = {
    "marks": ("mark",),
    "diversions": ("diversion",),
    "drops": ("drop",),
    "retransmissions": ("retransmission",),
    "link_retries": ("link retry", "link retries"),
    "duplicates": ("duplicate",),
    "reordered": ("packet out of order", "packets out of order"),
}
_VERDICTS = {
    "free": "free",
    "not_free": "not free",
    "too_large": "too large to decide",
    "unknown": "unknown",
}


class Section(NamedTuple):
    """Rows that each begin with a label. With a `header`, the other cells are numbers."""

    title: str
    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()
    note: str = ""
    alarming: bool = False


def describe_summary(summary: Mapping[str, Any]) -> Iterator[Section]:
    engine, window = summary["engine"], summary["window"]
    cost = f"{engine['wall_seconds']:.2f} s on {format_count(engine['threads'], 'thread')}"
    if engine["flit_hops"]:
        each = engine["cpu_seconds"] * 1e9 / engine["flit_hops"]
        cost += f", {each:,.1f} ns of CPU per flit-hop"
    rows = [
        ("Network", _network(summary["network"])),
        ("Simulated", f"{_time(engine['simulated_ns'])}, {engine['flit_hops']:,} flit-hops"),
        ("Measured", f"from {_time(window['start_ns'])} to {_time(window['end_ns'])}"),
        ("Cost", cost),
        ("Digest", f"{summary['digest']} (seed {summary['seed']})"),
    ]
    yield Section(f"Run: {summary['status']}", rows, alarming=summary["status"] != "completed")
    for name, job in summary["jobs"].items():
        yield from _describe_job(name, job)
    yield _describe_diagnosis(summary["diagnosis"])
    if deadlock := summary["deadlock"]:
        yield _describe_deadlock(deadlock)
    if stuck := summary.get("stuck"):
        yield _describe_stuck(stuck)
    yield from _describe_warnings(summary["warnings"])


def _describe_job(name: str, job: Mapping[str, Any]) -> Iterator[Section]:
    loads = [key for key in ("offered", "injected", "accepted") if job[key] is not None]
    rows = list(_program_rows(job)) if job.get("program") else []
    if loads:
        text = ", ".join(f"{key} {job[key]:#.3g}" for key in loads)
        rows.append(("Load", text + _within(job["ci95"]["accepted"])))
    if job["goodput_gbps"] is not None:
        rows.append(("Goodput", f"{job['goodput_gbps']:.4g} Gb/s per endpoint"))
    if (sources := job["fairness"]["injected"])["jain"] is not None:
        spread = f"sources inject {sources['min']:.3g} to {sources['max']:.3g}"
        rows.append(("Fairness", f"{spread} (Jain's index {sources['jain']:.3f})"))
    rows.append(("Delivered", f"{_volume(job)}, in {_time(job['duration_ns'])}"))
    if events := [format_count(job[key], *words) for key, words in _EVENTS.items() if job.get(key)]:
        rows.append(("On the way", ", ".join(events)))
    if job["packets"]:
        path = f"{job['switches_passed']:.2f} switches on average"
        rows.append(("Path", f"{path}, {job['minimal_share']:.1%} minimal"))
        mean = format_latency(job["packet_latency_ns"]["mean"])
        parts = job["latency_split_ns"].items()
        terms = " + ".join(f"{part.replace('_', ' ')} {format_latency(ns)}" for part, ns in parts)
        rows.append(("Latency", f"{mean}{_within(job['ci95']['packet_latency_ns'])} ns = {terms}"))
    yield Section(f"Job {name}: {job['status']}", rows, alarming=job["status"] != "completed")
    if job["packets"]:
        yield _describe_latencies(job)
    if collectives := (job.get("program") or {}).get("collectives"):
        yield _describe_collectives(collectives)


def _origin_rows(program: Mapping[str, Any], ranks: str) -> Iterator[tuple[str, str]]:
    yield "Program", f"{program['origin']}, on {ranks}"
    if program["guessed"]:
        yield "Guessed", ", ".join(program["guessed"])


def _program_rows(job: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    program = job["program"]
    yield from _origin_rows(program, format_count(job["ranks"], "rank"))
    if job["finish_time_ns"] is not None:
        finish = f"at {_time(job['finish_time_ns'])}"
        if program["iterations"] > 1 and (mean := program["iteration_ns"]["mean"]):
            finish += f", after {program['iterations']:,} iterations of {_time(mean)}"
        yield "Finished", finish
    spent = [f"{_time(program[key])} {words}" for key, words in OCCUPATIONS.items() if program[key]]
    if spent:
        yield "Mean rank", ", ".join(spent)
    if program["collectives"] and program["point_to_point"]["messages"]:
        yield "Point to point", _volume(program["point_to_point"])


def _volume(of: Mapping[str, Any]) -> str:
    return f"{format_count(of['messages'], 'message')}, {format_count(of['bytes'], 'byte')}"


def _describe_collectives(collectives: Sequence[Mapping[str, Any]]) -> Section:
    def row(it: Mapping[str, Any]) -> list[str]:
        rates = (it[f"{key}_gbps"] for key in ("algorithm", "bus"))
        return [
            f"{it['operation']}, {it['algorithm']}",
            *(f"{it[key]:,}" for key in ("ranks", "calls")),
            format_size(it["bytes"]),
            _time(it["time_ns"]),
            *(ABSENT if rate is None else f"{rate:.4g}" for rate in rates),
        ]

    header = ("Collective", "Ranks", "Calls", "Size", "Time", "Gb/s", "Bus Gb/s")
    return Section("", [row(it) for it in collectives], header)


def _describe_stuck(stuck: Mapping[str, Any]) -> Section:
    ranks = stuck.get("ranks", [])
    rows = [("Cause" if stuck["source"] is None else "Flow", stuck["explanation"])]
    rows += ((f"Rank {it['rank']}", f"waits for {it['waits_for']}") for it in ranks[:_RANKS_SHOWN])
    return Section(f"Stuck at {_time(stuck['time_ns'])}", rows, alarming=True)


def _describe_latencies(job: Mapping[str, Any]) -> Section:
    carried = [key for key, fewest in _TAIL.items() if job["packets"] >= fewest]
    shown = ["min", "mean", "p50", "p90", "p99", "p999", *carried[-1:], "max"]
    kinds = ["network", "packet", "message"]
    if job["transaction_latency_ns"] != job["message_latency_ns"]:
        kinds.append("transaction")
    rows = [[of, *(format_latency(job[f"{of}_latency_ns"][key]) for key in shown)] for of in kinds]
    return Section("", rows, ("Latency, ns", *(key.replace("p999", "p99.9") for key in shown)))


def _describe_diagnosis(diagnosis: Mapping[str, Any]) -> Section:
    limit = diagnosis["limit"]
    rows = [("Limit", f"{limit['resource'].replace('_', ' ')}. {limit['explanation']}")]
    if kinds := diagnosis["utilisation"].items():
        loads = (f"{kind} {use['mean']:.0%} (busiest {use['max']:.0%})" for kind, use in kinds)
        rows.append(("Links", ", ".join(loads)))
    if stalls := diagnosis["stalls"]:
        shares = (f"{cause} {share:.0%}" for cause, share in stalls.items() if share >= 0.005)
        rows.append(("Stalls", ", ".join(shares)))
    for tree in diagnosis["congestion_trees"][:_TREES_SHOWN]:
        size = f"{tree['links']:.0f} links, up to {tree['depth']} deep"
        rows.append(("Backed up", f"{size}, behind {tree['root']}"))
    return Section("Diagnosis", rows)


def _describe_deadlock(deadlock: Mapping[str, Any]) -> Section:
    cycle = deadlock["cycle"]
    rows = [("Caught", f"{format_count(deadlock['packets'], 'packet')}")]
    if cycle:
        rows.extend(_cycle_rows(cycle))
    else:
        rows.append(("Cycle", "none among the input buffers: something else holds the packets"))
    title = f"Deadlock: nothing moved after {_time(deadlock['time_ns'])}"
    return Section(title, rows, alarming=True)


def _cycle_rows(cycle: Sequence[str]) -> list[tuple[str, str]]:
    return [("Cycle", cycle[0]), *(("waits for", buffer) for buffer in [*cycle[1:], cycle[0]])]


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


def describe_findings(findings: Mapping[str, Any]) -> Iterator[Section]:
    needed = findings["vcs_needed"]
    vcs = [f"{kind} {count} (needs {needed[kind]})" for kind, count in findings["vcs"].items()]
    buffers = f"{format_size(findings['buffer_bytes_per_switch'])} per switch"
    if findings["stash_bytes_per_switch"]:
        buffers += f", of which {format_size(findings['stash_bytes_per_switch'])} is stash"
    network = [
        ("Size", _network(findings)),
        ("Radix", str(findings["radix"])),
        *((label.capitalize(), fact) for label, fact in findings["topology"].items()),
        ("Diameter", f"{format_count(findings['diameter'], 'link')} between switches"),
        ("VCs", ", ".join(vcs)),
        *_path_rows(findings["paths"]),
        ("Buffers", buffers),
        ("Cycle", _time(findings["cycle_ns"])),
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
        length = f"{_time(findings['warmup_ns'])} warm-up, {_time(findings['measure_ns'])} measured"
    threads = format_count(findings["threads"], "thread")
    needs = f"about {format_size(findings['memory_bytes'])}, {threads}"
    if (seconds := findings.get("run_seconds")) is not None:
        needs += f", roughly {_duration(seconds)}"
    yield Section("Run", [("Length", length), ("Needs", needs)])
    yield from _describe_warnings(findings["warnings"])


def _describe_outline(name: str, program: Mapping[str, Any]) -> Section:
    ranks = f"{format_count(program['ranks'], 'rank')}, {program['active_ranks']:,} communicating"
    rows = [*_origin_rows(program, ranks), ("Steps", f"{program['steps']:,}")]
    rows.append(("Point to point", _volume(program)))
    for it in program["collectives"]:
        calls = f"{format_count(it['calls'], 'call')}, {format_count(it['bytes'], 'byte')}"
        rows.append((it["operation"], f"{calls}, by {it['algorithm']}"))
    if program["computations"]:
        rows.append(("Computation", f"{_time(program['compute_ns'])} on all ranks together"))
    count = program["iterations"]
    each = "" if count == 1 else f": each of {count:,} iterations" if count else ": each iteration"
    return Section(f"Job {name}{each}", rows)


def _describe_dependencies(analysis: Mapping[str, Any]) -> Section:
    rows = [("Because", analysis["reason"])]
    if cycle := analysis["cycle"]:
        rows.extend(_cycle_rows(cycle))
    return Section(f"Deadlock: {_VERDICTS[analysis['verdict']]}", rows, alarming=bool(cycle))


def _describe_bounds(bounds: Mapping[str, Any]) -> Section:
    def text(bound: Mapping[str, Any]) -> str:
        about = "about " if bound["is_estimate"] else ""
        return f"a load of {about}{bound['load']:.3g} fills {bound['link']}"

    return Section("Throughput bound", [(job, text(bound)) for job, bound in bounds.items()])


def _describe_idle_buffer(buffer: Mapping[str, Any]) -> Section:
    rows = [
        (of["kind"], _time(of["round_trip_ns"]), f"{of['port_share']:.0%}", f"{of['idle']:.0%}")
        for of in buffer["links"]
    ]
    rows.append(("all", "", "", f"{buffer['idle']:.0%}"))
    title = "Idle buffer: what a round trip of the cable does not need"
    return Section(title, rows, ("Link", "Round trip", "Ports", "Idle"))


def _describe_stash_limit(limit: Mapping[str, Any]) -> Section:
    loaded, idle = _time(limit["round_trip_ns"]), _time(limit["idle_round_trip_ns"])
    rows = [
        ("Pool", f"{format_size(limit['bytes_per_endpoint'])} of whole packets per endpoint"),
        ("Round trip", f"{loaded} at the limit, {idle} when idle"),
        ("Limit", f"a load of about {limit['load']:.2g}"),
    ]
    return Section("Stash: Little's law under uniform traffic", rows)


def _describe_warnings(warnings: Sequence[str]) -> Iterator[Section]:
    if warnings:
        yield Section("Warnings", [("-", warning) for warning in warnings], alarming=True)


def to_html(sections: Iterator[Section]) -> str:
    from html import escape

    def row(tag: str, cells: Sequence[str], align: str) -> str:
        aligned = zip(cells, ["left", *[align] * (len(cells) - 1)], strict=True)
        tags = (f'<{tag} style="text-align:{to}">{escape(text)}</{tag}>' for text, to in aligned)
        return f"<tr>{''.join(tags)}</tr>"

    def table(section: Section) -> str:
        title = f"<b>{escape(section.title)}</b>" if section.title else ""
        header = row("th", section.header, "right") if section.header else ""
        rows = (row("td", cells, "right" if header else "left") for cells in section.rows)
        return f"{title}<table>{header}{''.join(rows)}</table>"

    return f"<div>{''.join(map(table, sections))}</div>"


def _network(network: Mapping[str, Any]) -> str:
    endpoints = format_count(network["endpoints"], "endpoint")
    switches = format_count(network["switches"], "switch", "switches")
    return f"{endpoints}, {switches}, {network['switching']} switching"


def format_count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _within(half_width: float | None) -> str:
    if half_width is None:
        return ""
    return f" ± {half_width:.2g}" if half_width < 10 else f" ± {half_width:,.0f}"


def format_latency(ns: float | None) -> str:
    if ns is None:
        return ABSENT
    return f"{ns:,.1f}" if ns < 1000 else f"{ns:,.0f}" if ns < 1e6 else f"{ns:.2e}"


def _time(ns: float) -> str:
    return _scaled(ns, ("ns", "us", "ms", "s"))


def _duration(seconds: float) -> str:
    units = (("h", 3600), ("min", 60), ("s", 1))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), units[-1])
    return f"{seconds / size:,.0f} {name}" if seconds >= 2 else f"{max(seconds, 0.1):.1f} s"


def format_size(size: float) -> str:
    return _scaled(size, ("B", "KB", "MB", "GB", "TB"))


def _scaled(value: float, units: Sequence[str]) -> str:
    power = sum(value >= 1000**power for power in range(1, len(units)))
    return f"{value / 1000**power:.4g} {units[power]}"
