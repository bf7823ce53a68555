"""What the figures share: the paper's three systems, and how their jobs are placed and measured."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow.compute as pc

from flitwise import Impact, Result
from flitwise._impact.workloads import Job as Job
from flitwise._impact.workloads import Workloads
from flitwise._plot.chart import Axis
from flitwise.study import Study

T = TypeVar("T")

_SMALL_ARIES = {
    "switches_per_group": 16,
    "rows": 2,
    "links_per_group_pair": 32,
    "endpoints": None,
}


def fitted(figure: object) -> str:
    return f"Figure {figure} (fitted)"


def predicted(figure: object) -> str:
    return f"Figure {figure} (prediction)"


def sized(study: Study, full: T, quick: T) -> T:
    return quick if study.quick else full


class System(NamedTuple):
    """One of the paper's machines, or in a quick run a small one like it."""

    network: str
    config: dict[str, Any]
    # Without congestion control an incast settles sooner than by default: once buffers are full.
    warmup: str | None
    variant: str | None = None

    @staticmethod
    def slingshot(study: Study, name: str) -> "System":
        config = {"include": sized(study, name, "slingshot")}
        return System("Slingshot", config, None)

    @staticmethod
    def aries(study: Study) -> "System":
        shape = {"network.topology": _SMALL_ARIES} if study.quick else {}
        return System(
            "Aries", {"include": "crystal", **shape}, sized(study, "1 ms", "100 us"), "coarse"
        )

    def sweep(
        self, study: Study, name: str, cases: Mapping[str, Mapping[str, Any]]
    ) -> dict[str, Result]:
        """A run for each case, which has its own jobs among its overrides."""
        vary, bare = {"case": list(cases)}, {"jobs": None, "run": None}
        runs = study.sweep(name, self.config, vary, define={"case": cases.get}, set=bare)
        return {point.values["case"]: point.result for point in runs.points if point.result}

    def impact(
        self,
        study: Study,
        name: str,
        victims: Workloads,
        aggressors: Workloads,
        **options: Any,
    ) -> Impact:
        options.setdefault("warmup", None if aggressors == "all_to_all" else self.warmup)
        name = f"{name}-{self.network.lower()}"
        return study.impact(name, self.config, victims, aggressors, variant=self.variant, **options)


def skeleton(kind: str, **settings: Any) -> Job:
    return {"kind": "skeleton", "of": {"kind": kind, **settings}}


def collective(operation: str, size: int) -> Job:
    return {"kind": "collective", "operation": operation, "size": f"{size} B"}


def shuffled(nodes: Iterable[int], per_node: int) -> list[int]:
    """Places for an all-to-all, whose ranks then meet their peers in a random order.

    In MPICH's order all ranks of a group send to one other group at a time. That allows half the
    bandwidth that the paper measures, so its MPI must mix them.
    """
    places = [node for node in nodes for _ in range(per_node)]
    random.Random(0).shuffle(places)
    return places


def times_of(result: Result, job: str, column: str = "max_ns") -> np.ndarray[Any, Any]:
    """Of each iteration, in ns."""
    return np.array(result.iterations.filter(pc.field("job") == job)[column].to_pylist())


def load_between(result: Result, job: str, start_ns: float, end_ns: float) -> float:
    inside = (pc.field("start_ns") >= start_ns) & (pc.field("end_ns") <= end_ns)
    return float(np.mean(result.series.filter(inside & (pc.field("job") == job))["accepted"]))


def size_text(size: int) -> str:
    power = min((size.bit_length() - 1) // 10, 2)
    return f"{size >> 10 * power} {('B', 'KiB', 'MiB')[power]}"


def size_axis(sizes: Sequence[int]) -> Axis:
    return Axis("Message", "log", [(size, size_text(size)) for size in sizes])
