"""A sweep runs only what its folder lacks, whatever happened to the one before."""

import json
import os
import pty
import re
import resource
import select
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pyarrow.parquet
import pytest

import flitwise as fw
from flitwise._sweep.local import LocalPool
from support import ENDLESS, TIMEOUT_SECONDS, sets, tiny, write_json
from sweep_support import (
    LOAD,
    SMALL,
    TRACE,
    busy_child,
    digests,
    finished,
    is_alive,
    other_build,
    ran,
    started,
    statuses,
    sweeping,
    until,
    write_messages,
)

# The last point takes hours, and so starts first.
WITH_AN_ENDLESS_POINT = [
    *("mesh", *sets(SMALL), "--vary", f"run.measure=1 us,2 us,{ENDLESS['run.measure']}"),
    *("--out", "out", "--json"),
]


def test_only_what_has_changed_is_run():
    def again(loads, **options):
        return ran(fw.sweep(tiny(), {LOAD: loads}, out="out", **options))

    assert again([0.1, 0.2]) == [True, True]
    assert again([0.3, 0.2]) == [True, False]
    assert again([0.1], set={"seed": 2}) == [True]
    assert again([0.1, 0.2, 0.3], threads=2, set={"seed": 1}) == [False] * 3
    assert len(finished("out")) == 4


def test_inputs_count_by_their_contents():
    def again():
        (point,) = fw.sweep(TRACE, seeds=1, out="out").points
        return point.ran, point.result.summary["jobs"]["app"]["bytes"]

    write_messages(100)
    assert again() == (True, 100)
    before = Path("messages.csv").stat()
    write_messages(200)
    os.utime("messages.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert again() == (True, 200)
    write_messages(100)
    assert again() == (False, 100)


def test_a_study_can_move(cli_json):
    Path("here").mkdir()
    write_messages(100, "here/messages.csv")
    cli_json("sweep", write_json("here/c.json", TRACE), "--seeds=2", "--out=here/out")
    Path("here").rename("there")
    assert cli_json("sweep", "there/c.json", "--seeds=2", "--out=there/out")["ran"] == 0


def test_another_build_runs_everything_again(cli_json, monkeypatch):
    command = ["sweep", "mesh", *sets(SMALL), "--seeds=2", "--out=out"]
    cli_json(*command)
    monkeypatch.setenv("PYTHONPATH", other_build())
    assert cli_json(*command)["ran"] == 2
    assert len(finished("out")) == 4


@pytest.mark.parametrize("name", ["summary.json", "config.toml", "links.parquet"])
def test_a_torn_point_is_run_again(name):
    first = fw.sweep(tiny(), seeds=2, out="out")
    expected = digests(first)
    Path("out", first.table["folder"][0].as_py(), name).write_bytes(bytes(100))
    if name == "summary.json":
        assert "damaged" in fw.open("out").points[0].error
    second = fw.sweep(tiny(), seeds=2, out="out")
    assert (ran(second), digests(second)) == ([True, False], expected)


def test_sigkill_neither_loses_nor_repeats_a_finished_point(cli_json):
    options = ["mesh", *sets(SMALL), "--seeds=200", "--out=out"]
    kept = {}
    for count in (1, 20, 40):
        with sweeping(*options) as sweep:
            until(lambda count=count: len(finished("out")) >= len(kept) + count)  # noqa: B023
            children = psutil.Process(sweep.pid).children()
            sweep.kill()
        until(lambda children=children: not any(map(is_alive, children)))
        assert kept.items() < finished("out").items()
        kept = finished("out")
        assert statuses(fw.open("out")).count("completed") == len(kept)
    assert cli_json("sweep", *options)["ran"] == 200 - len(kept) > 0
    assert kept.items() < finished("out").items()
    assert digests(fw.open("out")) == digests(fw.sweep("mesh", set=SMALL, seeds=200))
    assert not list(Path("out").glob(".flitwise/*/"))


def test_a_simulation_does_not_outlive_a_killed_sweep():
    with sweeping(*WITH_AN_ENDLESS_POINT) as sweep:
        child = busy_child(sweep)
    until(lambda: not is_alive(child))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_finished_points_only(number):
    with sweeping(*WITH_AN_ENDLESS_POINT, "--cores=2", start_new_session=True) as sweep:
        until(lambda: len(finished("out")) == 2)
        os.killpg(sweep.pid, number)
        printed, complaints = sweep.communicate(timeout=TIMEOUT_SECONDS)
    assert (sweep.returncode, complaints) == (128 + number, "")
    assert json.loads(printed)["statuses"] == {"completed": 2, "pending": 1}
    assert fw.open("out").table["status"].to_pylist() == ["completed", "completed", "pending"]


def test_ctrl_c_in_python_hands_over_the_sweep_so_far():
    Path("study.py").write_text(
        "import signal, flitwise as fw\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "try: fw.sweep('mesh', {'run.measure': ['1 us', '1 s']}, cores=2, out='out')\n"
        "except KeyboardInterrupt as interrupt: print(interrupt.result)\n"
    )
    with started(sys.executable, "study.py") as script:
        until(lambda: finished("out"))
        script.send_signal(signal.SIGINT)
        assert "1 completed, 1 pending" in script.communicate(timeout=TIMEOUT_SECONDS)[0]


def test_progress_shows_the_points_and_the_time_left():
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    with sweeping(*WITH_AN_ENDLESS_POINT, "--cores=2", stderr=theirs, env=environment):
        seen = b""
        while not re.search(rb"2 of 3 points[^\r]*\d:\d\d:\d\d", seen):
            assert select.select([ours], [], [], TIMEOUT_SECONDS)[0], seen
            seen += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_a_point_that_kills_its_process_fails_alone():
    with sweeping(*WITH_AN_ENDLESS_POINT, "--cores=1") as sweep:
        first = busy_child(sweep)
        first.kill()
        # It gets one more try, with the machine to itself.
        busy_child(sweep, other_than=first).kill()
        report = json.loads(sweep.communicate(timeout=TIMEOUT_SECONDS)[0])
    assert (sweep.returncode, report["statuses"]) == (1, {"completed": 2, "failed": 1})
    assert "signal 9" in fw.open("out").points[2].error


@pytest.mark.parametrize(
    ("mishap", "error"),
    [(lambda: write_messages(7), "has changed"), (Path("messages.csv").unlink, "messages.csv")],
)
def test_a_point_whose_input_is_touched_fails_and_is_tried_again(monkeypatch, mishap, error):
    write_messages(100)
    write_messages(200, "other.csv")
    vary = {"jobs.app.path": ["messages.csv", "other.csv"]}
    submit = LocalPool.submit
    with monkeypatch.context() as patch:
        patch.setattr(LocalPool, "submit", lambda *arguments: (mishap(), submit(*arguments)))
        sweep = fw.sweep(TRACE, vary, out="out")
    assert statuses(sweep) == statuses(fw.open("out")) == ["failed", "completed"]
    assert sweep.points[0].result is None
    assert error in sweep.points[0].error == sweep.table["error"][0].as_py()
    write_messages(100)
    again = fw.sweep(TRACE, vary, out="out")
    assert (ran(again), statuses(again)) == ([True, False], ["completed"] * 2)
    assert not list(Path("out/failures").iterdir())


def test_a_full_disk_stops_the_sweep_and_spares_finished_points():
    def fill_disk():
        # Enough for the manifest, but not for a point.
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    fw.sweep("mesh", set=SMALL, seeds=1, out="out")
    before = finished("out")
    with sweeping("mesh", *sets(SMALL), "--seeds=2", "--out=out", preexec_fn=fill_disk) as sweep:
        assert "cannot write here" in sweep.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert (sweep.returncode, finished("out")) == (2, before)
    assert statuses(fw.open("out")) == ["completed", "pending"]

    fw.sweep("mesh", set=SMALL, seeds=2, out="out")
    table = Path("out/table.csv").read_text()
    with sweeping("mesh", *sets(SMALL), "--seeds=2", "--out=out", preexec_fn=fill_disk) as sweep:
        assert sweep.wait(TIMEOUT_SECONDS) == 2
    assert Path("out/table.csv").read_text() == table


@pytest.mark.parametrize("shards", [["1/3", "2/3", "3/3"], ["0/2", "1/2"], ["1/1", "1/1"]])
def test_sweeps_at_once_fill_one_folder(shards):
    options = ["mesh", *sets(SMALL), "--seeds=31", "--out=out", "--json"]
    with ExitStack() as stack:
        sweeps = [stack.enter_context(sweeping(*options, "--shard", shard)) for shard in shards]
        counts = [json.loads(s.communicate(timeout=TIMEOUT_SECONDS)[0])["ran"] for s in sweeps]
    assert {sweep.returncode for sweep in sweeps} == {0}
    if len(set(shards)) > 1:
        assert (sum(counts), max(counts) - min(counts)) == (31, 1)
    expected = digests(fw.sweep("mesh", set=SMALL, seeds=31))
    assert digests(fw.open("out")) == expected
    assert pyarrow.parquet.read_table("out/table.parquet")["digest"].to_pylist() == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"accepted": ', '"accepted": "high", "was": '),
        ('"accepted": ', '"accepted": NaN, "was": '),
        ('"jobs": {', '"jobs": {"other": null, '),
        ('"digest": "', r'"digest": "\ud800'),
    ],
)
def test_a_summary_that_is_edited_out_of_shape_is_run_again(old, new):
    fw.sweep(tiny(), seeds=1, out="out")
    (file,) = Path("out").glob("points/*/summary.json")
    file.write_text(file.read_text().replace(old, new))
    assert fw.open("out").table["status"].to_pylist() == ["failed"]
    assert ran(fw.sweep(tiny(), seeds=1, out="out")) == [True]


def test_a_manifest_that_is_edited_out_of_shape_is_refused():
    fw.sweep(tiny(), seeds=1, out="out")
    file = Path("out/sweep.json")
    manifest = json.loads(file.read_text())
    point = manifest["points"][0] | {"values": {"seed": "x"}}
    for edit in ({"points": []}, {"points": [point]}, {"variables": {"seed": []}}):
        file.write_text(json.dumps(manifest | edit))
        with pytest.raises(fw.ConfigError, match=r"sweep\.json is damaged"):
            fw.open("out")
