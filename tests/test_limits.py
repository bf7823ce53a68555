"""Each stated limit can be reached, and input beyond it is refused in little memory and time."""

import json
import resource
import subprocess
from pathlib import Path

import pytest

import flitwise as fw
from support import COMMAND, sets, tiny, write_json

MEMORY_BYTES = 400 << 20
CPU_SECONDS = 5
HUGE = 2**32 - 1


def dragonfly(switches):
    sizes = {"endpoints_per_switch": 128, "global_links_per_switch": 128}
    return {"kind": "dragonfly", "switches_per_group": switches, **sizes}


def jobs(count):
    return {f"job{number}": {"kind": "all_to_all"} for number in range(count - 1)}


def unit(name):
    return lambda amount: f"{amount} {name}"


# The key, the most that it takes, and the value that stands for a number.
LIMITS = [
    ("network.topology", 512, lambda ports: {"kind": "single_switch", "endpoints": ports}),
    ("network.topology.shape", 4096, lambda side: [side]),
    ("network.vcs", 64, int),
    ("network.flit", 65_536, unit("B")),
    ("network.max_packet", 8192, unit("flits")),
    ("network.switch.input_buffer", 2**24, unit("flits")),
    ("network.switch.speedup", 16, int),
    ("network.links.latency", 10**7, unit("cycles")),
    ("network.retransmission.retry_limit", 10_000, int),
    ("jobs.main.message", 1024, unit("GiB")),
    ("run.measure", 72_057_594, unit("s")),
    ("run.threads", 1024, int),
]
TOO_LARGE = [
    {"kind": "mesh", "shape": [4096, 4096, 2]},
    {"kind": "torus", "shape": [4096] * 24},
    {"kind": "mesh", "shape": [4096, 4096], "endpoints_per_switch": 2},
    {"kind": "hyperx", "shape": [2] * 25},
    {"kind": "hyperx", "shape": [4096, 4096]},
    dragonfly(128),
    dragonfly(HUGE),
    dragonfly(4) | {"endpoints_per_switch": HUGE},
    {"kind": "fat_tree", "radix": 64, "endpoints": 2**24 + 1},
    {"kind": "fat_tree", "down": [256] * 8, "up": 256},
    {"kind": "butterfly", "arity": 256, "stages": 24},
    {"kind": "slim_fly", "q": 4_294_967_291},
    {"kind": "parking_lot", "switches": HUGE},
    {"kind": "graph", "links": [[0, 1]], "endpoints_per_switch": HUGE},
]


def refusal(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    done = subprocess.run([COMMAND, *arguments], preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert "\n  fix: " in done.stderr
    return done.stderr


@pytest.mark.parametrize(("key", "most", "value"), LIMITS, ids=[limit[0] for limit in LIMITS])
def test_a_limit_is_where_it_is_said_to_be(key, most, value):
    config = write_json("small.json", tiny())
    with pytest.raises(fw.ConfigError) as beyond:
        fw.check(config, set={key: value(most + 1)})
    assert beyond.value.key.startswith(key)
    assert key in refusal("run", config, f"--set={key}={toml(value(HUGE))}")
    assert fw.check(config, set={key: value(most)})["endpoints"] > 0


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)


@pytest.mark.parametrize("topology", TOO_LARGE, ids=lambda topology: topology["kind"])
def test_a_network_that_is_too_large_is_refused_before_it_is_built(topology):
    config = write_json("large.json", tiny() | {"network": {"topology": topology}})
    problem = refusal("run", config)
    assert "network.topology" in problem
    assert "missing" not in problem


def test_the_number_of_jobs():
    config = tiny()
    assert len(fw.run(config, set={"jobs": jobs(256)}).summary["jobs"]) == 256
    config["jobs"] |= jobs(257)
    assert "257 jobs" in refusal("run", write_json("many.json", config))


def test_ranks_messages_and_iterations():
    collective = {"kind": "collective", "operation": "barrier"}
    for key, job in {
        "iterations": collective | {"iterations": 10**9 + 1},
        "placement": collective | {"placement": {"per_node": HUGE}},
        "messages": {"kind": "batch", "messages": 2**32 + 1},
    }.items():
        config = write_json("long.json", tiny() | {"jobs": {"main": job}})
        assert f"jobs.main.{key}" in refusal("run", config)


@pytest.mark.parametrize(
    ("key", "table", "name", "mib"),
    [
        ("network.topology", {"kind": "file"}, "huge.edges", 128),
        ("network.routing", {"kind": "table"}, "huge.csv", 512),
        ("jobs.main", {"kind": "matrix"}, "huge.tsv", 512),
        ("jobs.main", {"kind": "trace"}, "huge.csv", 512),
    ],
)
def test_a_file_that_is_too_large_is_not_read(key, table, name, mib):
    with Path(name).open("wb") as sparse:
        sparse.truncate((mib << 20) + 1)
    config = write_json("small.json", tiny())
    assert f"{mib} MiB" in refusal("run", config, f"--set={key}={toml(table | {'path': name})}")


def test_a_config_that_is_too_large_or_too_deep():
    Path("huge.toml").write_text("#" * (4 << 20) + "\n")
    assert "4 MiB" in refusal("run", "huge.toml")
    for depth in range(40):
        write_json(f"{depth}.json", {"include": f"{depth - 1}.json"} if depth else tiny())
    assert fw.check("31.json")["endpoints"] == 9
    assert "32" in refusal("run", "39.json", *sets({"seed": 2}))
