"""Neither a user's own files nor sound results are ever lost."""

import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import flitwise as fw
from support import tiny
from sweep_support import LOAD, finished, ran

LOADS = {LOAD: [0.1, 0.2]}
FORKING = """
import os, flitwise as fw

def run():
    return fw.run("mesh", set={"run.records": True, "network.topology.shape": [2, 2]})

first, (child_waits, parent_says), (parent_waits, child_says) = run(), os.pipe(), os.pipe()
if not os.fork():
    del first
    own = run()
    os.write(child_says, b".")
    os.read(child_waits, 1)
    os._exit(not os.path.exists(own._tables["packets"]))
os.read(parent_waits, 1)
is_kept = os.path.exists(first._tables["packets"])
del first
os.write(parent_says, b".")
assert (is_kept, os.wait()[1]) == (True, 0)
"""


def test_a_forked_child_and_its_parent_leave_each_others_records_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=60)


@pytest.mark.parametrize("name", ["links.parquet", "summary.json", "config.toml", "sweep.json"])
def test_what_cannot_be_read_just_now_is_not_taken_for_damaged(name, monkeypatch):
    fw.sweep(tiny(), LOADS, out="out")
    before, open_path = finished("out"), Path.open

    def failing(path, *arguments, **options):
        if path.name == name:
            raise OSError(errno.EIO, "Input/output error")
        return open_path(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", failing)
        with pytest.raises(fw.ConfigError, match=f"{name}.*Input/output error"):
            fw.sweep(tiny(), LOADS, out="out")
    assert finished("out") == before


def test_a_damaged_point_that_holds_other_files_is_set_aside():
    fw.sweep(tiny(), LOADS, out="out")
    point = next(Path("out/points").iterdir())
    (point / "notes.txt").write_text("mine")
    (point / "links.parquet").write_bytes(b"")
    assert sorted(ran(fw.sweep(tiny(), LOADS, out="out"))) == [False, True]
    assert [file.read_text() for file in Path("out").glob("damaged-*/notes.txt")] == ["mine"]


@pytest.mark.parametrize("name", ["table.csv", "sweep.json"])
def test_an_emptied_sweeps_folder_is_no_sweep(name):
    Path("out/.flitwise").mkdir(parents=True)
    Path("out", name).write_text("mine")
    with pytest.raises(fw.ConfigError, match="would be lost"):
        fw.sweep(tiny(), LOADS, out="out")
    assert Path("out", name).read_text() == "mine"


def test_overwriting_spares_a_table_that_is_not_the_results():
    fw.run(tiny(), out="out")
    Path("out/packets.parquet").write_text("mine")
    with pytest.raises(fw.ConfigError, match=r"packets\.parquet is not part"):
        fw.run(tiny(), out="out", overwrite=True)
    assert Path("out/packets.parquet").read_text() == "mine"


def test_a_sweep_does_not_advise_an_option_that_it_lacks(cli):
    fw.sweep("mesh", {LOAD: [0.1]}, out="out")
    Path("out/report.html").write_text("mine")
    refusal = cli("sweep", "mesh", f"--vary={LOAD}=0.1", "--out=out", "--report", status=2).stderr
    assert "would be lost" in refusal
    assert "--overwrite" not in refusal


def test_a_summary_that_lacks_a_key_is_damaged():
    fw.run(tiny(), out="whole")
    for *tables, key in (["window"], ["network", "cycle_ns"], ["jobs", "main", "accepted"]):
        file = shutil.copytree("whole", key) + "/summary.json"
        table = summary = json.loads(Path(file).read_text())
        for name in tables:
            table = table[name]
        del table[key]
        Path(file).write_text(json.dumps(summary))
        with pytest.raises(fw.ConfigError, match="damaged"):
            fw.open(key)


@pytest.mark.parametrize("figure", [10**30, -(2**63) - 1, 10**400], ids=["long", "low", "huge"])
def test_so_is_a_points_summary_with_a_figure_that_no_table_holds(figure):
    fw.sweep(tiny(), LOADS, out="out")
    file = next(Path("out").glob("points/*/summary.json"))
    summary = json.loads(file.read_text())
    summary["jobs"]["main"]["accepted"] = figure
    file.write_text(json.dumps(summary))
    errors = fw.open("out").table["error"].drop_null().to_pylist()
    assert ["damaged" in error for error in errors] == [True]
