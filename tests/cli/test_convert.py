import re
from pathlib import Path
from unittest.mock import ANY

import pytest

MESH = """
topology = mesh; k = 4; n = 2; routing_function = dor; num_vcs = 2;
packet_size = 4; injection_rate = 0.02; print_activity = 1;
"""


@pytest.fixture
def mesh():
    Path("mesh.cfg").write_text(MESH)
    return "mesh.cfg"


def test_a_converted_file_runs_to_the_same_digest(cli, cli_json, mesh):
    done = cli("convert", mesh, "--set", "k=3")
    assert "print_activity" in done.stderr
    assert done.stdout.startswith(f"# {done.stderr}")
    Path("ours.toml").write_text(done.stdout)
    assert cli_json("run", "ours.toml")["digest"] == cli_json("run", mesh, "--set=k=3")["digest"]
    assert cli_json("convert", mesh)["network"]["topology"]["shape"] == [4, 4]


def test_no_file_is_overwritten_unasked(cli, mesh):
    assert cli("convert", mesh, "--out", ".").stdout == "mesh.toml\n"
    again = ["convert", mesh, "--set", "k=3", "--out", "mesh.toml"]
    assert "exists already" in cli(*again, status=2).stderr
    assert "[4, 4]" in Path("mesh.toml").read_text()
    cli(*again, "--overwrite")
    assert "[3, 3]" in Path("mesh.toml").read_text()


def test_booksims_lines_give_the_summary_in_cycles(cli, cli_json, mesh):
    slower = ["--set", "network.links.rate=8 GB/s"]
    job = cli_json("run", mesh, *slower)["jobs"]["main"]
    lines = cli("run", mesh, *slower, "--booksim-summary").stdout.splitlines()
    assert lines[:2] == [
        "====== Overall Traffic Statistics ======",
        "====== Traffic class 0 ======",
    ]
    pairs = [re.fullmatch(r"(.+) = (\S+) \(1 samples\)", line).groups() for line in lines[2:]]
    figures = {label: pytest.approx(float(value), rel=1e-5) for label, value in pairs}
    assert figures["Packet latency average"] == job["packet_latency_ns"]["mean"] / 2
    assert pairs[1] == ("\tminimum", "10")
    assert figures["Accepted flit rate average"] == job["accepted"]
    assert figures["Injected packet rate average"] == job["injected"] / 4
    assert figures["Accepted packet size average"] == 4
    assert figures["Hops average"] == job["switches_passed"]


def test_only_a_key_that_booksim_lacks_is_taken_for_the_end_of_ours(cli, mesh):
    assert "jobs.main.load" in cli("run", mesh, "--set=load=0.1", status=2).stderr
    for setting in ("vc_allocator=max_size", "topology=tree4", "priority=hop_count"):
        assert "use one of" in cli("run", mesh, "--set", setting, status=2).stderr


def test_our_own_configs_have_nothing_to_skip(cli_json):
    expected = cli_json("check", "mesh") | {"run_seconds": ANY}
    assert cli_json("check", "mesh", "--skip-unsupported") == expected
