"""Sweeps on a real Dask scheduler and workers, all on loopback."""

import asyncio
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from dask.sizeof import sizeof

import flitwise as fw
from flitwise._sweep.cluster import ClusterPool
from flitwise._sweep.remote import Stored
from support import ENDLESS, TIMEOUT_SECONDS, sets, tiny
from sweep_support import (
    HOST,
    LOAD,
    SMALL,
    TRACE,
    busy_child,
    digests,
    finished,
    is_alive,
    other_build,
    statuses,
    sweeping,
    until,
    write_messages,
)


def test_a_killed_worker_loses_nothing(cluster):
    victim, _ = cluster.add_worker(), cluster.add_worker()
    cluster.client.wait_for_workers(2, timeout=TIMEOUT_SECONDS)
    options = ["mesh", *sets(SMALL), f"--vary={LOAD}=0.1:0.4:0.1", "--seeds=25", "--out=out"]
    with sweeping(*options, "--cluster", cluster.address) as sweep:
        until(lambda: len(finished("out")) >= 10 and psutil.Process(victim.pid).children())
        victim.kill()
        assert len(finished("out")) < 100
        complaints = sweep.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert sweep.returncode == 0, complaints
    assert len(cluster.client.nthreads()) == 1
    local = fw.sweep("mesh", {LOAD: "0.1:0.4:0.1"}, seeds=25, set=SMALL)
    assert digests(fw.open("out")) == digests(local)


def test_inputs_and_tables_travel_to_workers_that_come_later(cluster, monkeypatch, caplog):
    write_messages(100)
    local = fw.sweep(TRACE, seeds=3, set={"run.paths": True})
    wait = ClusterPool.wait

    def then_remove_the_input(pool, seconds):
        endings = wait(pool, seconds)
        if Path("messages.csv").exists():
            Path("messages.csv").unlink()
            cluster.add_worker()
        return endings

    monkeypatch.setattr(ClusterPool, "wait", then_remove_the_input)
    sweep = fw.sweep(TRACE, seeds=3, set={"run.paths": True}, cluster=cluster.client)
    assert "no workers yet" in caplog.text
    assert digests(sweep) == digests(local)
    ours, theirs = local.points[0].result, sweep.points[0].result
    assert theirs.config == ours.config
    assert (theirs.links, theirs.paths) == (ours.links, ours.paths)
    assert cluster.client.submit(abs, -1).result(TIMEOUT_SECONDS) == 1


def test_a_point_outlasts_a_signal_but_not_the_scheduler(cluster):
    worker = cluster.add_worker()
    with sweeping("mesh", *sets(ENDLESS), "--seeds=1", "--cluster", cluster.address) as sweep:
        # As a batch system does to every process of a job whose time is up.
        first = busy_child(worker)
        first.terminate()
        second = busy_child(worker, other_than=first)
        sweep.terminate()
        assert "1 pending" in sweep.communicate(timeout=TIMEOUT_SECONDS)[0]
    until(lambda: not is_alive(second))
    with sweeping("mesh", *sets(ENDLESS), "--seeds=1", "--cluster", cluster.address) as sweep:
        busy_child(worker)
        cluster.client.close()
        cluster.scheduler.kill()
        complaints = sweep.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert sweep.returncode == 2
    assert "connection to the scheduler has ended" in complaints
    assert "Traceback" not in complaints


def test_a_result_outlasts_a_slow_transfer_and_its_worker_but_not_a_restart(cluster, monkeypatch):
    workers, gather, fetch = [cluster.add_worker()], cluster.client._gather, ClusterPool._fetch

    async def slowly(*arguments):
        await asyncio.sleep(0.3)
        return await gather(*arguments)

    def once_too_late(pool, future):
        if len(workers) == 1:
            workers[0].kill()
            until(lambda: future.status == "lost")
            workers.append(cluster.add_worker())
        return fetch(pool, future)

    monkeypatch.setattr("flitwise._sweep.cluster._CONNECT_SECONDS", 0.1)
    monkeypatch.setattr(cluster.client, "_gather", slowly)
    monkeypatch.setattr(ClusterPool, "_fetch", once_too_late)
    sweep = fw.sweep(tiny(), seeds=1, cluster=cluster.client)
    assert (len(workers), digests(sweep)) == (2, [fw.run(tiny()).summary["digest"]])

    def restart(_pool):
        cluster.client.restart(wait_for_workers=False)
        return {}

    monkeypatch.setattr(ClusterPool, "fractions", restart)
    with pytest.raises(fw.ConfigError, match="the scheduler has dropped the points"):
        fw.sweep(tiny(), seeds=1, set=ENDLESS, cluster=cluster.client)


def test_dask_knows_the_size_of_a_result():
    assert sizeof(Stored({"packets.parquet": bytes(10**6)}, None)) >= 10**6


def test_a_worker_with_another_build_is_noticed(cluster):
    cluster.add_worker(PYTHONPATH=other_build())
    with pytest.raises(fw.ConfigError, match="install the same wheel"):
        fw.sweep(tiny(), seeds=2, cluster=cluster.address, out="out")
    assert statuses(fw.open("out")) == ["pending"] * 2


def test_an_unreachable_cluster():
    with socket.socket() as closed, socket.create_server((HOST, 0)) as mute, ExitStack() as stack:
        # Bound but not listening, so that it refuses and nobody else can take the port.
        closed.bind((HOST, 0))
        addresses = [f"{HOST}:{port.getsockname()[1]}" for port in (closed, mute)]
        options = ["mesh", "--seeds=1", "--out=out", "--cluster"]
        sweeps = [stack.enter_context(sweeping(*options, address)) for address in addresses]
        for address, sweep in zip(addresses, sweeps, strict=True):
            complaints = sweep.communicate(timeout=TIMEOUT_SECONDS)[1]
            assert sweep.returncode == 2
            assert complaints.startswith(
                f"error: --cluster: cannot reach a Dask scheduler at {address}"
            )
    assert not Path("out").exists()


@pytest.mark.parametrize("address", ["", 8786, f"nonsense://{HOST}"])
def test_what_is_no_address(address):
    with pytest.raises(fw.ConfigError, match="scheduler's address"):
        fw.sweep(tiny(), seeds=1, cluster=address)


def test_without_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(fw.ConfigError, match=r"pip install 'dask\[distributed\]' dask-jobqueue"):
        fw.sweep(tiny(), seeds=1, cluster=object())
