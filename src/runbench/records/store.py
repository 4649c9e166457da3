"""Appends records to one JSONL file. Nothing in it is ever rewritten."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from runbench.errors import BadInput, BadOption
from runbench.records.reading import read_own_file
from runbench.records.schema import Record
from runbench.records.work_folder import Claim, journals, replay, work_folder


def existing_records(output: Path) -> list[Record]:
    if output.exists() and not output.is_file():
        raise BadOption("output", f"{output} is not a regular file")
    try:
        return read_own_file(output) if output.exists() else []
    except BadInput as error:
        raise BadOption("output", f"{error}, so it was left untouched") from None


class Store:
    def __init__(self, path: Path, sole_writer: bool = False) -> None:
        self.path = path
        self.folder = work_folder(path)
        try:
            self.claim = Claim(path, sole_writer)
        except OSError as error:
            raise BadOption("output", f"cannot write beside {path}: {error.strerror}") from None
        try:
            self.records = existing_records(path)
            path.touch()
            self._adopt_orphans()
        except BaseException:
            self.close()
            raise

    def append(self, record: Record) -> None:
        with self.path.open("a+b") as file:
            size = file.seek(0, os.SEEK_END)
            after_torn_line = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write((b"\n" if after_torn_line else b"") + record.line().encode())
            file.flush()
            if record.steps:  # the others cost nothing to make again
                os.fsync(file.fileno())
        self.records.append(record)

    def _adopt_orphans(self) -> None:
        stored = {record.attempt for record in self.records}
        for journal in journals(self.path):
            if (record := replay(journal)) and record.attempt not in stored:
                record.detail = "runbench was killed while this point ran"
                self.append(record)
            journal.unlink()
        for leftover in [*self.folder.glob("*.job"), *self.folder.glob("*.log")]:
            if leftover.suffix == ".job" or not leftover.stat().st_size:
                leftover.unlink()

    def close(self) -> None:
        self.claim.release()
        with suppress(OSError):
            self.folder.rmdir()

    def __enter__(self) -> Store:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
