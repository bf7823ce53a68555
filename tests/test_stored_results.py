import errno
import os
from pathlib import Path

import pytest

import flitwise as fw
from support import ENDLESS, sets, write_json


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


def test_the_stored_config_repeats_the_run(cli_json):
    summary = cli_json("run", "dragonfly", "--set", "seed=7", "--out", "deep/out")
    assert sorted(contents("deep/out")) == ["config.toml", "summary.json"]
    assert fw.open("deep/out").summary == summary
    assert cli_json("run", "deep/out/config.toml")["digest"] == summary["digest"]


def test_the_empty_working_folder_is_fine(cli_json):
    assert cli_json("run", "mesh", "--out", ".") == fw.open(".").summary
    assert sorted(contents(".")) == ["config.toml", "summary.json"]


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
    assert contents("out")["notes.txt"] == "mine"


@pytest.mark.parametrize("name", ["config.toml", "summary.json"])
def test_overwriting_spares_a_file_that_only_has_a_results_name(cli, name):
    Path(name).write_text("{}")
    assert name in cli("run", "mesh", "--out", ".", "--overwrite", status=2).stderr
    assert contents(".") == {name: "{}"}


@pytest.mark.parametrize("out", ["file", "file/below", "x" * 300])
def test_an_unwritable_folder_is_refused_before_the_run(cli, out):
    Path("file").write_text("mine")
    assert "--out" in cli("run", "mesh", *sets(ENDLESS), "--out", out, status=2).stderr
    assert contents(".") == {"file": "mine"}


def test_a_full_disk_leaves_the_earlier_result_whole(monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    fw.run("mesh", out="out")
    before = contents("out")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(fw.ConfigError, match="No space"):
        fw.run("torus", out="out", overwrite=True)
    assert contents("out") == before


@pytest.mark.parametrize("summary", [None, "", "[]", '{"format": 1}'])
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
