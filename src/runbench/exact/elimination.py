"""A first order in which to sum over a network's indices, by the rule of least fill.

On circuits it is as good as many greedy searches, and it can be given up half way. So a hopeless network costs little.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from time import monotonic


def elimination_order(
    tensors: Iterable[Sequence[str]], most_indices: float, deadline: float, draw: random.Random
) -> list[str] | None:
    """Return the indices in order, or None if time runs out or a tensor would have more than `most_indices`.

    Summing over an index leaves a tensor with all its neighbours. The next is always the one that makes fewest new
    neighbours, and ties are drawn by lot.
    """
    neighbours: dict[str, set[str]] = defaultdict(set)
    for indices in tensors:
        for index in indices:
            neighbours[index] |= set(indices) - {index}
    lots = {index: draw.random() for index in neighbours}

    def rank(index: str) -> tuple[int, int, float]:
        around = neighbours[index]
        return sum(len(around - neighbours[other]) - 1 for other in around), len(around), lots[index]

    ranks = {index: rank(index) for index in neighbours}
    order = []
    while ranks:
        index = min(ranks, key=ranks.__getitem__)
        around = neighbours.pop(index)
        if len(around) > most_indices or monotonic() > deadline:
            return None
        order.append(index)
        del ranks[index]
        for other in around:
            neighbours[other] |= around
            neighbours[other] -= {other, index}
        for other in around:  # the ranks of their neighbours change too, but far less
            ranks[other] = rank(other)
    return order
