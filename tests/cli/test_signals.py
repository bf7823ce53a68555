"""A signal stops a run and keeps what was measured."""

import json
import os
import pty
import select
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import flitwise as fw
from support import COMMAND, ENDLESS, TIMEOUT_SECONDS, sets


@contextmanager
def measuring(*options):
    """An endless run, once its progress bar shows that it is measuring."""
    ours, theirs = pty.openpty()
    command = [COMMAND, "run", "mesh", "--json", *sets(ENDLESS), *options]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as run:
        os.close(theirs)
        try:
            seen = b""
            while b"generating" not in seen:
                assert select.select([ours], [], [], TIMEOUT_SECONDS)[0], seen
                seen += os.read(ours, 4096)
            yield run
        finally:
            run.kill()
            os.close(ours)


def stop(run, number):
    run.send_signal(number)
    return json.loads(run.communicate(timeout=TIMEOUT_SECONDS)[0])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_command_prints_and_stores_what_it_measured(number):
    with measuring("--out", "out") as run:
        summary = stop(run, number)
    assert run.returncode == 128 + number
    assert summary["status"] == "interrupted"
    assert summary["jobs"]["main"]["packets"] > 0
    assert fw.open("out").summary == summary


def test_a_killed_run_leaves_nothing_behind():
    with measuring("--out", "out") as run:
        run.kill()
    assert list(Path().iterdir()) == []


def test_a_result_that_appears_meanwhile_is_kept_and_so_is_the_new_one():
    with measuring("--out", "out") as run:
        other = fw.run("torus", out="out")
        summary = stop(run, signal.SIGINT)
    assert run.returncode == 2
    assert fw.open("out").summary == other.summary
    (unplaced,) = Path("out").glob("unplaced-*")
    assert fw.open(unplaced).summary == summary


def test_python_raises_with_the_partial_result():
    # The timer can only fire if the run has released the interpreter lock.
    timer = threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT])
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt) as raised:
            fw.run("mesh", set=ENDLESS, out="out")
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, inherited)
    summary = raised.value.result.summary
    assert summary["status"] == "interrupted"
    assert summary["jobs"]["main"]["packets"] > 0
    assert fw.open("out").summary == summary
