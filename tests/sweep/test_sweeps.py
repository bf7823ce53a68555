"""Which points a sweep has, what it reports, and what it refuses."""

import csv
import json
import pickle
from pathlib import Path

import numpy
import pyarrow.parquet
import pytest

import flitwise as fw
from support import ENDLESS, sets, tiny, write_json
from sweep_support import LOAD, SMALL, digests, finished, ran, statuses


def test_each_point_is_the_run_of_its_values():
    routers = ["input_queued", {"kind": "input_queued", "speedup": 2}]
    vary = {LOAD: numpy.array([0.1, 0.2]), "network.switch": routers}
    sweep = fw.sweep(tiny(), vary, seeds=2, set={"seed": 7}, out="out")
    assert sweep.variables == {LOAD: [0.1, 0.2], "network.switch": routers, "seed": [7, 8]}
    assert sweep.points[1].values == {LOAD: 0.1, "network.switch": "input_queued", "seed": 8}
    runs = [fw.run(tiny(), set=point.values) for point in sweep.points]
    assert digests(sweep) == [run.summary["digest"] for run in runs] == digests(fw.open("out"))
    assert [point.result.config for point in sweep.points] == [run.config for run in runs]
    assert len(set(digests(sweep))) == 8


def test_paired_variables_and_functions():
    sweep = fw.sweep(
        tiny(),
        {"seed": [5], ("side", LOAD): [(2, 0.3), (4, 0.1)]},
        define={"side": lambda side: {"network.topology.shape": [side, side]}},
    )
    assert list(sweep.variables.items()) == [("side", [2, 4]), (LOAD, [0.3, 0.1]), ("seed", [5])]
    summaries = [point.result.summary for point in sweep.points]
    assert [(s["network"]["endpoints"], s["jobs"]["main"]["offered"]) for s in summaries] == [
        (4, 0.3),
        (16, 0.1),
    ]


def test_a_variant_does_not_undo_a_variable():
    config = tiny() | {"variants": {"heavy": {LOAD: 0.9, "seed": 4}}}
    (point,) = fw.sweep(config, {LOAD: [0.2], "variant": ["heavy"]}).points
    assert (point.result.config["jobs"]["main"]["load"], point.result.config["seed"]) == (0.2, 4)


def test_the_command_pairs_ranges_and_seeds(cli_json):
    options = ["--vary", "network.topology.shape=[2,2],[3,3]", "--with", "run.measure=1:2:1 us"]
    report = cli_json("sweep", "mesh", *options, "--vary", f"{LOAD}=.1:.3:.1,.3", "--seeds", "2")
    assert (report["statuses"], report["ran"]) == ({"completed": 12}, 12)
    last = report["points"][-1]
    values = {"network.topology.shape": [3, 3], "run.measure": "2 us", LOAD: 0.3, "seed": 2}
    assert last["values"] == values
    assert last["digest"] == fw.run("mesh", set=values).summary["digest"]


def test_a_result_outlives_a_sweep_without_a_folder():
    result = fw.sweep(tiny(), seeds=1).points[0].result
    folder = result._sweep_folder.path
    assert list(folder.glob("points/*/summary.json"))
    del result
    assert not folder.exists()
    assert list(Path().iterdir()) == []


def test_records_and_the_report_are_stored(cli):
    cli("sweep", write_json("c.json", tiny()), "--vary=run.records=true", "--out=out", "--report")
    result = fw.open("out").points[0].result
    assert len(result.packets) == result.summary["jobs"]["main"]["packets"] > 0
    assert result.summary["digest"] in Path("out/report.html").read_text()


def test_the_table_keeps_names_as_text(cli):
    names = ["</script>", "=1+1"]
    config = tiny(names[0])
    config["jobs"] |= tiny(names[1])["jobs"]
    options = ["--vary", "network.topology.shape=[2,2],[3,3]", "--seeds", "1", "--out", "out"]
    printed = cli("sweep", write_json("c.json", config), *options).stdout
    sweep = fw.open("out")
    assert pyarrow.parquet.read_table("out/table.parquet") == sweep.table
    assert sweep.table["network.topology.shape"].to_pylist() == ["[2, 2]"] * 2 + ["[3, 3]"] * 2
    assert sweep.table["job"].to_pylist() == names * 2
    row = sweep.table.to_pylist()[3]
    job = fw.open(Path("out", row["folder"])).summary["jobs"]["=1+1"]
    assert (row["seed"], row["accepted"]) == (1, job["accepted"])
    assert row["packet_latency_p99_ns"] == job["packet_latency_ns"]["p99"]
    with Path("out/table.csv").open(newline="") as file:
        stored = list(csv.DictReader(file))
    assert [row["job"] for row in stored] == ["</script>", "'=1+1"] * 2
    assert float(stored[3]["accepted"]) == job["accepted"]
    assert all(name in printed for name in names)
    assert "&lt;/script&gt;" in sweep._repr_html_()


@pytest.mark.parametrize("cores", [1, 3])
def test_loads_past_saturation_are_skipped(cores):
    vary = {"network.topology.shape": [[8], [2]], LOAD: [0.9, 0.1, 0.8, 0.7]}
    vary["run.measure"] = ["5 us"]
    sweep = fw.sweep(tiny(), vary, skip_saturated=True, cores=cores, out="out")
    assert statuses(sweep)[1::2] == ["completed", "saturated", "completed", "completed"]
    assert set(statuses(sweep)[:4:2]) <= ({"skipped"} if cores == 1 else {"skipped", "saturated"})
    assert statuses(fw.open("out")) == statuses(sweep)
    assert not any(ran(fw.sweep(tiny(), vary, skip_saturated=True, out="out")))
    assert ran(fw.sweep(tiny(), vary, out="out")) == [s == "skipped" for s in statuses(sweep)]


def test_a_run_past_saturation_is_stopped():
    vary = {(LOAD, "run.measure"): [(0.9, "5 us"), (1.0, ENDLESS["run.measure"])]}
    sweep = fw.sweep("mesh", vary, skip_saturated=True, cores=2)
    assert statuses(sweep) == ["saturated", "skipped"]


def test_a_deadlock_is_a_result_with_its_own_exit_status(cli_json):
    options = sets({"network.routing.datelines": False, "network.vcs": 1, LOAD: 1.0})
    report = cli_json("sweep", "torus", *options, "--vary=network.topology.shape=[8,8]", status=3)
    assert report["statuses"] == {"deadlock": 1}


def test_a_booksim_file_keeps_its_own_keys_and_warnings():
    Path("mesh.cfg").write_text("topology = mesh; k = 3; n = 2; routing_function = dor;")
    (point,) = fw.sweep("mesh.cfg", {"injection_rate": [0.02]}, skip_saturated=True).points
    alone = fw.run("mesh.cfg", set={"injection_rate": 0.02}).summary
    assert point.result.summary | {"engine": None} == alone | {"engine": None}


def test_many_points_are_checked_on_several_cores():
    def keys(cores, loads):
        sweep = fw.sweep(tiny(), {LOAD: loads}, seeds=300, cores=cores, dry_run=True)
        return [point._key for point in sweep.points]

    assert keys(3, [0.1, 0.2, 0.3]) == keys(1, [0.1, 0.2, 0.3])
    with pytest.raises(fw.ConfigError, match=r"load=7, seed=1\n"):
        keys(3, [0.1, 0.2, 7, 8])


def test_a_dry_run_counts_what_is_left_and_writes_nothing(cli_json):
    command = ["sweep", "mesh", *sets(SMALL), "--seeds", "3", "--out", "out", "--dry-run"]
    assert cli_json(*command)["to_run"] == 3
    assert not Path("out").exists()
    fw.sweep("mesh", set=SMALL, seeds=1, out="out")
    before = finished("out")
    report = cli_json(*command)
    assert (report["to_run"], report["statuses"]) == (2, {"completed": 1, "pending": 2})
    assert finished("out") == before
    assert len(fw.open("out").points) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([f"--vary={LOAD}=0.1,0.2,7"], f"at: {LOAD}=7"),
        (["--vary=jobs.main.lod=0.1", "--seeds=2"], "`load`"),
        ([f"--vary={LOAD}"], "KEY=A,B"),
        ([f"--with={LOAD}=0.1"], "after a --vary"),
        ([f"--vary={LOAD}=0.1,0.2", "--with=seed=1"], "equally many"),
        (["--vary=seed=1,2", "--seeds=2"], "varied twice"),
        ([f"--vary={LOAD}=0:1:0.0001", "--seeds=10000"], "10,001 x 10,000"),
        ([], "nothing is varied"),
        (["--seeds=0"], "--seeds"),
        (["--seeds=1", "--skip-saturated"], "no variable is a load"),
        ([f"--vary={LOAD}=0.1,8 Gb/s", "--skip-saturated"], "in order"),
        (["--seeds=1", "--shard=3/2"], "not a shard"),
        (["--seeds=1", "--shard=0/0"], "not a shard"),
        (["--seeds=1", "--cores=0"], "--cores"),
        (["--seeds=1", "--memory=8"], "not a size"),
        (["--seeds=1", "--memory=1 KB"], "needs about"),
    ],
)
def test_the_command_refuses_before_any_point_runs(cli, options, message):
    assert message in cli("sweep", "mesh", *sets(ENDLESS), *options, "--out=o", status=2).stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vary": [LOAD]}, "not a dict"),
        ({"vary": {LOAD: 0.1}}, "not a list"),
        ({"vary": {LOAD: []}}, "no values"),
        ({"vary": {LOAD: [float("nan")]}}, "finite"),
        ({"vary": {"seed": range(10**12)}}, "100,000"),
        ({"vary": {(LOAD, "seed"): [0.1, 0.2]}}, "tuples of 2"),
        ({"vary": {len: [1]}}, "not a variable's name"),
        ({"vary": {"x": [1]}, "define": {"x": str}}, "returned '1'"),
        ({"vary": {"job": [1]}, "define": {"job": dict}}, "another name"),
        ({"seeds": 1, "define": {"x": dict}}, "not varied"),
        ({"seeds": 1, "shard": "1/2"}, "--out"),
    ],
)
def test_python_refuses(arguments, message):
    with pytest.raises(fw.ConfigError, match=message):
        fw.sweep(tiny(), **arguments)


@pytest.mark.parametrize("name", ["sweep.json", "table.csv", "points", "summary.json"])
def test_files_that_are_not_a_sweeps_are_spared(name):
    Path(name).write_text("mine")
    with pytest.raises(fw.ConfigError, match="--out"):
        fw.sweep(tiny(), seeds=1, out=".")
    assert {file.name: file.read_text() for file in Path().iterdir()} == {name: "mine"}


def test_a_run_does_not_go_into_a_sweeps_folder():
    fw.sweep(tiny(), seeds=1, out="out")
    with pytest.raises(fw.ConfigError, match="there is a sweep here"):
        fw.run(tiny(), out="out", overwrite=True)


@pytest.mark.parametrize(
    "damage", [{"points": 3}, {"points": [{"values": {"seed": 1}, "key": ".."}]}, {"curves": [[9]]}]
)
def test_a_damaged_manifest_is_told_and_mended(damage):
    fw.sweep(tiny(), seeds=1, out="out")
    write_json("out/sweep.json", json.loads(Path("out/sweep.json").read_text()) | damage)
    with pytest.raises(fw.ConfigError, match=r"sweep\.json is damaged"):
        fw.open("out")
    assert ran(fw.sweep(tiny(), seeds=1, out="out")) == [False]
    assert statuses(fw.open("out")) == ["completed"]


def test_a_newer_format_is_neither_read_nor_replaced():
    write_json("sweep.json", {"format": 2, "version": "9.0.0"})
    for attempt in (lambda: fw.open("."), lambda: fw.sweep(tiny(), seeds=1, out=".")):
        with pytest.raises(fw.ConfigError, match=r"upgrade Flitwise to 9\.0\.0"):
            attempt()


def test_a_point_in_a_newer_format_is_neither_read_nor_replaced():
    (point,) = fw.sweep(tiny(), {LOAD: [0.1]}, out="out").points
    file = Path("out", point.folder, "summary.json")
    write_json(file, json.loads(file.read_text()) | {"format": 99})
    before = finished("out"), Path("out/table.csv").read_text()
    with pytest.raises(fw.ConfigError, match="format 99"):
        fw.sweep(tiny(), {LOAD: [0.1, 0.2]}, out="out")
    with pytest.raises(fw.ConfigError, match="format 99"):
        fw.open("out")
    assert (finished("out"), Path("out/table.csv").read_text()) == before


@pytest.mark.parametrize("table", ["links", "packets", "paths"])
def test_a_point_that_has_lost_a_table_is_run_again(table):
    options = {"vary": {LOAD: [0, 0.1]}, "set": {"run.paths": True}, "out": "out"}
    Path("out", fw.sweep(tiny(), **options).points[1].folder, f"{table}.parquet").unlink()
    again = fw.sweep(tiny(), **options)
    assert ran(again) == [False, True]
    assert len(getattr(again.points[1].result, table))


def test_an_answer_goes_with_the_points_that_it_describes():
    fw.saturate(tiny(), tolerance=0.3, out="out")
    assert Path("out/answer.json").exists()
    fw.sweep(tiny(), {LOAD: [0.1]}, out="out")
    assert not Path("out/answer.json").exists()
    write_json("out/answer.json", "mine")
    fw.sweep(tiny(), {LOAD: [0.2]}, out="out")
    assert Path("out/answer.json").read_text() == '"mine"'


@pytest.mark.parametrize(("seeds", "expected"), [(" 3", [1, 2, 3]), ("3,5", [3, 5]), ([3], [3])])
def test_one_number_counts_the_seeds(seeds, expected):
    assert fw.sweep(tiny(), seeds=seeds, dry_run=True).variables["seed"] == expected


def test_the_summary_is_what_the_command_prints_and_survives_pickling(cli_json):
    sweep = fw.sweep(write_json("tiny.json", tiny()), {LOAD: [0.1, 0.2]}, out="out")
    assert sweep.summary["ran"] == 2
    printed = cli_json("sweep", "tiny.json", f"--vary={LOAD}=0.1,0.2", "--out=out")
    assert fw.open("out").summary == printed
    copy = pickle.loads(pickle.dumps(sweep))
    assert isinstance(copy.points[0], fw.Point)
    assert (copy.summary, digests(copy)) == (sweep.summary, digests(sweep))


def test_a_report_goes_to_the_stored_folder():
    assert fw.sweep(tiny(), seeds=1, out="out").report() == Path("out/report.html").absolute()
    assert fw.run(tiny(), out="run").report() == fw.open("run").report()
    assert Path("run/report.html").exists()
    unstored = fw.sweep(tiny(), seeds=1)
    assert unstored.report() == unstored.points[0].result.report() == Path("report.html")


@pytest.mark.parametrize("command", [["sweep"], ["search", "--target=accepted>0"]])
def test_values_in_brackets_are_explained(cli, command):
    told = cli(*command, "mesh", f"--vary={LOAD}=[0.1,0.2]", status=2).stderr
    assert f"for several, write {LOAD}=0.1,0.2" in told
