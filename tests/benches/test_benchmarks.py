"""The benchmark's bookkeeping. Speed itself is never asserted."""

import re
import sys
from pathlib import Path

import pytest

import compare
import flitwise as fw
from harness.measure import BenchmarkError, measure
from inputs.workloads import WORKLOADS
from peers import booksim, fogsim, supersim

FAKE_BOOKSIM = """#!/bin/sh
echo "Injected flit rate average = 0.9"
echo "Injected flit rate average = 0.15 (1 samples)"
echo "Hops average = 10 (1 samples)"
exit 255
"""
FAKE_FOGSIM = """#!/bin/sh
cat > "$(sed -n 's/^OutputFileName=//p' "$1")" <<END
Flits Sent: 600 (warmup: 500)
Flits Received: 590 (warmup: 310)
Average Distance: 2.5
END
"""


def executable(script):
    path = Path("peer").absolute()
    path.write_text(script)
    path.chmod(0o755)
    return path


@pytest.fixture
def peer():
    return executable(FAKE_BOOKSIM)


def settings(path):
    return dict(re.findall(r"^(\w+) = (.*);", path.read_text(), re.MULTILINE))


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_workload_has_the_nodes_that_it_counts(name):
    workload = WORKLOADS[name]
    assert fw.check(booksim.write_config(workload, Path()))["endpoints"] == workload.topology.nodes


@pytest.mark.parametrize("name", ["w1", "w2", "w3", "w4"])
def test_a_workload_equals_its_reference_file(shared, name):
    (reference,) = (shared / "reference/booksim/bench").glob(f"{name}_*.cfg")
    assert settings(booksim.write_config(WORKLOADS[name], Path())) == settings(reference)


def test_booksims_flit_hops_come_from_its_overall_figures(peer):
    sample = booksim.run(peer, WORKLOADS["w1"], Path())
    assert sample.flit_hops == pytest.approx(0.15 * 256 * 2 * 1000 * 10)


@pytest.mark.parametrize("name", supersim.WORKLOADS)
def test_supersims_flit_hops_are_counted_as_our_run_of_the_workload_has_them(name):
    workload = supersim.WORKLOADS[name]
    brief = {"run": {"warmup": "0 ns", "measure": "200 ns", "limit": "200 ns"}}
    summary = fw.run(supersim.write_our_config(workload, Path()), set=brief).summary
    assert summary["network"]["endpoints"] == workload.terminals
    job = summary["jobs"]["main"]
    assert job["switches_passed"] == pytest.approx(workload.mean_routers, rel=0.02)
    assert job["bytes"] == job["messages"] * workload.message_flits * 16


def test_fogsims_flit_hops_are_phits_with_the_warm_up_and_half_of_those_in_flight():
    sample = fogsim.run(executable(FAKE_FOGSIM), fogsim.WORKLOADS["flexvc-1056"], Path())
    assert sample.flit_hops == pytest.approx((900 + 200 / 2) * 8 * 3.5)


def test_a_fogsim_that_writes_no_results_is_an_error():
    with pytest.raises(BenchmarkError, match="Flits Sent"):
        fogsim.run(executable("#!/bin/sh\n"), fogsim.WORKLOADS["flexvc-1056"], Path())


@pytest.mark.parametrize("name", fogsim.WORKLOADS)
def test_fogsims_workloads_are_named_for_our_endpoints(cli_json, name):
    options = [f"--set={setting}" for setting in fogsim.WORKLOADS[name].our_settings]
    assert name == f"flexvc-{cli_json('check', 'dragonfly', *options)['endpoints']}"


def test_a_commands_peak_memory_is_its_own_and_not_the_benchmarks():
    ballast = b"x" * (200 << 20)
    cost, _ = measure([sys.executable, "-c", "b'x' * (50 << 20)"])
    assert 50 << 20 < cost.peak_bytes < len(ballast) / 2


def test_the_command_prints_a_row_for_a_workload(peer, monkeypatch, capsys):
    monkeypatch.setattr("harness.ours._RUN_TO_START_UP", 2)
    monkeypatch.setattr("sys.argv", ["compare.py", f"--booksim={peer}", "--only=w1", "--repeat=1"])
    compare.main()
    label, *figures = capsys.readouterr().out.splitlines()[-1].replace(",", "").split()
    ours, _, name, theirs, _, ratio, *_ = figures
    assert (label, name) == ("w1", "booksim")
    assert float(ratio) == pytest.approx(float(theirs) / float(ours), abs=0.1)
