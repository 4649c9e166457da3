"""Cuts a step into stretches of gates, so that a long one can be followed while it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T")


class Stretches:
    """A driver that uses `cut` in `build`, and `in_turn` in `advance`, shows its progress. No result may change."""

    def __init__(self, most: int = 1, at_any_cost: bool = False) -> None:
        self.most = most
        self.at_any_cost = at_any_cost  # for the correctness check, whose problems are tiny
        self.on_progress: Callable[[float], None] = lambda share: None
        self.off_the_clock: Callable[[], AbstractContextManager[object]] = nullcontext  # only to measure, in `advance`
        self._shares_done = [1.0]

    def cut(self, gates: tuple[T, ...], fewest_gates: int) -> list[tuple[T, ...]]:
        """In the order in which the observable meets them, the last gates first.

        `fewest_gates` is the length at which a further call to the engine costs under 2% of a stretch.
        """
        affordable = len(gates) if self.at_any_cost else len(gates) // fewest_gates
        count = max(1, min(self.most, affordable))
        bounds = [len(gates) * index // count for index in range(count, -1, -1)]
        self._shares_done = [1 - start / max(1, len(gates)) for start in bounds[1:]]
        return [gates[start:stop] for stop, start in pairwise(bounds)]

    def cut_forwards(self, gates: tuple[T, ...], fewest_gates: int) -> list[tuple[T, ...]]:
        """In the order in which the state meets them."""
        return [stretch[::-1] for stretch in self.cut(gates[::-1], fewest_gates)]

    def in_turn(self, translated: Sequence[T]) -> Iterator[T]:
        """Each translated stretch. Between two of them `count_terms` is called, off the clock."""
        for index, stretch in enumerate(translated):
            if index:
                self.on_progress(self._shares_done[index - 1])
            yield stretch
