"""Too many points are refused before they are listed, and so in little time and memory."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import flitwise as fw
from flitwise._sweep.grid import MAX_POINTS, Grid, axes_of
from support import REPOSITORY, TIMEOUT_SECONDS

LOAD = "jobs.main.load"
# Listing any of these in full would take gigabytes.
COMMANDS = [
    (["sweep", "--vary=seed=1:1e18:1"], "100,000 values"),
    (["sweep", f"--vary={LOAD}=0:1:1e-15"], "100,000 values"),
    (["sweep", f"--vary={LOAD}={','.join(['0:1:0.00002'] * 2000)}"], "100,000 values"),
    (["sweep", f"--vary={LOAD}=0:1:0.{'0' * 2_000_000}1"], "not a number"),
    (["sweep", *(f"--vary=key{n}=1,2" for n in range(64))], "100,000 points"),
    (["sweep", *(f"--vary=key{n}=1:20000:1" for n in range(1000))], "20,000 x 20,000"),
    (["sweep", f"--seeds={10**30}"], "from 1 to 100,000"),
    (["sweep", f"--vary={LOAD}=0:1:0.0001", "--seeds=20000"], "10,001 x 20,000"),
    (["search", f"--vary={LOAD}=0:1:1e-30", "--target=unsaturated"], "1,000,000,000 steps"),
    (["saturate", "--tolerance=1e-30"], "out of range"),
    (["impact", "--split=0:1:1e-12"], "100,000 values"),
    (["impact", "--split=0.1:0.9:0.0001", "--vary=seed=1:10000:1"], "100,000 points"),
    (["impact", f"--iterations={10**12}"], "out of range"),
]
UNDER_A_CAP = """
import contextlib, io, itertools, json, resource, sys
import psutil
import flitwise as fw
from flitwise.cli import main

def command(name, *options):
    with contextlib.redirect_stderr(io.StringIO()) as complaints:
        assert main([name, "mesh", *options]) == 2
    return complaints.getvalue()

def call(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except fw.ConfigError as error:
        return str(error)

result = fw.run("mesh", set={"network.topology.shape": [2, 2], "run.records": True})
fw.query(result), fw.impact, fw.search
cap = psutil.Process().memory_info().vms + 500_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
calls = [
    call(fw.sweep, "mesh", seeds=itertools.count()),
    call(fw.sweep, "mesh", {f"key{n}": range(20_000) for n in range(10_000)}),
    call(fw.search, "mesh", {"seed": range(10**18)}, "unsaturated"),
    call(fw.query, result, include={"source": range(0, 10**18, 2)}),
    call(fw.impact, "mesh", map(str, itertools.count())),
    call(fw.search, "mesh", {"seed": "1:2"}, itertools.repeat("unsaturated")),
]
ranges = [
    call(fw.impact, "mesh", nodes=range(10**12)),
    call(fw.impact, "mesh", nodes=itertools.count()),
    call(fw.check, {"jobs": {"main": {"placement": range(10**30)}}}),
    call(fw.check, "mesh", set={"jobs.main.pattern": range(10**12)}),
    call(fw.check, "mesh", set={"network.topology": [range(10**12)]}),
    call(fw.check, "mesh", set={"jobs.main.pattern": [range(9), *[range(2**24 - 8)] * 1000]}),
    call(fw.sweep, "mesh", {"jobs.main.placement": [range(9), *[range(2**24 - 8)] * 1000]}),
]
for refusal in ranges:
    assert "distinct nodes" in refusal or "over 16,777,216 numbers" in refusal, refusal
print(json.dumps([[command(*each)[-300:] for each in json.load(sys.stdin)], calls]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_what_is_far_past_a_limit_is_refused_under_a_cap_on_memory():
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP],
        input=json.dumps([command for command, _ in COMMANDS]),
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert done.returncode == 0, done.stderr
    commands, calls = json.loads(done.stdout)
    for (_, expected), refusal in zip(COMMANDS, commands, strict=True):
        assert expected in refusal
    assert ["100,000" in refusal for refusal in calls] == [True] * 6
    assert list(Path().iterdir()) == []


def test_the_limit_is_the_documented_one_and_counts_a_repeated_value_once():
    assert f"may have {MAX_POINTS:,} points" in (REPOSITORY / "docs/sweeps.md").read_text("utf-8")
    assert len(Grid(axes_of({"a": range(1000), "b": [*range(100), 0]})).points) == MAX_POINTS
    with pytest.raises(fw.ConfigError, match="9,091 x 11"):
        axes_of({"a": range(9091), "b": range(11)})
