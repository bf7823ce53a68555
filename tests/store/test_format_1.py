"""What version 0.1.0 stored, every later version must read. Never write these fixtures again.

They are `config.toml`, its run with `--variant with_a_program`, and its sweep of two loads.
"""

import json
import shutil
from pathlib import Path

import pytest

import flitwise as fw
from support import REPOSITORY
from sweep_support import LOAD, digests, statuses

FIXTURES = REPOSITORY / "tests/fixtures/format-1"
DIGESTS = ["3e83488792b44d4c59b4ae2da3f94cd1", "d1d5dd56255bc7a7edbf179dbf35d903"]
# Each table's length, and part of its last row.
TABLES = {
    "latencies": (26, {"job": "sum", "of": "transaction", "latency_ns": 74.24, "count": 1}),
    "hops": (3, {"hops": 2, "minimal": True, "packets": 32, "network_latency_ns": 56.0}),
    "series": (68, {"start_ns": 327.68, "end_ns": 491.52, "injected": 0.03125, "packets": 12}),
    "endpoints": (8, {"job": "sum", "endpoint": 3, "switch": 3, "rank": 3}),
    "links": (16, {"kind": "endpoint", "from_switch": None, "flits": 66, "utilisation": 0.1408}),
    "switches": (4, {"switch": 3, "x": 1.0, "y": 1.0, "stash_flits": 0}),
    "stashes": (0, {}),
    "ranks": (4, {"rank": 3, "finish_ns": 465.92, "messages": 8, "bytes": 192}),
    "iterations": (2, {"iteration": 1, "start_ns": 230.4, "finish_ns": 483.84}),
    "activity": (1470, {"rank": 3, "start_ns": 464.64, "collective_ns": 1.28}),
    "packets": (78, {"class": "ack", "message": 11, "last": True, "arrived_ns": 1080.08}),
    "paths": (158, {"hop": 2, "switch": 3, "port": 4, "vc": 0, "left_ns": 1070.08}),
}


@pytest.fixture(autouse=True)
def _copies(_in_empty_folder):
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_summary_and_the_config_read_back():
    result = fw.open("result")
    summary, jobs = result.summary, result.summary["jobs"]
    assert (summary["version"], summary["status"], summary["seed"]) == ("0.1.0", "completed", 3)
    assert summary["digest"] == "f2a0844b7e35d13b619d5115ab11231a"
    assert (jobs["main"]["accepted"], jobs["main"]["network_latency_ns"]["p99"]) == (0.08192, 112.4)
    assert (jobs["sum"]["finish_time_ns"], jobs["sum"]["program"]["iterations"]) == (483.84, 2)
    assert result.config["network"]["links"]["rate"] == "100 Gb/s"
    assert "'sum' finished at 484 ns" in repr(result)
    assert "483.8" in result._repr_html_()


@pytest.mark.parametrize("name", TABLES)
def test_a_table_reads_back(name):
    rows, (count, last) = getattr(fw.open("result"), name).to_pylist(), TABLES[name]
    assert len(rows) == count
    assert {column: rows[-1][column] for column in last} == last


def test_the_sweep_reads_back():
    sweep = fw.open("sweep")
    assert (sweep.variables, statuses(sweep)) == ({LOAD: [0.1, 0.3]}, ["completed"] * 2)
    assert digests(sweep) == DIGESTS
    assert sweep.table["accepted"].to_pylist() == [0.08192, 0.24576]
    assert sweep.table["packet_latency_mean_ns"].to_pylist() == [98.868571428571, 108.56]
    assert [len(point.result.links) for point in sweep.points] == [16, 16]


def test_queries():
    assert fw.query("result")["count"].to_pylist() == [7, 7, 32, 32]
    assert fw.query("result", of="transaction", job="main")["max_ns"].to_pylist() == [222.48]
    assert len(fw.query("result", include={"time": "0:1000 cycles"}, rows=True)) == 78
    assert fw.query("sweep", where={"load": 0.3})["count"].to_pylist() == [22]
    fw.query("result", perfetto="trace.json")
    events = json.loads(Path("trace.json").read_bytes())["traceEvents"]
    assert sum(event["name"].startswith("link from") for event in events) == 158


def test_plots_and_reports():
    result, sweep = fw.open("result"), fw.open("sweep")
    assert result.plot("scatter", job="main").axes[0].has_data()
    curve = sweep.plot("throughput").axes[0]
    assert [0.08192, 0.24576] in [list(line.get_ydata()) for line in curve.lines]
    assert result.summary["digest"] in result.report().read_text(encoding="utf-8")
    assert "0.24576" in sweep.report().read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("config", "variant", "jobs"),
    [
        ("config.toml", None, ["main"]),
        ("config.toml", "with_a_program", ["main", "sum"]),
        ("result/config.toml", None, ["main", "sum"]),
    ],
)
def test_the_configs_still_run(config, variant, jobs):
    summary = fw.run(config, variant=variant).summary
    assert (summary["status"], summary["seed"], list(summary["jobs"])) == ("completed", 3, jobs)
    assert (summary["network"]["endpoints"], summary["window"]["end_ns"] // 100) == (4, 12)


def test_the_result_is_replaced_only_on_request():
    with pytest.raises(fw.ConfigError, match="there is a result here already"):
        fw.run("config.toml", out="result")
    fw.run("config.toml", out="result", overwrite=True)
    assert list(fw.open("result").summary["jobs"]) == ["main"]


def test_the_sweep_is_extended_without_losing_what_it_holds():
    before = contents("sweep/points")
    for loads in ([0.1, 0.3], [0.1, 0.2, 0.3]):
        sweep = fw.sweep("config.toml", {LOAD: loads}, out="sweep", cores=1)
        assert statuses(sweep) == statuses(fw.open("sweep")) == ["completed"] * len(loads)
    assert sweep.summary["ran"] == 1
    assert before.items() < contents("sweep/points").items()
    # Another build ran those points, so only their own manifest finds them.
    (manifest,) = Path("sweep").glob("sweep-*.json")
    manifest.replace("sweep/sweep.json")
    assert [point.result.summary["version"] for point in fw.open("sweep").points] == ["0.1.0"] * 2
    assert digests(fw.open("sweep")) == DIGESTS
