"""A config drawn from the schema is refused clearly, or ends with a result that means something.

`FLITWISE_CASES` sets how many are drawn from each seed.
"""

import faulthandler
import json
import math
import multiprocessing
import os
import resource
import threading
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import tomli

import flitwise as fw
from drawing import changed
from flitwise._native import Monitor, Plan

CASES = int(os.environ.get("FLITWISE_CASES", "100"))
MEMORY_BYTES = 4 << 30
HANG_SECONDS = 60
# Many draws ask for hours of work. Stopped, they must still give what they have measured.
PATIENCE_SECONDS = 0.2
# A run for which `check` expects no more than this must end by itself.
SHORT_SECONDS = 0.02

_DRAGONFLY = {
    "kind": "dragonfly",
    "endpoints_per_switch": 2,
    "switches_per_group": 2,
    "global_links_per_switch": 1,
}
_STASH = {"use": [{"kind": "retransmission"}], "share": {"endpoint": 0.5}}
NETWORKS = [
    {"topology": {"kind": "mesh", "shape": [4, 2]}},
    {"topology": {"kind": "torus", "shape": [3, 3]}, "switching": "flit"},
    {"topology": {"kind": "hyperx", "shape": [2, 4]}, "switch": {"kind": "input_output_queued"}},
    {
        "topology": {"kind": "fat_tree", "radix": 4, "endpoints": 8},
        "switch": {"kind": "output_queued"},
    },
    {
        "topology": _DRAGONFLY,
        "routing": {"kind": "par"},
        "switch": {"kind": "tiled", "input_buffer": "8 KB", "stash": _STASH},
        "endpoint": {"acks": True},
    },
    {
        "topology": _DRAGONFLY,
        "switch": {"kind": "tiled", "stash": _STASH | {"use": [{"kind": "congestion"}]}},
        "endpoint": {"acks": True, "congestion_control": {"kind": "ecn"}},
    },
    {
        "topology": _DRAGONFLY,
        "routing": {"kind": "piggyback"},
        "vc_policy": {"kind": "flexvc"},
        "switching": "packet",
        "switch": {"kind": "cut_through"},
    },
    {
        "topology": _DRAGONFLY,
        "routing": {"kind": "slingshot"},
        "switching": "packet",
        "switch": {"kind": "rosetta"},
        "traffic_classes": {"other": {"min_bandwidth": 0.2}},
        "endpoint": {"congestion_control": {"kind": "slingshot"}},
    },
    {
        "topology": {"kind": "slim_fly", "q": 3, "endpoints_per_switch": 1},
        "endpoint": {"acks": True, "retransmit": True},
        "failures": [{"link": "0:2", "at": "300 ns"}],
    },
]
JOBS = [
    {"main": {"kind": "synthetic", "load": 0.2}},
    {"main": {"kind": "request_reply", "load": 0.2, "reply": "1 flit"}},
    {
        "main": {"kind": "batch", "messages": 4},
        "other": {"kind": "stream", "source": 0, "destination": 1},
    },
    {"main": {"kind": "collective", "operation": "all_reduce", "size": "1 KB"}},
    {"main": {"kind": "skeleton", "of": {"kind": "incast"}}},
]


def resolved(config):
    """With its defaults filled in, so that draws reach the tables inside them."""
    return tomli.loads(Plan.from_data(config, []).to_toml())


def start(random):
    run = {"warmup": "500 ns", "measure": "500 ns", "limit": "3 us"}
    return resolved({"network": random.choice(NETWORKS), "jobs": random.choice(JOBS), "run": run})


def judge(config):
    """Returns `refused`, `checked` or the run's status."""
    try:
        plan = Plan.from_data(config, [])
        found = plan.check()
        plan.check_runnable()
    except fw.ConfigError as refusal:
        if not (refusal.key and refusal.problem and refusal.fix):
            raise
        return "refused"
    assert Plan.from_toml("stored", plan.to_toml(), []).to_toml() == plan.to_toml()
    assert all(0 < path["ns"] < math.inf for path in found["zero_load_latency"])
    if found["memory_bytes"] > MEMORY_BYTES / 20:
        return "checked"
    monitor = Monitor()
    timer = threading.Timer(PATIENCE_SECONDS, monitor.stop)
    if not is_short(config, found):
        timer.start()
    try:
        summary, tables = plan.run(monitor, None)
    finally:
        timer.cancel()
    for job in summary["jobs"].values():
        assert_meaningful(job)
    for name, content in tables.items():
        table = pq.read_table(pa.BufferReader(content), use_threads=False)
        for column, values in zip(table.column_names, table.columns, strict=True):
            if pa.types.is_floating(values.type):
                assert pc.all(pc.is_finite(values)).as_py() is not False, (name, column)
    return summary["status"]


def is_short(config, found):
    """`check` takes idle time to cost nothing, which is not so in these two."""
    stays_awake = config["run"].get("reference") or "piggyback" in json.dumps(config)
    return not stays_awake and (found["run_seconds"] or math.inf) <= SHORT_SECONDS


def assert_meaningful(job):
    """JSON has no NaN, so one would show as a null."""
    if not job["packets"]:
        return
    latency = job["network_latency_ns"]
    if latency["mean"] is not None or not job["program"]:
        assert 0 < latency["min"] <= latency["mean"] * (1 + 1e-9), job
        assert latency["mean"] <= latency["max"] * (1 + 1e-9), job
    if job["duration_ns"]:
        assert 0 <= job["injected"] < math.inf, job
        assert 0 <= job["accepted"] < math.inf, job


def walk(seed, cases, judge=judge):
    """Goes on from each config that has run, for a while. The present one is in `config.json`."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    random, outcomes = Random(seed), []
    for case in range(cases):
        if case % 25 == 0:
            working = start(random)
        config = changed(working, random)
        Path("config.json").write_text(json.dumps(config))
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        outcomes.append(judge(config))
        if outcomes[-1] in ("completed", "saturated"):
            working = resolved(config)
    Path("outcomes.json").write_text(json.dumps(outcomes))


@pytest.mark.parametrize("seed", range(3))
def test_no_drawn_config_panics_hangs_or_gives_nonsense(seed):
    process = multiprocessing.get_context("spawn").Process(target=walk, args=(seed, CASES))
    process.start()
    process.join()
    assert process.exitcode == 0, Path("config.json").read_text()
    outcomes = json.loads(Path("outcomes.json").read_text())
    assert min(outcomes.count("refused"), outcomes.count("completed")) > CASES / 10
