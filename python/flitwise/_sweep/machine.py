"""The cores and the memory that a sweep may use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from flitwise._errors import ConfigError
from flitwise._text.values import Quantity, whole_number

_MAX_CORES = 4096
_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


class Machine(NamedTuple):
    """Where runs go, as the user gave it: to a cluster, or to so much of this machine."""

    cluster: object = None
    cores: int | None = None
    memory: str | None = None


class Limits(NamedTuple):
    cores: int
    memory_bytes: int

    @staticmethod
    def of(cores: int | None, memory: str | None) -> "Limits":
        """What the user allows, and otherwise what this process can have."""
        cores = _cores() if cores is None else whole_number("--cores", cores, 1, _MAX_CORES)
        return Limits(cores, _memory() if memory is None else _size(memory))


def _size(text: str) -> int:
    quantity = Quantity.of(text)
    if not (quantity and (size := quantity.to("B")) and size.number >= 1):
        fix = 'write a number and MB, GB or GiB (a capital B, for bytes), such as "8 GB"'
        raise ConfigError(None, "--memory", f"`{text}` is not a size", fix)
    return int(size.number)


def _cores() -> int:
    affinity = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [*_settings("", "cpu.max"), *_settings("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([affinity or 1, *(math.ceil(quota / period) for quota, period in quotas)])


def _memory() -> int:
    import psutil

    limits = [*_settings("", "memory.max"), *_settings("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().available, *(limit for (limit,) in limits)])


def _settings(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in `files`, for this process's cgroup and each above it that sets a limit.

    Version 1 has a tree for each controller, and version 2 has one tree without a name.
    """
    for group in _groups(controller):
        with suppress(OSError, ValueError):
            numbers = [int(word) for file in files for word in (group / file).read_text().split()]
            if min(numbers) > 0:
                yield numbers


def _groups(controller: str) -> Iterator[Path]:
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (_CGROUPS / controller / group for group in (own, *own.parents))
