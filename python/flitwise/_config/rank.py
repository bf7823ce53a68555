"""What a program that is written in Python makes its calls on."""

import json
import math
from collections.abc import Iterable
from operator import index


class Request:
    """A call that goes on while its rank does. `Rank.wait` takes it."""

    __module__ = "flitwise"

    def __init__(self, number: int) -> None:
        self._number = number


class Rank:
    """One rank of a program. Its methods write down what it does in an iteration, in order.

    With `wait=False` a call returns at once, as `MPI_Isend` does. Sizes are in bytes. A
    `traffic_class` is a name or a DSCP, in place of the job's.

    Attributes:
        rank: Its number.
        ranks: How many the job has.
    """

    __module__ = "flitwise"

    def __init__(self, rank: int, ranks: int) -> None:
        self.rank = rank
        self.ranks = ranks
        self._calls: list[tuple[object, int | None]] = []

    def compute(self, duration_ns: float) -> None:
        """Computes for so many nanoseconds."""
        if not 0 <= duration_ns < math.inf:
            raise ValueError(f"{duration_ns} ns is no time")
        self._write({"compute": float(duration_ns)}, wait=True)

    def send(
        self,
        destination: int,
        bytes: int,
        *,
        tag: int = 0,
        communicator: int = 0,
        nic: int | None = None,
        traffic_class: str | int | None = None,
        wait: bool = True,
    ) -> Request:
        """Sends a message. It matches only receives with the same `communicator`."""
        message = self._message(index(destination), bytes, tag, communicator, nic, traffic_class)
        return self._write({"send": message}, wait)

    def receive(
        self,
        source: int | None = None,
        *,
        tag: int | None = None,
        communicator: int = 0,
        wait: bool = True,
    ) -> Request:
        """Receives a message, by default from any rank and with any tag."""
        return self._write({"receive": self._message(source, 0, tag, communicator)}, wait)

    def put(
        self,
        destination: int,
        bytes: int,
        *,
        nic: int | None = None,
        traffic_class: str | int | None = None,
    ) -> Request:
        """Starts a write to another rank's memory."""
        return self._write(
            {"put": self._message(index(destination), bytes, 0, 0, nic, traffic_class)}, wait=False
        )

    def get(
        self,
        source: int,
        bytes: int,
        *,
        nic: int | None = None,
        traffic_class: str | int | None = None,
    ) -> Request:
        """Starts a read of another rank's memory."""
        return self._write(
            {"get": self._message(index(source), bytes, 0, 0, nic, traffic_class)}, wait=False
        )

    def flush(self) -> None:
        """Waits for all its puts and gets."""
        self._write("flush", wait=True)

    def wait(self, *requests: Request | Iterable[Request]) -> None:
        """Waits for these calls."""
        for given in requests:
            for request in [given] if isinstance(given, Request) else given:
                self._write({"wait": request._number}, wait=True)

    def wait_all(self) -> None:
        """Waits for all that it has started."""
        self._write({"wait": None}, wait=True)

    def collective(
        self,
        operation: str,
        bytes: int | Iterable[int] = 0,
        *,
        received: Iterable[int] | None = None,
        group: Iterable[int] | None = None,
        root: int | None = None,
        algorithm: str | None = None,
        traffic_class: str | int | None = None,
        wait: bool = True,
    ) -> Request:
        """Takes part in a collective, such as `all_reduce`.

        Args:
            bytes: Its size; or for blocks that differ, one for each member.
            received: With such sizes in an all-to-all, what this rank gets from each member.
            group: Its members, by default all ranks.
            root: A member, by default the first.
        """
        members = None if group is None else [self._peer(rank) for rank in group]
        if members is not None and len({self.rank, *members}) != len(members):
            raise ValueError(f"the group must list rank {self.rank}, and no rank twice")
        if root is not None and root not in (members or range(self.ranks)):
            raise ValueError(f"the root {root} is not in the group")
        sizes: object = _sizes(bytes) if isinstance(bytes, Iterable) else _whole("bytes", bytes)
        if received is not None:
            sizes = [sizes, _sizes(received)]
        elif operation == "all_to_all" and isinstance(sizes, list):
            raise ValueError("an all-to-all with a size for each member also needs `received`")
        position = 0 if root is None else index(root) if members is None else members.index(root)
        call = [operation, members, sizes, position, algorithm, _class_name(traffic_class)]
        return self._write({"collective": call}, wait)

    def _write(self, step: object, wait: bool) -> Request:
        number = len(self._calls)
        self._calls.append((step, None if wait else number))
        return Request(number)

    def _peer(self, rank: int) -> int:
        return _whole("the rank", rank, self.ranks)

    def _message(
        self,
        peer: int | None,
        bytes: int,
        tag: int | None,
        communicator: int,
        nic: int | None = None,
        traffic_class: str | int | None = None,
    ) -> list[str | int | None]:
        return [
            None if peer is None else self._peer(peer),
            _whole("bytes", bytes),
            None if tag is None else _whole("the tag", tag),
            _whole("the communicator", communicator, 2**32),
            None if nic is None else _whole("the NIC", nic, 2**8),
            _class_name(traffic_class),
        ]

    def _as_json(self) -> str:
        return json.dumps(self._calls)


def _whole(what: str, number: int, bound: int = 2**63) -> int:
    if not 0 <= index(number) < bound:
        raise ValueError(f"{what} must be from 0 to {bound - 1}, not {number}")
    return index(number)


def _class_name(name: str | int | None) -> str | int | None:
    return name if name is None or isinstance(name, str) else _whole("the DSCP", name, 64)


def _sizes(sizes: Iterable[int]) -> list[int]:
    return [_whole("bytes", size) for size in sizes]
