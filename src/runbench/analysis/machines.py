"""Times compare only within one machine."""

from __future__ import annotations

from collections.abc import Sequence

from runbench.analysis.cells import Cell
from runbench.groups import group


def by_machine(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """By the machine's key. A GPU engine's key names its GPU, so it goes with the CPU engines of its host."""
    cpu_runs = [cell.record.machine for cell in cells if not cell.series.gpu]
    key_of_host = {machine.host: machine.key for machine in cpu_runs if machine.host}

    def key(cell: Cell) -> str:
        machine = cell.record.machine
        return key_of_host.get(machine.host or "", machine.key) if cell.series.gpu else machine.key

    members = group(cells, key)
    return {name: members[name] for name in sorted(members)}
