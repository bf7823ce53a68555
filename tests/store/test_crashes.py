"""A kill or a full disk, at any moment, costs nothing that was finished and leaves no litter."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pyarrow.parquet
import pytest

import flitwise as fw
from flitwise._sweep.process import Idle
from support import COMMAND, ENDLESS, TIMEOUT_SECONDS, sets
from sweep_support import LOAD, digests, finished, started, statuses, sweeping, until

BRIEF = {"network.topology.shape": [2, 2], "run.warmup": "0 ns", "run.measure": "1 us"}
RECORDS = {"run.records": True}
SPOOLING = sets(BRIEF | RECORDS | ENDLESS | {"network.max_packet": "1 flit", LOAD: 0.5})
# Runs a command in `work`, and before each change on disk copies what a kill would leave there.
COPYING_EACH_STEP = """
import os, shutil, sys, threading
from flitwise.cli import main

steps, copying = [], threading.Lock()

def copy(event, arguments):
    writes = event == "open" and arguments[2] & os.O_CREAT
    changes = event in ("os.mkdir", "os.link", "os.rename", "os.remove", "os.rmdir")
    if (writes or changes) and copying.acquire(blocking=False):
        steps.append(shutil.copytree(".", f"../steps/{len(steps):03}", copy_function=os.link))
        copying.release()

os.chdir("work")
sys.addaudithook(copy)
sys.exit(main(sys.argv[1:]))
"""


def killed_at_each_step(*arguments):
    Path("work").mkdir(exist_ok=True)
    command = [sys.executable, "-B", "-c", COPYING_EACH_STEP, *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=TIMEOUT_SECONDS)
    return [*sorted(Path("steps").iterdir()), Path("work")]


def names(folder):
    # Unlike `rglob`, this bears a folder that vanishes meanwhile.
    paths = (Path(at, name) for at, folders, files in os.walk(folder) for name in folders + files)
    return {str(path.relative_to(folder)) for path in paths}


def spooled():
    return [name for name in names(".") if "flitwise-" in name and name.endswith("packets.parquet")]


def held(result):
    return result.summary["digest"], result.config, result.links, sorted(result._tables)


def assert_tidy(sweep):
    assert {path.name for path in Path(sweep).iterdir()} - {"failures"} == {
        *(".flitwise", "points", "sweep.json", "table.csv", "table.parquet")
    }
    assert (names(Path(sweep, ".flitwise")), names(Path(sweep, "failures"))) == ({"lock"}, set())


def with_room(room, *arguments):
    return subprocess.run(
        [COMMAND, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )


@pytest.mark.parametrize("before", ["nothing", "notes", "a result"])
def test_a_run_that_is_killed_at_any_step_leaves_one_whole_result_or_the_other(before):
    earlier = None
    if before == "a result":
        earlier = held(fw.run("mesh", set=BRIEF | {"seed": 9, "run.paths": True}, out="work/out"))
    if before != "nothing":
        Path("work/out").mkdir(parents=True, exist_ok=True)
        Path("work/out/notes.txt").write_text("mine")
    steps = killed_at_each_step("run", "mesh", *sets(BRIEF | RECORDS), "--out=out", "--overwrite")
    new, tidy = held(fw.open("work/out")), names("work")
    assert not [name for name in tidy if "flitwise" in name]
    found = []
    for step in steps:
        try:
            found.append(held(fw.open(step / "out")))
        except fw.ConfigError:
            found.append(None)
        # The next run tidies up even if it is refused.
        with suppress(fw.ConfigError):
            fw.run("mesh", set=BRIEF | RECORDS, out=step / "out")
        assert held(fw.open(step / "out")) == (found[-1] or new)
        assert names(step) - {"out/paths.parquet"} == tidy
    change = found.index(new)
    assert 20 < change < len(steps) - 1
    assert found == [earlier] * change + [new] * (len(steps) - change)


def test_a_sweep_that_is_killed_while_it_replaces_another_keeps_the_points_and_no_stale_table():
    expected = digests(fw.sweep("mesh", set=BRIEF, seeds=2, out="work/out"))
    counts = []
    for step in killed_at_each_step("sweep", "mesh", *sets(BRIEF), "--seeds=1", "--out=out"):
        found = digests(fw.open(step / "out"))
        counts.append(len(found))
        assert found == expected[: len(found)]
        with suppress(FileNotFoundError), (step / "out/table.parquet").open("rb") as file:
            assert pyarrow.parquet.ParquetFile(file).metadata.num_rows == len(found)
        again = fw.sweep("mesh", set=BRIEF, seeds=2, out=step / "out")
        assert (again.summary["ran"], digests(again)) == (0, expected)
        assert_tidy(step / "out")
    assert (counts[0], counts[-1]) == (2, 1)


@pytest.mark.parametrize("out", ["out", None])
def test_records_are_cleared_away_once_their_run_is_killed_and_no_sooner(monkeypatch, out):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    with started(COMMAND, "run", "mesh", *SPOOLING, *(["--out", out] if out else [])) as run:
        (records,) = until(spooled)
        fw.run("mesh", set=BRIEF | RECORDS, out=out)
        assert (run.poll(), spooled()) == (None, [records])
    fw.run("mesh", set=BRIEF | RECORDS, out=out, overwrite=True)
    assert [path.name for path in Path().iterdir()] == ([out] if out else [])


def test_results_with_records_keep_no_file_open_each():
    results = [fw.run("mesh", set=BRIEF | RECORDS)]
    before = psutil.Process().num_fds()
    results += (fw.run("mesh", set=BRIEF | RECORDS) for _ in range(20))
    assert psutil.Process().num_fds() < before + 10


def test_an_interrupted_run_does_not_replace_a_finished_one():
    earlier = held(fw.run("mesh", set=BRIEF, out="out"))
    with started(COMMAND, "run", "mesh", *SPOOLING, "--out=out", "--overwrite") as run:
        until(spooled)
        run.terminate()
        complaints = run.communicate(timeout=TIMEOUT_SECONDS)[1]
    (unplaced,) = Path("out").glob("unplaced-*")
    assert (run.returncode, held(fw.open("out"))) == (143, earlier)
    assert str(unplaced) in complaints
    assert fw.open(unplaced).summary["status"] == "interrupted"


def test_a_result_never_shows_the_tables_of_the_one_that_replaced_it():
    first = fw.run("mesh", set=BRIEF | RECORDS, out="out")
    opened = fw.open("out")
    fw.run("mesh", set=BRIEF | RECORDS | {LOAD: 0.5}, out="out", overwrite=True)
    for read in (lambda: first.packets, lambda: opened.links, lambda: fw.query(opened)):
        with pytest.raises(fw.ConfigError, match="has been replaced"):
            read()


def test_a_table_that_is_damaged_within_is_named():
    fw.run("mesh", set=BRIEF, out="out")
    with Path("out/links.parquet").open("r+b") as file:
        file.write(bytes(200))
    with pytest.raises(fw.ConfigError, match=r"links\.parquet: this table is damaged"):
        _ = fw.open("out").links


def test_a_full_disk_is_refused_before_the_run():
    done = with_room(0, "run", "mesh", *sets(ENDLESS), "--out=out")
    assert (done.returncode, names(".")) == (2, set())
    assert "a disk with room" in done.stderr


def test_records_that_fill_the_disk_stop_the_sweep_and_fail_no_point():
    settings = BRIEF | RECORDS | {"run.measure": "100 us"}
    done = with_room(20_000, "sweep", "mesh", *sets(settings), "--seeds=2", "--out=out")
    assert (done.returncode, statuses(fw.open("out"))) == (2, ["pending"] * 2)
    assert "cannot write the records" in done.stderr
    assert names("out/.flitwise") == {"lock"}


def test_a_sweep_with_records_outlasts_signals_to_its_workers_and_its_group():
    chance, seeds, kept = random.Random(1), 24, {}
    options = ["mesh", *sets(BRIEF | RECORDS), f"--seeds={seeds}", "--cores=2", "--out=out"]
    for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        with sweeping(*options, start_new_session=True) as sweep, suppress(psutil.NoSuchProcess):
            count = min(seeds, len(kept) + chance.randint(1, 4))
            until(lambda count=count: len(finished("out")) >= count)
            for worker in psutil.Process(sweep.pid).children()[:1]:
                worker.send_signal(number)
            time.sleep(chance.uniform(0, 0.02))
            os.killpg(sweep.pid, signal.SIGKILL)
            sweep.communicate(timeout=TIMEOUT_SECONDS)
        assert kept.items() <= finished("out").items()
        kept = finished("out")
    resumed = fw.sweep("mesh", set=BRIEF | RECORDS, seeds=seeds, out="out")
    undisturbed = fw.sweep("mesh", set=BRIEF | RECORDS, seeds=seeds)
    assert (resumed.summary["ran"], digests(resumed)) == (seeds - len(kept), digests(undisturbed))
    for ours, theirs in zip(resumed.points, undisturbed.points, strict=True):
        assert ours.result.packets == theirs.result.packets
    assert_tidy("out")


def test_a_process_that_was_killed_while_it_waited_gets_no_point():
    idle = Idle()
    idle.keep(killed := idle.take())
    killed._process.kill()
    until(lambda: not killed.is_alive)
    idle.keep(process := idle.take())
    assert process.is_alive
    idle.end()


def test_overlapping_and_different_sweeps_share_a_folder():
    grids = [({}, "1:12:1"), ({}, "7:18:1"), (RECORDS | {LOAD: 0.3}, "1:6:1")]
    with ExitStack() as stack:
        commands = [[*sets(BRIEF | own), f"--vary=seed={seeds}"] for own, seeds in grids]
        shared = ["mesh", "--cores=1", "--out=out", "--json"]
        sweeps = [stack.enter_context(sweeping(*shared, *command)) for command in commands]
        printed = [json.loads(sweep.communicate(timeout=TIMEOUT_SECONDS)[0]) for sweep in sweeps]
    answers = [[point["digest"] for point in each["points"]] for each in printed]
    last = digests(fw.open("out"))
    assert last in answers
    assert pyarrow.parquet.read_table("out/table.parquet")["digest"].to_pylist() == last
    assert len(finished("out")) == 24
    assert_tidy("out")
    for (own, _), each, answer in zip(grids, printed, answers, strict=True):
        alone = (fw.run("mesh", set=BRIEF | own | point["values"]) for point in each["points"])
        assert [result.summary["digest"] for result in alone] == answer
