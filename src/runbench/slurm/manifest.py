"""One submission: the points that it expects, and which task runs which."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, ValidationError

from runbench.campaign.point import Point
from runbench.errors import BadInput
from runbench.files import write_whole


class Manifest(BaseModel):
    run_id: str
    command_line: str | None
    jobs: int
    retry: bool
    plot: bool
    points: list[Point]  # the whole campaign, including what earlier submissions finished
    tasks: dict[str, list[list[str]]]  # by node class and array index: point ids

    def job_name(self, part: str) -> str:
        """The queue is searched by name, which also finds scripts that were submitted by hand."""
        return f"runbench-{self.run_id}-{part}"

    def result_file(self, output: Path, node_class: str, index: int) -> Path:
        return output / "tasks" / f"{self.run_id}-{node_class}-{index}.jsonl"

    def write(self, folder: Path) -> None:
        write_whole(folder / "manifest.json", self.model_dump_json(indent=1))


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / "manifest.json").read_bytes())
    except (OSError, ValidationError):
        raise BadInput(f"cannot read the manifest in {folder}") from None


def submissions(output: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path.parent for path in output.glob("submissions/*/manifest.json"))


def was_submitted(folder: Path) -> bool:
    return (folder / "job-ids").exists()


def output_of(folder: Path) -> Path:
    return folder.parent.parent
