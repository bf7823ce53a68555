"""Input is refused before the run, with the file, the key and a fix."""

from pathlib import Path

import pytest

from support import sets

STASH = "network.switch.stash."
# Each is an example, a change to it, the key at fault and a part of the fix.
FAULTS = {
    "unknown key": ("mesh", {"jobs.main.lod": 0.1}, "jobs.main.lod", "`load`"),
    "unknown model": ("mesh", {"network.topology.kind": "mseh"}, "network.topology.kind", "`mesh`"),
    "negative load": ("mesh", {"jobs.main.load": -0.1}, "jobs.main.load", "0"),
    "zero VCs": ("mesh", {"network.vcs": 0}, "network.vcs", "1"),
    "ignored key": ("mesh", {"network.switch.rows": 4}, "network.switch.rows", "remove"),
    "missing unit": ("mesh", {"run.measure": 1000}, "run.measure", "ns"),
    "zero latency": ("mesh", {"network.links.latency": "0 ns"}, "network.links.latency", "1"),
    "missing latency": (
        "mesh",
        {"network.links.latency.endpoint": "5 ns"},
        "network.links.latency",
        "add",
    ),
    "tiling": ("stashing", {"network.switch.rows": 3}, "network.switch.rows", "4"),
    "stash on a router": (
        "mesh",
        {"network.switch.stash.use": "srp"},
        "network.switch.stash",
        "change the kind",
    ),
    "greedy share": ("stashing", {STASH + "share": 0.99}, STASH + "share", "auto"),
    "tiny pool": ("stashing", {STASH + "usable": 0.01}, STASH + "usable", "raise"),
    "no acks": ("stashing", {"network.endpoint.acks": False}, "network.endpoint.acks", "true"),
    "too few VCs": ("stashing", {"network.vcs": 5}, "network.vcs", "6"),
    "buffer below a packet": (
        "torus",
        {"network.switching": "packet", "network.switch.input_buffer": "8 flits"},
        "network.switch.input_buffer",
        "16 flits",
    ),
    "beyond memory": (
        "mesh",
        {"network.topology.shape": [4000, 4000], "network.links.latency": "1 us"},
        "network.topology",
        "fewer",
    ),
    "absent job": ("halo", {"jobs.main.iterations": 1}, "jobs.main.kind", "`halo`"),
    "zero threads": ("mesh", {"run.threads": 0}, "run.threads", "from 1"),
}


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(cli, command, fault):
    example, change, key, advice = FAULTS[fault]
    Path("mine.toml").write_text(cli("examples", example).stdout)
    done = cli(command, "mine.toml", "--json", *sets(change), status=2)
    problem, fix = done.stderr.split("\n  fix: ")
    assert problem.startswith(f"error: mine.toml: {key}")
    assert advice in fix
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["run", "stashng"], "did you mean `stashing`"),
        (["examples", "tours"], "did you mean `torus`"),
        (["list", "dragonfy"], "did you mean `dragonfly`"),
        (["run", "absent.toml"], "absent.toml"),
        (["run", b"not UTF-8: \xff"], "no such file"),
        (["run", "mesh", "--set", b"seed=\xff"], "seed"),
        (["run", "."], "fix:"),
        (["run", "mesh", "--set", "seed"], "KEY=VALUE"),
        (["run", "mesh", "--threads", "-1"], "run.threads"),
        (["run", "mesh", "--overwrite"], "--out"),
        (["run"], "CONFIG"),
    ],
)
def test_a_wrong_argument_is_explained(cli, arguments, expected):
    assert expected in cli(*arguments, status=2).stderr


def test_broken_toml_gets_its_line(cli):
    Path("broken.toml").write_text("seed = 1\n[network\n")
    assert "broken.toml: line 2" in cli("run", "broken.toml", status=2).stderr
