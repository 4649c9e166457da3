"""Keeps problems that are not built in beside the output, each in a file that is named after its content."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from runbench.errors import BadInput
from runbench.files import write_whole
from runbench.hashing import digest_bytes
from runbench.problems.spec import ProblemSpec
from runbench_drivers import Problem, wire


class ProblemStore:
    """`files` names what an earlier process has stored in `folder`, by the hash of each problem's description."""

    def __init__(self, folder: Path, files: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.files = dict(files or {})
        self._latest: dict[str, Problem] = {}  # only one, since points come problem by problem

    def keep(self, spec: ProblemSpec) -> str | None:
        """The name of the problem's file, which is written first. None if a record says all that there is to say."""
        if spec.is_built_in and spec.recorded_observable == spec.observable:
            return None
        if spec.hash not in self.files:
            text = wire.encode(self.problem(spec))
            name = f"{digest_bytes(text.encode())}.json"
            write_whole(self.folder / name, text)
            self.files[spec.hash] = name
        return self.files[spec.hash]

    def problem(self, spec: ProblemSpec) -> Problem:
        if spec.hash not in self._latest:
            self._latest = {spec.hash: spec.build() if spec.can_build else self._read(self.files[spec.hash])}
        return self._latest[spec.hash]

    def _read(self, name: str) -> Problem:
        path = self.folder / name
        if not path.is_file() or digest_bytes(content := path.read_bytes()) != path.stem:
            raise BadInput(f"the stored problem {path} is missing or has been changed; submit the campaign again")
        problem: Problem = wire.decode(content)
        return problem
