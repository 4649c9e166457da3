"""The points that the latest command meant to run, kept so that `status` can name the missing ones."""

from __future__ import annotations

import json
from pathlib import Path

from runbench.execution.agenda import PlannedPoint
from runbench.files import write_whole
from runbench.records.journal import work_folder


def note_expected(output: Path, agenda: list[PlannedPoint]) -> None:
    write_whole(
        work_folder(output) / "expected.json", json.dumps({planned.point.id: str(planned) for planned in agenda})
    )


def forget_expected(output: Path) -> None:
    (work_folder(output) / "expected.json").unlink(missing_ok=True)


def expected_points(output: Path) -> dict[str, str]:
    path = work_folder(output) / "expected.json"
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
