"""Counts and exact latency distributions, by group."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from flitwise._errors import ConfigError
from flitwise._query.question import OF_MESSAGES
from flitwise._results.summary import PERCENTILES, STATISTICS

MAX_GROUPS = 1_000_000
SUMMED = ("bytes", "hops", "minimal")


def summarise(batches: Iterable[pa.Table], by: Sequence[str], of: str) -> pa.Table | None:
    """One row for each group, or `None` without rows. Keeps a latency and a group for each row."""
    groups = _Groups(by)
    sums = np.zeros((1 + len(SUMMED), 0))
    members, latencies = [], []
    for rows in filter(len, batches):
        numbers = groups.number(rows)
        sums = np.pad(sums, ((0, 0), (0, groups.count - sums.shape[1])))
        weights = [None, *(rows[name].to_numpy() for name in SUMMED)]
        sums += [np.bincount(numbers, each, groups.count) for each in weights]
        members.append(numbers.astype(np.min_scalar_type(groups.count)))
        latencies.append(rows[f"{of}_latency_ns"].to_numpy())
    if not latencies:
        return None
    counts, size, hops, minimal = sums
    pooled = np.concatenate(latencies)
    latencies.clear()
    pooled = pooled[np.concatenate(members).argsort(kind="stable")]
    figures = _distributions(pooled, counts.astype(np.int64))
    table = _table(groups.keys(), of, [counts, size, hops / counts, minimal / counts], figures)
    return table.sort_by([(name, "ascending") for name in by]) if by else table


def from_summary(jobs: Mapping[str, Any], by: Sequence[str], of: str) -> pa.Table:
    """What a result's summary knows of the same figures: each job's data."""
    known = {"job": list(jobs), "class": ["data"] * len(jobs)}
    keys = {name: pa.array(known[name], pa.string()) for name in by}
    # The summary counts the bytes of messages and the paths of packets.
    names = ["packets", None, "switches_passed", "minimal_share"]
    if of in OF_MESSAGES:
        names = ["messages", "bytes", None, None]
    totals = [[job.get(name) for job in jobs.values()] for name in names]
    figures = [[job[f"{of}_latency_ns"].get(name) for job in jobs.values()] for name in STATISTICS]
    return _table(keys, of, totals, figures)


def _table(
    keys: Mapping[str, Any], of: str, totals: Sequence[Any], figures: Sequence[Any]
) -> pa.Table:
    counts, size, hops, minimal = (pa.array(each, pa.float64()) for each in totals)
    return pa.table(
        {
            **keys,
            "count": counts.cast(pa.int64()),
            "total_bytes": size.cast(pa.int64()),
            "mean_hops": hops,
            "minimal_share": minimal,
            "of": pa.repeat(of, len(counts)),
            **{
                f"{name}_ns": pa.array(values, pa.float64())
                for name, values in zip(STATISTICS, figures, strict=True)
            },
        }
    )


def _distributions(latencies: NDArray[Any], counts: NDArray[np.int64]) -> list[NDArray[Any]]:
    """The figures of groups that follow one another in `latencies`, which it sorts."""
    ends = counts.cumsum()
    starts = ends - counts
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        latencies[start:end].sort()
    # A percentile is the least latency that at least that share of the group does not exceed.
    ranks = [counts - counts // one_in for one_in in PERCENTILES.values()]
    percentiles = [latencies[starts + rank - 1] for rank in ranks]
    means = np.add.reduceat(latencies, starts) / counts
    return [latencies[starts], means, *percentiles, latencies[ends - 1]]


class _Numbering:
    """Numbers values in the order in which they first appear."""

    def __init__(self) -> None:
        self.known: pa.Array | None = None

    def __call__(self, values: pa.Array) -> NDArray[np.int64]:
        earlier = [] if self.known is None else [self.known]
        encoded = pc.dictionary_encode(pa.concat_arrays([*earlier, values]))
        self.known = encoded.dictionary
        return np.asarray(encoded.indices[-len(values) :], np.int64)


class _Groups:
    """Numbers the combinations of some columns' values in the order in which they first appear."""

    def __init__(self, by: Sequence[str]) -> None:
        self._numberings = {name: (_Numbering(), _Numbering()) for name in by}
        self._keys: list[pa.Table] = []
        self.count = 0

    def number(self, rows: pa.Table) -> NDArray[np.int64]:
        numbers = np.zeros(len(rows), np.int64)
        for name, (values, pairs) in self._numberings.items():
            numbers = pairs(pa.array(numbers << 32 | values(rows[name].combine_chunks())))
        (fresh,) = np.nonzero(numbers >= self.count)
        firsts = fresh[np.unique(numbers[fresh], return_index=True)[1]]
        self._keys.append(rows.select(list(self._numberings)).take(firsts))
        self.count += len(firsts)
        if self.count > MAX_GROUPS:
            problem = f"this makes more than {MAX_GROUPS:,} groups"
            raise ConfigError(None, "--by", problem, "filter more, or ask for --rows")
        return numbers

    def keys(self) -> dict[str, pa.ChunkedArray]:
        keys = pa.concat_tables(self._keys)
        return {name: keys[name] for name in self._numberings}
