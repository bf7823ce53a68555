import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import pytest

import flitwise as fw
from flitwise._config.catalogue import as_toml
from support import COMMAND, sets, tiny, write_json

EXAMPLES = sorted(path.stem for path in (Path(fw.__file__).parent / "examples").glob("*.toml"))
OF_PROGRAMS = ["gpcnet", "halo"]
_BRIEF = {"run.warmup": "2 us", "run.measure": "1 us"}
SHORTENED = {
    "stashing": _BRIEF,
    "hotspots": _BRIEF | {"variant": "undisturbed"},
    "slingshot-max": {"network.topology.groups": 4, "run.limit": None},
}


def test_version_and_help(cli):
    assert cli("--version").stdout == f"flitwise {fw.__version__}\n"
    assert {"run", "check", "examples", "list"} <= set(cli("--help").stdout.split())
    assert cli().stdout == cli("--help").stdout


def test_a_run_for_a_script_imports_nothing_heavy():
    code = "import sys, flitwise.cli as c; c.main(['run', 'mesh', '--json']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "flitwise._native" in modules
    assert not {"rich", "tomllib", "tomli", "decimal", "flitwise._display"} & set(modules)


@pytest.mark.parametrize("name", OF_PROGRAMS)
def test_every_example_of_programs_finishes(name):
    summary = fw.run(name).summary
    assert (summary["status"], summary["warnings"]) == ("completed", [])
    assert all(job["messages"] > 0 for job in summary["jobs"].values())


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in OF_PROGRAMS])
def test_every_example_accepts_what_it_offers(cli_json, name):
    summary = cli_json("run", name, *sets(SHORTENED.get(name, {})))
    job = summary["jobs"]["victim" if name == "hotspots" else "main"]
    warnings = [each for each in summary["warnings"] if "`aggressor` is not measured" not in each]
    assert (summary["status"], warnings) == ("completed", [])
    assert job["injected"] == pytest.approx(job["offered"], rel=0.05)
    assert job["accepted"] == pytest.approx(job["offered"], rel=0.05)


def test_examples_are_listed_and_can_be_saved(cli, cli_json):
    assert list(cli_json("examples")) == EXAMPLES
    assert "3,080 endpoints" in " ".join(cli("examples").stdout.split())
    Path("saved.toml").write_text(cli("examples", "mesh").stdout)
    assert cli_json("run", "saved.toml")["digest"] == cli_json("run", "mesh")["digest"]


def test_a_folder_does_not_hide_an_example(cli_json):
    Path("mesh").mkdir()
    assert cli_json("check", "mesh")["endpoints"] == 64


def test_the_table_shows_the_summary_in_80_columns(cli, cli_json):
    done, summary = cli("run", "torus"), cli_json("run", "torus")
    job = summary["jobs"]["main"]
    mean, accepted = job["network_latency_ns"]["mean"], job["accepted"]
    for text in ("completed", "flit switching", f"accepted {accepted:.3f}", f"{mean:.1f}"):
        assert text in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert done.stderr == ""


def test_overrides_apply_in_order_and_threads_change_nothing(cli_json):
    options = ["--set", "jobs.main.load=0.3", "--set", "jobs.main.load=0.1"]
    one, two = (cli_json("run", "mesh", *options, "--threads", n) for n in "12")
    assert one["jobs"]["main"]["offered"] == 0.1
    assert [one["engine"]["threads"], two["engine"]["threads"]] == [1, 2]
    assert one["digest"] == two["digest"]


def test_check_describes_the_network(cli, cli_json):
    whole = fw.check("stashing")
    assert [whole[key] for key in ("endpoints", "switches", "radix")] == [3080, 616, 20]
    findings = cli_json("check", "dragonfly")
    assert findings == fw.check("dragonfly") | {"run_seconds": ANY}
    assert (findings["in_racks"], whole["in_racks"]) == (True, False)
    assert 0 < findings["run_seconds"] < whole["run_seconds"]
    text = " ".join(cli("check", "dragonfly").stdout.split())
    assert findings["zero_load_latency"][1]["formula"] in text
    assert "roughly" in text


def test_check_shows_a_trees_taper_and_its_bound(cli):
    tree = 'network.topology={kind="fat_tree", radix=48, taper=3, endpoints=108}'
    text = " ".join(cli("check", "mesh", "--set", tree).stdout.split())
    for fact in ("4 switches", "Radix 48", "Taper 3:1", "Deadlock: free", "Throughput bound"):
        assert fact in text


def test_check_shows_the_cycle_that_can_deadlock(cli, cli_json):
    unsafe = (
        "check",
        "torus",
        "--set",
        'network.routing={kind="dimension_order", datelines=false}',
    )
    analysis = cli_json(*unsafe)["deadlock"]
    assert analysis["verdict"] == "not_free"
    text = " ".join(cli(*unsafe).stdout.split())
    assert f"Cycle {analysis['cycle'][0]} waits for {analysis['cycle'][1]}" in text


def test_list_shows_models_and_their_settings(cli):
    assert {"topology", "dragonfly", "tiled", "run"} <= set(cli("list").stdout.split())
    assert "ugal (routing)" in cli("list", "routing").stdout
    assert 'Default: "32 B"' in cli("list", "network").stdout
    assert "stash.usable" in cli("list", "tiled").stdout
    assert "Required" in cli("list", "dragonfly").stdout


def test_every_model_and_setting_is_described(cli_json):
    entries = cli_json("list")
    assert all(entry["description"] for entry in entries)
    assert [s["key"] for e in entries for s in e["settings"] if not s["description"]] == []


@pytest.mark.parametrize("name", ["[/bold]", "[red]x[/red]", ":smile:"])
def test_a_name_is_not_markup(cli, name):
    assert f"Job {name}:" in cli("run", write_json("config.json", tiny(name))).stdout
    assert f"{name}.toml" in cli("run", f"{name}.toml", status=2).stderr


def test_a_name_cannot_drive_the_terminal(cli):
    assert r"Job \x1b[2J:" in cli("run", write_json("config.json", tiny("\x1b[2J"))).stdout


def test_a_booksim_file_runs_with_its_own_keys(cli):
    Path("mesh.cfg").write_text("topology = mesh; k = 4; n = 2; routing_function = dor;")
    summary = json.loads(cli("run", "mesh.cfg", "--set", "k=3", "--json").stdout)
    assert (summary["status"], summary["network"]["endpoints"]) == ("completed", 9)


@pytest.mark.parametrize("arguments", [["query", "r", "--format", "csv"], ["check", "mesh", "x"]])
def test_an_unknown_option_gets_the_commands_own_usage(cli, arguments):
    assert cli(*arguments, status=2).stderr.startswith(f"usage: flitwise {arguments[0]} ")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", ["schema", "examples mesh", "query r --rows --csv"])
def test_a_full_disk_is_told_in_a_line(arguments):
    fw.run(tiny(), set={"run.records": True}, out="r")
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([COMMAND, *arguments.split()], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"error: No space left on device\n")


def test_the_schema_can_go_to_a_file(cli, cli_json):
    assert cli("schema", "--out=.").stdout == "flitwise.schema.json\n"
    assert json.loads(Path("flitwise.schema.json").read_text()) == cli_json("schema")
    assert "--overwrite" in cli("schema", "--out=flitwise.schema.json", status=2).stderr
    cli("schema", "--out=flitwise.schema.json", "--overwrite")


@pytest.mark.parametrize(
    ("arguments", "key"),
    [
        ("sweep mesh --vary load=0.1,0.2", "jobs.main.load"),
        ("run mesh --set topology.kind=torus", "network.topology.kind"),
    ],
)
def test_the_end_of_a_key_is_answered_with_the_whole(cli, arguments, key):
    assert f"fix: write the whole key: {key}\n" in cli(*arguments.split(), status=2).stderr


def test_a_flag_cannot_be_abbreviated(cli):
    assert "unrecognized arguments: --seed" in cli("sweep", "mesh", "--seed=5", status=2).stderr


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("network.failures", "detect_after"),
        ("network.links.overrides", "latency"),
        ("network.traffic_classes", "min_bandwidth"),
        ("synthetic", "message.min"),
        ("request_reply", "reply.max"),
    ],
)
def test_list_shows_the_keys_of_inner_tables(cli_json, kind, key):
    assert key in [it["key"] for entry in cli_json("list", kind) for it in entry["settings"]]


def test_an_empty_table_is_written_as_users_do():
    assert as_toml({"a": {}}) == "{ a = {} }"
