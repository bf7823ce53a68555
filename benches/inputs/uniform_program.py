"""A program whose traffic is uniform, so that its cost beside a synthetic job's is its own."""

import functools
import random

import flitwise as fw

MESSAGES = 32


@functools.cache
def _permutations(ranks: int) -> list[list[int]]:
    draw = random.Random(1)
    return [draw.sample(range(ranks), ranks) for _ in range(MESSAGES)]


def exchange(me: fw.Rank) -> None:
    """Messages of 1 B, with gaps of 1 ns on average: the job scales both."""
    draw = random.Random(me.rank)
    gaps = [draw.expovariate(1) for _ in range(MESSAGES)]
    for targets, gap in zip(_permutations(me.ranks), gaps, strict=True):
        me.receive(targets.index(me.rank), tag=0, wait=False)
        me.send(targets[me.rank], 1, wait=False)
        me.compute(gap * MESSAGES / sum(gaps))
    me.wait_all()
