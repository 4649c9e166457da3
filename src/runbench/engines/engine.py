"""An engine as the orchestrator knows it, without importing it."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, Field

import runbench_drivers
from runbench.engines.spec import EngineSpec
from runbench.hashing import code_hash
from runbench_drivers.driver import Declaration
from runbench_drivers.protocol import DriverDescription

_WORKER_FOLDER = Path(runbench_drivers.__file__).parent
# Moving Cliffords, lowering, timing and reading memory: a change to any of it can move every engine's numbers.
_WORKER_FILES = sorted([*_WORKER_FOLDER.glob("*.py"), *_WORKER_FOLDER.glob("cliffords/*.py")])


def _stamp(path: str) -> str | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return f"{status.st_mtime_ns} {status.st_size}"


class Engine(BaseModel, Declaration, frozen=True):
    """One variant's declaration, and the build that is installed for it."""

    spec: EngineSpec
    source: str
    python: str
    driver_hash: str
    version: str | None = None
    build_hash: str | None = None
    missing: str | None = None  # why it cannot run here
    stamps: dict[str, str | None] = Field(default={}, exclude=True, repr=False)  # of the files that the hashes cover
    gpu_name: str | None = None  # the GPU that it gets here; None for a CPU engine, and on a login node

    @classmethod
    def from_description(cls, spec: EngineSpec, source: str, python: str, driver: DriverDescription) -> Engine:
        """Raises ValidationError if the driver declares something of the wrong type."""
        return cls(
            spec=spec.model_copy(update={"variant": driver.declared["variant"]}),
            source=source,
            python=python,
            driver_hash=code_hash([*map(Path, driver.files), *_WORKER_FILES]),
            version=driver.version,
            build_hash=driver.build_hash,
            missing=driver.missing,
            stamps={path: _stamp(path) for path in (*driver.files, *driver.build_files)},
            **driver.declared,
        )

    def changed_file(self) -> str | None:
        """One that was written after it was hashed. What would run now is then not what was checked."""
        return next((path for path, stamp in self.stamps.items() if _stamp(path) != stamp), None)

    def __str__(self) -> str:
        """An interpreter goes by its environment's folder."""
        pin = self.spec.release or (self.spec.pin and Path(self.spec.pin).parent.parent.name)
        return str(EngineSpec(name=self.name, variant=self.variant, pin=pin))

    @property
    def absence(self) -> str | None:
        """Why it cannot run here, and how to get it."""
        if self.missing and self.install:
            return f"{self.missing}; get it with: {self.install}"
        return self.missing
