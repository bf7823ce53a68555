"""Which nodes go to the victim, and which to the aggressor."""

import random
from collections.abc import Iterable, Sequence, Set
from itertools import islice
from numbers import Integral, Real
from typing import NamedTuple

from flitwise._errors import ConfigError
from flitwise._native import suggest
from flitwise._text.values import whole_number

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
                raise ConfigError(None, "--placement", f"there is no placement `{placement}`", fix)
        victim = [node for place, node in enumerate(nodes) if place not in taken]
        return Allocation(victim, [nodes[place] for place in sorted(taken)])


def chosen_nodes(given: int | Iterable[int] | None, present: int, failed: Set[int]) -> list[int]:
    """All that have not failed, so many from the first of them, or those listed."""
    if isinstance(given, Iterable):
        # One more than there are is enough to refuse.
        listed = list(islice(given, present + 1))
        are_nodes = all(isinstance(it, Integral) and 0 <= it < present for it in listed)
        if not are_nodes or len(set(listed)) < len(listed):
            fix = f"list each once, by its number from 0 to {present - 1}"
            raise ConfigError(None, "--nodes", "these are not distinct nodes of the network", fix)
        return [int(node) for node in listed]
    working = [node for node in range(present) if node not in failed]
    if given is None:
        return working
    return working[: whole_number("--nodes", given, 2 * _FEWEST, len(working))]


def _aggressors(split: object, total: int) -> int:
    if not isinstance(split, Real) or not (0 < float(split) < 1 or split % 1 == 0):
        fix = "give the aggressor's nodes as a fraction, such as 0.9, or as a count"
        raise ConfigError(None, "--split", f"`{split}` is not a split", fix)
    count = int(float(split) * total + 0.5 if split < 1 else float(split))
    if not _FEWEST <= count <= total - _FEWEST:
        problem = f"{split} gives the aggressor {count} of {total} nodes"
        raise ConfigError(None, "--split", problem, f"leave each job {_FEWEST} or more")
    return count
