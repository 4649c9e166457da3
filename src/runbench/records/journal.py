"""A running point's record and finished steps, on disk beside the output in case runbench is killed."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from runbench.records.schema import Progress, Record, Step


def work_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.work")


class Journal:
    """A line for the record, and one for each thing that is learnt after it."""

    def __init__(self, output: Path, attempt: str) -> None:
        self.path = work_folder(output) / f"{attempt}.journal"

    def note_record(self, record: Record) -> None:
        self._append(record.line())

    def note_step(self, step: Step) -> None:
        self._append(json.dumps(asdict(step)) + "\n")

    def note_progress(self, progress: Progress) -> None:
        self._append(json.dumps({"progress": asdict(progress)}) + "\n")

    def _append(self, line: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(line)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


def journals(output: Path) -> list[Path]:
    return sorted(work_folder(output).glob("*.journal"))


def replay(journal: Path) -> Record | None:
    """The point as far as it got, as an `interrupted` record."""
    record = None
    with suppress(FileNotFoundError, ValueError):  # finished meanwhile, or ends in a torn line
        for line in journal.read_bytes().splitlines():
            fields = json.loads(line)
            if "schema" in fields:
                record = Record.model_validate(fields)
            elif record and "progress" in fields:
                record.progress = Progress(**fields["progress"])
            elif record:
                record.steps.append(Step(**fields))
                record.progress = None
    if record:
        record.status, record.detail = "interrupted", "runbench was killed, or is still running this point"
    return record
