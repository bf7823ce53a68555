"""A run's summary."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from flitwise._display.numbers import (
    ABSENT,
    format_count,
    format_latency,
    format_size,
    format_time,
)
from flitwise._display.section import Section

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


def describe_summary(summary: Mapping[str, Any]) -> Iterator[Section]:
    engine, window = summary["engine"], summary["window"]
    cost = f"{engine['wall_seconds']:.2f} s on {format_count(engine['threads'], 'thread')}"
    if engine["flit_hops"]:
        each = engine["cpu_seconds"] * 1e9 / engine["flit_hops"]
        cost += f", {each:,.1f} ns of CPU per flit-hop"
    rows = [
        ("Network", network_text(summary["network"])),
        ("Simulated", f"{format_time(engine['simulated_ns'])}, {engine['flit_hops']:,} flit-hops"),
        ("Measured", f"from {format_time(window['start_ns'])} to {format_time(window['end_ns'])}"),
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
    yield from describe_warnings(summary["warnings"])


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
    rows.append(("Delivered", f"{volume_text(job)}, in {format_time(job['duration_ns'])}"))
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


def origin_rows(program: Mapping[str, Any], ranks: str) -> Iterator[tuple[str, str]]:
    yield "Program", f"{program['origin']}, on {ranks}"
    if program["guessed"]:
        yield "Guessed", ", ".join(program["guessed"])


def _program_rows(job: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    program = job["program"]
    yield from origin_rows(program, format_count(job["ranks"], "rank"))
    if job["finish_time_ns"] is not None:
        finish = f"at {format_time(job['finish_time_ns'])}"
        if program["iterations"] > 1 and (mean := program["iteration_ns"]["mean"]):
            finish += f", after {program['iterations']:,} iterations of {format_time(mean)}"
        yield "Finished", finish
    spent = [
        f"{format_time(program[key])} {words}" for key, words in OCCUPATIONS.items() if program[key]
    ]
    if spent:
        yield "Mean rank", ", ".join(spent)
    if program["collectives"] and program["point_to_point"]["messages"]:
        yield "Point to point", volume_text(program["point_to_point"])


def volume_text(of: Mapping[str, Any]) -> str:
    return f"{format_count(of['messages'], 'message')}, {format_count(of['bytes'], 'byte')}"


def _describe_collectives(collectives: Sequence[Mapping[str, Any]]) -> Section:
    def row(it: Mapping[str, Any]) -> list[str]:
        rates = (it[f"{key}_gbps"] for key in ("algorithm", "bus"))
        return [
            f"{it['operation']}, {it['algorithm']}",
            *(f"{it[key]:,}" for key in ("ranks", "calls")),
            format_size(it["bytes"]),
            format_time(it["time_ns"]),
            *(ABSENT if rate is None else f"{rate:.4g}" for rate in rates),
        ]

    header = ("Collective", "Ranks", "Calls", "Size", "Time", "Gb/s", "Bus Gb/s")
    return Section("", [row(it) for it in collectives], header)


def _describe_stuck(stuck: Mapping[str, Any]) -> Section:
    ranks = stuck.get("ranks", [])
    rows = [("Cause" if stuck["source"] is None else "Flow", stuck["explanation"])]
    rows += ((f"Rank {it['rank']}", f"waits for {it['waits_for']}") for it in ranks[:_RANKS_SHOWN])
    return Section(f"Stuck at {format_time(stuck['time_ns'])}", rows, alarming=True)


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
        rows.extend(cycle_rows(cycle))
    else:
        rows.append(("Cycle", "none among the input buffers: something else holds the packets"))
    title = f"Deadlock: nothing moved after {format_time(deadlock['time_ns'])}"
    return Section(title, rows, alarming=True)


def cycle_rows(cycle: Sequence[str]) -> list[tuple[str, str]]:
    return [("Cycle", cycle[0]), *(("waits for", buffer) for buffer in [*cycle[1:], cycle[0]])]


def describe_warnings(warnings: Sequence[str]) -> Iterator[Section]:
    if warnings:
        yield Section("Warnings", [("-", warning) for warning in warnings], alarming=True)


def network_text(network: Mapping[str, Any]) -> str:
    endpoints = format_count(network["endpoints"], "endpoint")
    switches = format_count(network["switches"], "switch", "switches")
    return f"{endpoints}, {switches}, {network['switching']} switching"


def _within(half_width: float | None) -> str:
    if half_width is None:
        return ""
    return f" ± {half_width:.2g}" if half_width < 10 else f" ± {half_width:,.0f}"
