"""Sharing a machine's cores and memory among points."""

import os
from pathlib import Path

import numpy as np
import pytest

import flitwise as fw
from flitwise._config.load import load
from flitwise._sweep import machine
from flitwise._sweep.local import grant
from flitwise._sweep.machine import Limits
from flitwise._sweep.task import Digests, Task
from support import tiny

GB = 10**9


def first_round(points, memory_bytes=GB // 40, threads=8, fixed=False):
    """The threads of the points that start at once on 8 cores and 10 GB."""
    task = Task("", "", (), "", (), memory_bytes, threads, fixed, cost=1)
    held = []
    while len(held) < points and (
        granted := grant(task, points - len(held), Limits(8, 10 * GB), held)
    ):
        held.append(granted)
    return [granted.threads for granted in held]


@pytest.mark.parametrize(
    ("points", "options", "threads"),
    [
        (80, {}, [1] * 8),
        (3, {}, [2, 3, 3]),
        (1, {"threads": 2}, [2]),
        (9, {}, [8]),
        (9, {"threads": 1}, [1] * 8),
        (80, {"memory_bytes": 4 * GB}, [4, 4]),
        (80, {"memory_bytes": 40 * GB}, [8]),
        (80, {"threads": 3, "fixed": True}, [3, 3]),
        (80, {"threads": 16, "fixed": True}, [16]),
    ],
)
def test_only_spare_cores_become_threads(points, options, threads):
    assert first_round(points, **options) == threads


def test_threads_that_are_asked_for_are_used():
    (point,) = fw.sweep(tiny(), seeds=1, threads=2).points
    assert point.result.summary["engine"]["threads"] == point.result.config["run"]["threads"] == 2


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step",
            {
                "job/cpu.max": "250000 100000",
                "job/memory.max": "5000000",
                "job/step/cpu.max": "max 100000",
                "job/step/memory.max": "max",
            },
        ),
        (
            "4:memory:/job\n2:cpu,cpuacct:/job",
            {
                "cpu/cpu.cfs_quota_us": "-1",
                "cpu/cpu.cfs_period_us": "100000",
                "cpu/job/cpu.cfs_quota_us": "300000",
                "cpu/job/cpu.cfs_period_us": "100000",
                "memory/job/memory.limit_in_bytes": "5000000",
            },
        ),
    ],
)
def test_cgroups_and_affinity_limit_the_machine(monkeypatch, membership, files):
    for name, text in (files | {"membership": membership}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(machine, "_CGROUPS", Path())
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert Limits.of(None, None) == (3, 5_000_000)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(2))
    assert Limits.of(None, "1.5 GiB") == (2, 3 << 29)


def test_a_points_cost_goes_with_its_network_and_not_with_the_process():
    plans = (load(tiny(), [("network.topology.shape", [side, side])], 1) for side in (4, 16))
    small, large = (Task.of(plan, Digests()).cost for plan in plans)
    assert large / small == pytest.approx(16, rel=0.3)


def test_numpy_can_count_the_cores():
    assert Limits.of(np.int64(3), "1 GB") == (3, GB)
