"""An engine as the orchestrator knows it, without importing it."""

from __future__ import annotations

import math
from pathlib import Path

from pydantic import BaseModel, Field, ValidationInfo, field_validator

import runbench_drivers
from runbench.engines.spec import EngineSpec
from runbench.hashing import code_hash
from runbench.work.truncation import PROPAGATION, THRESHOLD, Setting, threshold
from runbench_drivers.driver import Declaration
from runbench_drivers.engines import BUILT_IN
from runbench_drivers.protocol import DriverDescription

_WORKER_FOLDER = Path(runbench_drivers.__file__).parent
# Moving Cliffords, lowering, timing and reading memory: a change to any of it can move every engine's numbers.
_WORKER_FILES = sorted([*_WORKER_FOLDER.glob("*.py"), *_WORKER_FOLDER.glob("cliffords/*.py")])
_STATE_FILES = sorted(_WORKER_FOLDER.glob("states/*.py"))  # which only the other methods run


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
        shared = _WORKER_FILES if driver.declared["method"] == PROPAGATION else _WORKER_FILES + _STATE_FILES
        return cls(
            spec=spec.model_copy(update={"variant": driver.declared["variant"]}),
            source=source,
            python=python,
            driver_hash=code_hash([*map(Path, driver.files), *shared]),
            version=driver.version,
            build_hash=driver.build_hash,
            missing=driver.missing,
            stamps={path: _stamp(path) for path in (*driver.files, *driver.build_files)},
            **driver.declared,
        )

    @field_validator("truncation_ladder")
    @classmethod
    def _check_ladder(cls, ladder: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        """Its order is all that says which way is tighter."""
        if info.data.get("truncation") in (None, THRESHOLD):
            return ladder
        distinct = sorted(set(ladder))
        is_ordered = list(ladder) in (distinct, distinct[::-1])
        if len(ladder) < 2 or not is_ordered or not 0 < distinct[0] < distinct[-1] < math.inf:
            raise ValueError("it needs two or more values above 0, from loose to tight")
        return ladder

    def setting(self, value: float | None) -> Setting:
        """The setting that it is swept by, at this value."""
        if self.truncation == THRESHOLD:
            return threshold(value)
        if self.truncation is None:
            return Setting(None, None)
        return Setting(self.truncation, value, self.truncation_ladder[0] > self.truncation_ladder[-1])

    @property
    def has_whole_setting(self) -> bool:
        """Whether its setting is a count."""
        return bool(self.truncation_ladder) and all(isinstance(value, int) for value in self.truncation_ladder)

    @property
    def operator_in_bonds(self) -> str | None:
        """What it truncates, if it holds that in the Pauli basis. A bond then means something else than in a state."""
        return self.truncates if self.pauli_basis else None

    @property
    def is_witness(self) -> bool:
        """Whether its runs can be evidence. Any driver can declare that, so only built-in ones are believed."""
        return self.witness and self.spec.name in BUILT_IN and not self.spec.pin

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
