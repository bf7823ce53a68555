"""Runs that do not simply complete."""

import pytest

import flitwise as fw
from harness.measure import measure
from support import COMMAND, sets

DEADLOCK = {"network.routing.datelines": False, "network.vcs": 1, "jobs.main.load": 1.0}


def test_overload_is_a_result(cli_json):
    summary = cli_json("run", "mesh", "--set", "jobs.main.load=1")
    assert summary["status"] == "saturated"
    # Half of all traffic crosses the bisection of an 8x8 mesh.
    assert 0.2 < summary["jobs"]["main"]["accepted"] <= 0.5


def test_overload_stays_in_bounded_memory():
    def peak_bytes(window):
        change = {"network.topology.shape": [8], "jobs.main.load": 1, "run.measure": window}
        options = sets(change | {"jobs.main.message": "1 flits"})
        return measure([str(COMMAND), "run", "mesh", "--json", *options])[0].peak_bytes

    # Storing the longer run's backlog would take over four million messages more.
    assert peak_bytes("1000 us") < peak_bytes("100 us") + 20e6


@pytest.mark.parametrize("window", ["100 cycles", "1000 cycles"])
def test_saturation_does_not_depend_on_the_window(window):
    change = {
        "network.topology.shape": [10, 10],
        "network.vcs": 3,
        "network.switch.input_buffer": "24 flits",
        "network.max_packet": "5 flits",
        "jobs.main.load": 1.0,
        "run.measure": window,
    }
    assert fw.run("torus", set=change).summary["status"] == "saturated"


@pytest.mark.parametrize("load", [0.02, 0.8])
def test_injected_load_tracks_offered_load_until_saturation(load):
    change = {"network.topology.shape": [4, 4], "jobs.main.load": load, "run.measure": "200 us"}
    summary = fw.run("mesh", set=change).summary
    job = summary["jobs"]["main"]
    assert job["injected"] == pytest.approx(job["accepted"], rel=0.01)
    if summary["status"] == "saturated":
        assert 0.4 < job["injected"] < load
    else:
        assert job["injected"] == pytest.approx(load, rel=0.05)


def test_a_run_that_measured_nothing_says_so(cli, cli_json):
    options = sets({"jobs.main.load": 1e-9, "run.measure": "10 cycles"})
    assert "measured nothing" in cli("run", "mesh", *options).stdout
    assert cli_json("run", "mesh", *options)["jobs"]["main"]["network_latency_ns"]["mean"] is None


def test_a_deadlock_names_its_cycle(cli, cli_json):
    options = sets(DEADLOCK | {"network.topology.shape": [8, 8]})
    summary = cli_json("run", "torus", *options, status=3)
    cycle = summary["deadlock"]["cycle"]
    assert summary["status"] == "deadlock"
    assert len(set(cycle)) == 8
    table = cli("run", "torus", *options, status=3).stdout
    assert all(buffer in table for buffer in cycle)


def test_total_loss_names_its_flow(cli):
    change = {"network.errors.switch_loss": 1, "network.topology.groups": 1}
    change |= {"jobs.main.placement": [7, 30], "jobs.main.pattern": "incast"}
    text = " ".join(cli("run", "stashing", *sets(change), status=3).stdout.split())
    assert "Stuck at" in text
    assert "from endpoint 30 to endpoint 7" in text
