"""Jobs that come from files."""

import math
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import pytest

import flitwise as fw

MATRICES = ["bigfft_n1024_med", "FillBoundary_n1000", "MultiGrid_C_n1000"]
SCALE = "0.0003"
CONFIG = """
network.topology = { kind = "mesh", shape = [3, 3] }
jobs.app = { kind = "trace", path = "messages.csv" }
"""


@pytest.fixture
def config():
    Path("study").mkdir()
    Path("study/config.toml").write_text(CONFIG)
    return "study/config.toml"


def write_messages(*rows):
    Path("study/messages.csv").write_text("\n".join(["time_ns,source,destination,bytes", *rows]))


def test_a_message_list_is_found_beside_its_config(cli_json, config):
    write_messages("0,0,8,100", "500,8,0,2000", "1000,4,5,1")
    job = cli_json("run", config)["jobs"]["app"]
    assert (job["status"], job["messages"], job["bytes"]) == ("completed", 3, 2101)
    assert job["finish_time_ns"] == 1000 + job["message_latency_ns"]["min"]


def test_each_row_of_a_message_list_has_its_completion_time(config):
    write_messages("0,0,8,100", "500,8,0,2000", "1000,4,5,1")
    result = fw.run(config, set={"run.records": True})
    rows = fw.query(result, of="message", rows=True).sort_by("created_ns").to_pylist()
    listed = [(row["created_ns"], row["source"], row["destination"], row["bytes"]) for row in rows]
    assert listed == [(0, 0, 8, 100), (500, 8, 0, 2000), (1000, 4, 5, 1)]
    assert all(0 < row["arrived_ns"] - row["created_ns"] < 500 for row in rows)
    assert rows[-1]["arrived_ns"] == result.summary["jobs"]["app"]["finish_time_ns"]


def test_a_missing_input_shows_the_path_tried(cli, config):
    assert str(Path("study/messages.csv").absolute()) in cli("run", config, status=2).stderr


def test_only_packet_latency_counts_the_wait_at_the_source(config):
    write_messages("0,0,8,512")
    alone = fw.run(config).summary["jobs"]["app"]
    assert alone["packet_latency_ns"]["max"] == alone["network_latency_ns"]["max"]
    write_messages(*["0,0,8,512"] * 50)
    queued = fw.run(config).summary["jobs"]["app"]
    assert queued["packet_latency_ns"]["max"] >= 49 * 16 + alone["network_latency_ns"]["max"]
    assert queued["network_latency_ns"]["max"] < queued["packet_latency_ns"]["max"] / 2


@pytest.mark.parametrize("fabric_gbps", [400, 50])
def test_a_flow_gets_the_rate_of_its_slowest_link(config, fabric_gbps):
    write_messages("0,0,8,1000000")
    rate = {"endpoint": "100 Gb/s", "default": f"{fabric_gbps} Gb/s"}
    job = fw.run(config, set={"network.links.rate": rate}).summary["jobs"]["app"]
    assert 8e6 / job["finish_time_ns"] == pytest.approx(min(100, fabric_gbps), rel=0.02)


@pytest.mark.parametrize("endpoints", [7, 17])
def test_a_partly_filled_network_joins_all_pairs(config, endpoints):
    write_messages(*(f"0,{a},{b},1" for a, b in permutations(range(endpoints), 2)))
    shape = {"endpoints_per_switch": 3, "switches_per_group": 2, "global_links_per_switch": 1}
    topology = {"kind": "dragonfly", "endpoints": endpoints, **shape}
    summary = fw.run(config, set={"network.topology": topology}).summary
    assert summary["jobs"]["app"]["messages"] == endpoints * (endpoints - 1)


@pytest.mark.parametrize("name", MATRICES)
def test_a_real_matrix_is_delivered_whole(shared, name):
    path = shared / "inputs/designforward-matrices" / f"{name}.tsv"
    scale = Fraction(SCALE)
    rows = [line.split() for line in path.read_text().splitlines()]
    expected = sum(math.ceil(int(entry) * scale) for row in rows for entry in row if entry != "0")
    job = {"kind": "matrix", "path": path, "scale": float(scale)}
    summary = fw.run("stashing", set={"jobs.main": job, "run": None}).summary
    assert (summary["status"], summary["jobs"]["main"]["bytes"]) == ("completed", expected)
