"""What the tests of sweeps share."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

import flitwise as fw
from support import COMMAND, TIMEOUT_SECONDS

LOAD = "jobs.main.load"
SMALL = {"network.topology.shape": [3, 3]}
TRACE = {
    "network": {"topology": {"kind": "mesh", "shape": [3, 3]}},
    "jobs": {"app": {"kind": "trace", "path": "messages.csv"}},
}


def write_messages(size, name="messages.csv"):
    Path(name).write_text(f"time_ns,source,destination,bytes\n0,0,8,{size}\n")


def digests(sweep):
    return [point.result.summary["digest"] for point in sweep.points]


def statuses(sweep):
    return [point.status for point in sweep.points]


def ran(sweep):
    return [point.ran for point in sweep.points]


def finished(folder):
    """Each finished point's summary, whose timings tell one run of it from another."""
    return {file: file.read_text() for file in Path(folder).glob("points/*/summary.json")}


def until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value


@contextmanager
def started(*command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def sweeping(*arguments, **options):
    return started(COMMAND, "sweep", *arguments, **options)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def busy_child(parent, other_than=None):
    """A child that has used more time than it takes to start, and so is in a long simulation."""

    def find():
        for child in psutil.Process(parent.pid).children():
            with suppress(psutil.NoSuchProcess):
                if child != other_than and child.cpu_times().user > 0.6:
                    return child
        return None

    return until(find)


def other_build():
    """An entry for PYTHONPATH, with a copy of the package whose engine differs by a byte."""
    package = shutil.copytree(Path(fw.__file__).parent, Path("other/flitwise").absolute())
    with (package / Path(fw._native.__file__).name).open("ab") as engine:
        engine.write(b"\0")
    return str(package.parent)


HOST = "127.0.0.1"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Cluster:
    def __init__(self, stack):
        import distributed

        self._stack = stack
        self.scheduler = self._start("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        self.client = stack.enter_context(
            distributed.Client(
                scheduler_file="scheduler.json", timeout=TIMEOUT_SECONDS, set_as_default=False
            )
        )
        self.address = json.loads(Path("scheduler.json").read_text())["address"]

    def add_worker(self, **environment):
        options = ["--nthreads=1", "--no-nanny", "--local-directory=workers"]
        return self._start("worker", self.address, *options, env=os.environ | environment)

    def _start(self, role, *arguments, **options):
        local = [f"--host={HOST}", "--no-dashboard", f"--dashboard-address={HOST}:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, *local]
        return self._stack.enter_context(started(*command, **QUIET, **options))
