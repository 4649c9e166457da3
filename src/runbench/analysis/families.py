"""Engines that share a truncation rule give the same values, so each one's runs speak for the others."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from runbench.analysis.cells import Cell
from runbench.analysis.curves import Curve, same_curve
from runbench.groups import group
from runbench.records.schema import Record


@dataclass(eq=False)
class Family:
    """The runs of one problem under one rule, by engines that have not been seen to differ."""

    cells: list[Cell]

    def curve_of(self, cell: Cell) -> Curve:
        """A run in one call reports only its last step. One that ends on the same value vouches for the others."""
        if not cell.complete:
            return cell.curve
        alike = [other.curve for other in self.cells if other.complete and other.setting == cell.setting]
        fullest = max(alike, key=len)
        return {**fullest, **cell.curve}

    def finished_by_setting(self) -> list[Cell]:
        """Loose to tight, a run for each setting: the one that reports the most."""
        finished = [cell for cell in self.cells if cell.complete and cell.value is not None]
        by_setting = group(finished, lambda cell: cell.setting).values()
        best = [max(alike, key=lambda cell: (len(cell.curve), cell.kept_norm is not None)) for alike in by_setting]
        return sorted(best, key=lambda cell: cell.setting.tightness)


def families(cells: Sequence[Cell]) -> list[Family]:
    """A declared rule is taken on trust only until two runs at one setting differ, as they can around Cliffords."""
    found: list[Family] = []
    for same_rule in group(cells, lambda cell: _rule(cell.record)).values():
        alike: list[Family] = []
        for members in group(same_rule, lambda cell: _build(cell.record)).values():
            family = next((each for each in alike if _agree(each.cells, members)), None)
            if family:
                family.cells += members
            else:
                alike.append(Family(members))
        found += alike
    return found


def _build(record: Record) -> Hashable:
    driver = record.engine, record.variant, record.driver_hash
    return driver, record.engine_version, record.build_hash, record.keep_cliffords, record.fault


def _rule(record: Record) -> Hashable:
    rule = record.rule if record.rule_declared and not record.fault else _build(record)
    return rule, record.method, record.truncated_by, record.cutoff


def _agree(cells: list[Cell], others: list[Cell]) -> bool:
    return all(same_curve(one.curve, other.curve) for one in cells for other in others if one.setting == other.setting)
