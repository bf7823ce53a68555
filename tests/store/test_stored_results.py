import errno
import os
import resource
import subprocess
import tracemalloc
from pathlib import Path

import pytest

import flitwise as fw
from support import COMMAND, ENDLESS, sets, tiny, write_json

TABLES = ["endpoints", "hops", "latencies", "links", "series", "stashes", "switches"]
FILES = {"config.toml", "summary.json", *(f"{name}.parquet" for name in TABLES)}
RECORDS = {"run.records": True}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_the_stored_config_repeats_the_run(cli_json):
    summary = cli_json("run", "dragonfly", "--set", "seed=7", "--out", "deep/out")
    assert set(contents("deep/out")) == FILES
    assert fw.open("deep/out").summary == summary
    assert cli_json("run", "deep/out/config.toml")["digest"] == summary["digest"]


def test_the_empty_working_folder_is_fine(cli_json):
    assert cli_json("run", "mesh", "--out", ".") == fw.open(".").summary
    assert set(contents(".")) == FILES


def test_an_existing_result_is_refused_before_the_run(cli):
    fw.run("mesh", out="out")
    before = contents("out")
    assert "--overwrite" in cli("run", "mesh", *sets(ENDLESS), "--out", "out", status=2).stderr
    assert contents("out") == before


def test_overwriting_keeps_other_files(cli):
    fw.run("mesh", out="out")
    Path("out/notes.txt").write_text("mine")
    cli("run", "mesh", "--set", "seed=2", "--out", "out", "--overwrite")
    assert fw.open("out").summary["seed"] == fw.open("out").config["seed"] == 2
    assert contents("out")["notes.txt"] == b"mine"


@pytest.mark.parametrize("name", ["config.toml", "summary.json", "links.parquet"])
def test_overwriting_spares_a_file_that_only_has_a_results_name(cli, name):
    Path(name).write_text("{}")
    assert name in cli("run", "mesh", "--out", ".", "--overwrite", status=2).stderr
    assert contents(".") == {name: b"{}"}


@pytest.mark.parametrize("out", ["file", "file/below", "x" * 300])
def test_an_unwritable_folder_is_refused_before_the_run(cli, out):
    Path("file").write_text("mine")
    assert "--out" in cli("run", "mesh", *sets(ENDLESS), "--out", out, status=2).stderr
    assert contents(".") == {"file": b"mine"}


def test_overwriting_leaves_no_stale_table():
    fw.run(tiny(), set=RECORDS, out="out")
    assert set(contents("out")) == {*FILES, "packets.parquet"}
    fw.run(tiny(), out="out", overwrite=True)
    assert set(contents("out")) == FILES


@pytest.mark.parametrize("can_link", [True, False])
def test_records_are_stored_without_being_read_into_memory(monkeypatch, can_link):
    def refuse(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    if not can_link:
        monkeypatch.setattr(os, "link", refuse)
    tracemalloc.start()
    try:
        result = fw.run(tiny(), set=RECORDS | {"run.measure": "5 ms"}, out="out")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < Path("out/packets.parquet").stat().st_size / 2
    assert len(result.packets) == result.summary["jobs"]["main"]["packets"]


# The first fails on a table that is held in memory, and the second on the records.
@pytest.mark.parametrize("room", [3000, 20_000])
def test_a_full_disk_leaves_the_earlier_result_whole(room):
    fw.run("torus", out="out")
    before = contents("out")
    options = sets({"run.records": room > 3000})
    done = subprocess.run(
        [COMMAND, "run", "mesh", *options, "--out", "out", "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, contents("out")) == (2, before)
    assert "a disk with room" in done.stderr


@pytest.mark.parametrize(
    "summary", [None, "", "[]", '{"format": 1}', '{"format": 1, "version": "1", "digest": ""}']
)
def test_a_folder_that_is_no_result(summary):
    if summary is not None:
        Path("summary.json").write_text(summary)
    with pytest.raises(fw.ConfigError, match="not a result"):
        fw.open(".")


def test_a_newer_format():
    summary = fw.run("mesh", out="out").summary
    write_json("out/summary.json", summary | {"format": 2, "version": "9.0.0"})
    with pytest.raises(fw.ConfigError, match=r"upgrade Flitwise to 9\.0\.0"):
        fw.open("out")
    with pytest.raises(fw.ConfigError, match="upgrade"):
        fw.run("mesh", out="out", overwrite=True)
