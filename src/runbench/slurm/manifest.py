"""One submission: the points that it expects, and which task runs which."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from runbench.campaign.point import Point
from runbench.errors import BadInput
from runbench.files import write_whole
from runbench.problems.spec import ProblemSpec
from runbench.records.migration import shape_of
from runbench.records.questions import DEFAULT_TARGET_ERROR

FORMAT = 3


class Manifest(BaseModel):
    """All that a task needs to know. On disk each problem stands once, and points name it by its hash."""

    run_id: str
    command_line: str | None
    jobs: int
    retry: bool
    plot: bool
    points: list[Point]  # the whole campaign, including what earlier submissions finished
    tasks: dict[str, list[list[str]]]  # by node class and array index: point ids
    mirror: str | None = None
    problem_files: dict[str, str] = {}  # by the problem's hash: its name in the output's `problems` folder

    def job_name(self, part: str) -> str:
        """The queue is searched by name, which also finds scripts that were submitted by hand."""
        return f"runbench-{self.run_id}-{part}"

    def result_file(self, output: Path, node_class: str, index: int) -> Path:
        return output / "tasks" / f"{self.run_id}-{node_class}-{index}.jsonl"

    def points_in_tasks(self) -> set[str]:
        return {point for array in self.tasks.values() for task in array for point in task}

    def write(self, folder: Path) -> None:
        problems = {point.problem.hash: point.problem for point in self.points}
        stored = {"format": FORMAT} | self.model_dump(mode="json", exclude={"points"})
        stored["problems"] = {key: problem.model_dump(mode="json") for key, problem in problems.items()}
        stored["points"] = [
            point.model_dump(mode="json", exclude={"problem"}) | {"problem": point.problem.hash}
            for point in self.points
        ]
        write_whole(folder / "manifest.json", json.dumps(stored))


def read_manifest(folder: Path) -> Manifest:
    try:
        stored = json.loads((folder / "manifest.json").read_bytes())
        version = stored.get("format", 1)
        for point in stored["points"] if version < FORMAT else ():
            if point["command"] == "accuracy":  # which then had one target, and no budget
                point["target_errors"] = [point["target_error"] or DEFAULT_TARGET_ERROR]
        if version <= FORMAT:
            return _from_format_1(stored) if version == 1 else _with_problems_apart(stored)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise BadInput(f"cannot read the manifest in {folder}") from None
    raise BadInput(f"the manifest in {folder} has format {version}, newer than this runbench's; upgrade runbench")


def _with_problems_apart(stored: Any) -> Manifest:
    problems = {key: ProblemSpec(**fields) for key, fields in stored["problems"].items()}
    for point in stored["points"]:
        point["problem"] = problems[point["problem"]]
    return Manifest(**stored)


def _from_format_1(stored: Any) -> Manifest:
    """Read a manifest in which each point held its own problem, and a circuit by its path."""
    for point in stored["points"]:
        fields = point["problem"]
        fields["circuit"] = fields["circuit"] and Path(fields["circuit"]).name
        fields["cutoff_kind"] = fields["cutoff_kind"].replace("unpaired", "support")
        fields["requested_steps"] = fields.pop("steps")
        point["problem"] = ProblemSpec(shape=shape_of(fields["size"]), **fields)
    return Manifest(**stored)


def submissions(output: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path.parent for path in output.glob("submissions/*/manifest.json"))


def was_submitted(folder: Path) -> bool:
    return (folder / "job-ids").exists()


def receipt_clusters(folder: Path) -> list[str]:
    """Those that sbatch named in its replies."""
    return (folder / "clusters").read_text().split() if (folder / "clusters").exists() else []


def read_manifests(output: Path) -> dict[Path, Manifest]:
    """By submission folder, oldest first."""
    return {folder: read_manifest(folder) for folder in submissions(output)}


def output_of(folder: Path) -> Path:
    return folder.parent.parent


def problem_folder(output: Path) -> Path:
    return output / "problems"
