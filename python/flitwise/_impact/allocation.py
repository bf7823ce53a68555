"""Which nodes go to the victim, and which to the aggressor."""

import random
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import NamedTuple

from flitwise._errors import ConfigError
from flitwise._native import suggest

PLACEMENTS = ("linear", "interleaved", "random")
_FEWEST = 2


class Allocation(NamedTuple):
    """Each job's nodes, in the order in which they were given."""

    victim: list[int]
    aggressor: list[int]

    @staticmethod
    def of(nodes: Sequence[int], split: object, placement: object, seed: int) -> "Allocation":
        total, count = len(nodes), _aggressors(split, len(nodes))
        match placement:
            case "linear":
                taken = set(range(total - count, total))
            case "interleaved":
                taken = {(nth + 1) * total // count - 1 for nth in range(count)}
            case "random":
                taken = set(random.Random(seed).sample(range(total), count))
            case _:
                fix = suggest(str(placement), PLACEMENTS)
                raise ConfigError(None, "placement", f"there is no placement `{placement}`", fix)
        victim = [node for place, node in enumerate(nodes) if place not in taken]
        return Allocation(victim, [nodes[place] for place in sorted(taken)])


def chosen_nodes(given: int | Iterable[int] | None, present: int) -> list[int]:
    """All, so many from the first, or those listed."""
    if isinstance(given, Iterable):
        listed = list(given)
        are_nodes = all(isinstance(it, Integral) and 0 <= it < present for it in listed)
        if not are_nodes or len(set(listed)) < len(listed):
            fix = f"list each once, by its number from 0 to {present - 1}"
            raise ConfigError(None, "nodes", "these are not distinct nodes of the network", fix)
        return [int(node) for node in listed]
    if given is not None and not (isinstance(given, Integral) and 0 < given <= present):
        fix = f"use a whole number from {2 * _FEWEST} to {present}"
        raise ConfigError(None, "nodes", f"{given} is out of range", fix)
    return list(range(given or present))


def _aggressors(split: object, total: int) -> int:
    if not isinstance(split, Real) or not (0 < float(split) < 1 or split % 1 == 0):
        fix = "give the aggressor's nodes as a fraction, such as 0.9, or as a count"
        raise ConfigError(None, "split", f"`{split}` is not a split", fix)
    count = int(float(split) * total + 0.5 if split < 1 else float(split))
    if not _FEWEST <= count <= total - _FEWEST:
        problem = f"{split} gives the aggressor {count} of {total} nodes"
        raise ConfigError(None, "split", problem, f"leave each job {_FEWEST} or more")
    return count
