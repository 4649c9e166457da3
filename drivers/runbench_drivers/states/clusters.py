"""The graph of a tensor network, and the parts of it that an observable is read from."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence

Neighbours = dict[int, set[int]]


def neighbours_in(edges: Iterable[tuple[int, ...]], num_qubits: int) -> Neighbours:
    neighbours: Neighbours = {site: set() for site in range(num_qubits)}
    for one, other in edges:
        neighbours[one].add(other)
        neighbours[other].add(one)
    return neighbours


def cluster_around(sites: Sequence[int], neighbours: Neighbours) -> list[int]:
    """The sites, the shortest paths between them, and the neighbours of those. On a tree, that loses nothing."""
    joined = {sites[0]}
    for site in sites[1:]:
        joined.update(_path(site, joined, neighbours))
    return sorted(joined.union(*(neighbours[site] for site in joined)))


def _path(start: int, ends: set[int], neighbours: Neighbours) -> list[int]:
    """To the nearest of the ends. Just the start, if none can be reached."""
    came_from = {start: start}
    waiting = deque([start])
    while waiting:
        site = waiting.popleft()
        if site in ends:
            path = [site]
            while path[-1] != start:
                path.append(came_from[path[-1]])
            return path
        for neighbour in sorted(neighbours[site].difference(came_from)):
            came_from[neighbour] = site
            waiting.append(neighbour)
    return [start]
