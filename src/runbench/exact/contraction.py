"""Exact values from contracting the light cone of each term at each step, with cotengra.

The cost of an order is known before any arithmetic is done. The search for one is seeded, runs in this process, and
is bounded in time.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain
from time import monotonic
from typing import Any

from runbench.exact.elimination import elimination_order
from runbench.exact.network import Network
from runbench_drivers.driver import Settings, Unsupported
from runbench_drivers.problem import Problem
from runbench_drivers.reference.light_cones import light_cone
from runbench_drivers.reference.offers import Offer, Report

# On one thread: a complex multiplication, an entry of an intermediate tensor, and the contraction of a pair.
_SECONDS_PER_PRODUCT, _SECONDS_PER_ENTRY, _SECONDS_PER_PAIR = 3e-10, 1.5e-8, 5e-5
_SEARCH_SECONDS_PER_GATE = 1e-4  # at the least, to build a network and find one order
_MOST_GAIN = 1e3  # a longer search seldom cuts the cost of the first order by more
_BYTES_PER_ENTRY = 8 * 16  # of the largest tensor; its factors, their transposes and waiting tensors are held too
_OTHER_BYTES = 128 * 2**20
_FIRST_SYMBOL = 256  # cotengra names an index by a character, which must not be the punctuation of an einsum

# The search for one term's orders takes this share of the time allowed, or these seconds if that is under a quarter.
_SHARE_FOR_SEARCH, _USUAL_SEARCH_S = 0.05, 1.5


class Contraction:
    """One term's network at one step, and the cheapest order that has been found for it."""

    def __init__(self, cone: Problem, seconds: float, deadline: float) -> None:
        """Find a first order by the deadline, or refuse if it leaves no hope of finishing within `seconds`."""
        network = Network(cone)
        self._arrays, self._deadline = network.arrays, deadline
        self._inputs = [[chr(_FIRST_SYMBOL + index) for index in indices] for indices in network.indices]
        self._most_indices = math.log2(1 + _MOST_GAIN * seconds / _SECONDS_PER_PRODUCT)
        self._draw = random.Random(0)
        self._tree = self._new_tree()
        if self._tree is None and monotonic() > deadline:
            raise Unsupported("no cheap order of contraction was found in time")
        if self._tree is None or self.seconds > _MOST_GAIN * seconds:
            raise Unsupported("contraction would take far too long")

    @property
    def seconds(self) -> float:
        return _seconds(self._tree)

    def improve(self) -> None:
        """Try another order, and rearrange the dearest parts of both."""
        trees = [tree for tree in (self._tree, self._new_tree()) if tree is not None]
        for tree in trees:
            tree.subtree_reconfigure_(subtree_size=7, maxiter=50, minimize="combo", seed=self._draw)
        self._tree = min(trees, key=_seconds)

    def slice_to(self, most_entries: int) -> None:
        """Fix some indices at each of their values in turn, so that no tensor has more entries than this."""
        if self._tree.max_size() > most_entries:
            self._tree.slice_(target_size=most_entries, minimize="combo", seed=self._draw)

    def parts(self) -> Iterator[tuple[float, float]]:
        """Yield each slice's part of the value, with its share of the seconds."""
        for index in range(self._tree.nslices):
            yield complex(self._tree.contract_slice(self._arrays, index)).real, self.seconds / self._tree.nslices

    def _new_tree(self) -> Any:
        order = elimination_order(self._inputs, self._most_indices, self._deadline, self._draw)
        if order is None:
            return None
        from cotengra import ContractionTree

        axes = zip(chain(*self._inputs), chain(*(array.shape for array in self._arrays)), strict=True)
        # cotengra's default for the tensors that share an index is a search that can start a pool of processes.
        return ContractionTree.from_path(
            self._inputs, (), dict(axes), edge_path=order, optimize="greedy", autocomplete=True
        )


def _seconds(tree: Any) -> float:
    cost = tree.contract_stats()
    pairs = tree.N * tree.nslices
    return float(_SECONDS_PER_PRODUCT * cost["flops"] + _SECONDS_PER_ENTRY * cost["write"] + _SECONDS_PER_PAIR * pairs)


def offer(problem: Problem, settings: Settings, seconds: float) -> Offer:
    """Find an order for every term and step. Give up once the terms so far show that all would take too long."""
    if find_spec("cotengra") is None:
        raise Unsupported("contraction needs the quimb extra")
    most_entries = (settings.memory_limit - _OTHER_BYTES) // _BYTES_PER_ENTRY
    if most_entries < 2**8:
        raise Unsupported("contraction needs more memory")
    search_s = max(_SHARE_FOR_SEARCH * seconds, min(_USUAL_SEARCH_S, seconds / 4))
    whole = light_cone(problem)
    by_term: list[list[Contraction]] = []
    started, total_s = monotonic(), 0.0
    for done, term in enumerate(whole.observable, start=1):
        by_term.append(_for_each_step(light_cone(whole._replace(observable=(term,))), most_entries, seconds, search_s))
        total_s += sum(contraction.seconds for contraction in by_term[-1])
        searched_s = max(0.0, monotonic() - started - search_s)  # the first search also pays for the import
        expected_s = (searched_s + total_s) * len(whole.observable) / done
        if expected_s > seconds:
            raise Unsupported(f"contraction would take about {expected_s:,.0f} s")

    def values(report: Report) -> list[float]:
        totals, done_s = [0.0] * problem.steps, 0.0
        for contractions in by_term:
            for step, contraction in enumerate(contractions):
                for part, part_s in contraction.parts():
                    totals[step] += part
                    done_s += part_s
                    report(min(1.0, done_s / total_s))
        return totals

    return Offer("contraction", total_s, values)


def _for_each_step(cone: Problem, most_entries: int, seconds: float, search_s: float) -> list[Contraction]:
    """Find one term's orders. The last step comes first, since it is the likeliest to be hopeless."""
    started = monotonic()
    contractions: list[Contraction] = []
    for steps in range(cone.steps, 0, -1):
        if _SEARCH_SECONDS_PER_GATE * len(cone.gates) * steps > search_s:
            raise Unsupported("there are too many gates for contraction")
        unrolled = light_cone(cone._replace(gates=cone.gates * steps, steps=1))
        contractions.insert(0, Contraction(unrolled, seconds, started + search_s))
    while True:
        dearest = max(contractions, key=lambda contraction: contraction.seconds)
        if monotonic() - started > min(search_s, dearest.seconds):
            break
        dearest.improve()
    if sum(contraction.seconds for contraction in contractions) <= seconds:
        for contraction in contractions:
            contraction.slice_to(most_entries)
    return contractions
