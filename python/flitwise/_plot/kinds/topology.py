"""The network, coloured by the load on its links."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from flitwise._errors import ConfigError
from flitwise._plot.chart import Map
from flitwise._plot.request import Request
from flitwise._plot.selection import Selection, results_of
from flitwise._plot.tables import Array, Tables

if TYPE_CHECKING:
    from flitwise._results.result import Result


# Ever darker, so that busy links stand out in any vision and in grey print.
_COLOURS = (
    *("#e6e4df", "#f6dfa4", "#fbc26b", "#f99d4e", "#ef7548"),
    *("#d9504f", "#b5365f", "#8a2668", "#591c66", "#1f0f40"),
)
_TOPS = (0.1, 0.2, 0.5, 1.0)
_ENDS = ("from_switch", "to_switch")
# Topologies that know no layout of their own, and put their switches on a circle.
_GRAPHS = ("file", "graph")
# Dots that hold two digits, as shares of the map's width.
_LABELLED_SIZE = 0.04
_MOST_LABELLED = 100


def topology_map(selection: Selection, request: Request) -> Map:
    if len(selection.curves(per_job=False)) > 1:
        name = selection.varying[0]
        term = shlex.quote(f"{name}={selection.values(name)[0]}")
        fix = f"choose one, as with --where {term}"
        raise ConfigError(None, "", f"a map shows one point, and `{name}` has several values", fix)
    results = results_of(selection.runs)
    source, target, load, failed = _links(selection.tables, results)
    switches = selection.tables.rows(results[:1], "switches", ["x", "y", "name"])
    places = _normalised(np.column_stack([switches["x"], switches["y"]]))

    at_endpoint = np.isnan(source) | np.isnan(target)
    hosts = np.fmax(source, target)[at_endpoint].astype(int)
    switch_load = np.zeros(len(places))
    np.maximum.at(switch_load, hosts, load[at_endpoint])

    # Both directions, and parallel links, would be drawn on one line: the busiest speaks for all.
    low, high = np.sort([source[~at_endpoint], target[~at_endpoint]], axis=0).astype(int)
    pairs, pair_of_link = np.unique(low * len(places) + high, return_inverse=True)
    pair_load = np.zeros(len(pairs))
    np.maximum.at(pair_load, pair_of_link, load[~at_endpoint])

    if results[0].config["network"]["topology"]["kind"] in _GRAPHS:
        heights = _heights(len(places), hosts, low, high)
        if heights.any() and (heights[low] != heights[high]).all():
            places = _normalised(_in_rows(heights))

    links, dots = (
        _busiest(pair_load, request.detail.links),
        _busiest(switch_load, request.detail.dots),
    )
    notes = [
        f"The busiest {len(kept):,} of {len(loads):,} {name}."
        for name, kept, loads in (("links", links, pair_load), ("switches", dots, switch_load))
        if len(kept) < len(loads)
    ]
    if failed.any():
        notes.append("Blue dashes and rings mark failed links.")
    starts, ends = (places[end] for end in np.divmod(pairs, len(places)))
    lengths = np.hypot(*(ends - starts).T)
    spacing = float(lengths[lengths > 0].min(initial=1))
    labelled = len(places) <= _MOST_LABELLED and _least_gap(places) >= _LABELLED_SIZE
    top = next((top for top in _TOPS if load.max(initial=0) <= top), 1.0)

    broken = np.unique(pair_of_link[failed[~at_endpoint]])[: request.detail.links]
    drawn = np.concatenate([links, broken])
    paths = _paths(starts[drawn], ends[drawn], spacing)

    def levels(loads: Array) -> list[int]:
        scaled = (loads / top * len(_COLOURS)).astype(int)
        return list(np.minimum(scaled, len(_COLOURS) - 1).tolist())

    return Map(
        label="Utilisation of links (lines) and endpoint links (dots)",
        colours=_COLOURS,
        top=top,
        switch_names=switches["name"][dots].tolist(),
        switch_x=places[dots, 0].tolist(),
        switch_y=places[dots, 1].tolist(),
        switch_levels=levels(switch_load[dots]),
        switch_size=_LABELLED_SIZE if labelled else _size(places, spacing),
        link_paths=paths[: len(links)],
        link_levels=levels(pair_load[links]),
        link_widths=_widths(levels(pair_load[links]), lengths[links], spacing),
        failed_paths=paths[len(links) :],
        failed_dots=np.flatnonzero(np.isin(dots, hosts[failed[at_endpoint]])).tolist(),
        labelled=labelled,
        notes=notes,
    )


def _links(tables: Tables, results: Sequence[Result]) -> tuple[Array, ...]:
    """Each link's two switches, NaN at an endpoint; its mean utilisation; whether it failed."""
    seeds = [
        tables.rows([result], "links", [*_ENDS, "utilisation", "failed"]) for result in results
    ]
    source, target = (seeds[0][end].astype(float) for end in _ENDS)
    if not all(np.array_equal(s[e], seeds[0][e], equal_nan=True) for s in seeds for e in _ENDS):
        problem = "the seeds give different networks, which cannot be averaged"
        raise ConfigError(None, "", problem, "choose one with --where seed=N")
    load = np.nan_to_num(np.mean([rows["utilisation"] for rows in seeds], axis=0))
    return source, target, load, np.any([rows["failed"] for rows in seeds], axis=0)


def _heights(switches: int, hosts: Array, low: Array, high: Array) -> Array:
    """By switch, the links between it and the nearest that has endpoints."""
    heights = np.full(switches, -1)
    reached, height = hosts, 0
    while len(reached):
        heights[reached] = height
        onward = np.concatenate([high[heights[low] == height], low[heights[high] == height]])
        reached, height = onward[heights[onward] < 0], height + 1
    return heights.clip(0)


def _in_rows(heights: Array) -> Array:
    """A tree's places, with a row for each height."""
    x = np.zeros(len(heights))
    for height, count in enumerate(np.bincount(heights)):
        x[heights == height] = (np.arange(count) + 0.5) / count
    return np.column_stack([x, 0.45 * heights / heights.max()])


def _least_gap(places: Array) -> float:
    gaps = np.hypot(*(places[:, None] - places).T)
    return float(gaps[np.triu_indices(len(places), 1)].min(initial=1))


def _size(places: Array, spacing: float) -> float:
    """Of dots that stay apart along the links, and in the fullest row."""
    fullest_row = np.unique(places[:, 1], return_counts=True)[1].max()
    return float(np.clip(min(0.45 * spacing, 0.8 / fullest_row), 0.006, _LABELLED_SIZE))


def _normalised(places: Array) -> Array:
    """Moved and scaled to fit the unit square."""
    moved = places - places.min(axis=0)
    return np.asarray(np.round(moved / (moved.max() or 1), 4))


def _busiest(loads: Array, most: int) -> Array:
    """Their indices, in the original order."""
    return np.sort(np.argsort(-loads, kind="stable")[:most])


def _widths(levels: Sequence[int], lengths: Array, spacing: float) -> list[float]:
    """As wide as leaves gaps among the links at a level and above: a few busy ones stay bold."""
    at_level = np.bincount(np.array(levels, dtype=int), lengths, len(_COLOURS))
    and_above = at_level[::-1].cumsum()[::-1]
    widest = np.clip(25 * spacing, 0.9, 2.4)
    return list(np.clip(70 / (and_above + 1), 0.06, widest).tolist())


def _paths(starts: Array, ends: Array, spacing: float) -> list[list[float]]:
    """Straight, but for long links along a grid's lines, which would hide the short ones."""
    along = ends - starts
    lengths = np.hypot(*along.T)
    aligned = np.abs(along).min(axis=1) < 1e-9
    is_grid = 2 * aligned.sum() > len(aligned)
    bowed = is_grid & aligned & (lengths > 1.5 * spacing)
    paths: list[list[float]] = np.hstack([starts, ends]).tolist()
    shares = (1 - np.cos(np.linspace(0, np.pi, 11)))[:, None] / 2
    for index in np.flatnonzero(bowed):
        aside = along[index, ::-1] / lengths[index] * spacing * min(0.2 + lengths[index] / 4, 0.4)
        arc = starts[index] + shares * along[index] + (4 * shares * (1 - shares)) ** 0.7 * aside
        paths[index] = arc.round(4).ravel().tolist()
    return paths
