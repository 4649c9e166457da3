from __future__ import annotations

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from runbench.engines.spec import EngineSpec
from runbench_drivers import Problem, Settings


class Engine(BaseModel, frozen=True):
    """One variant's declaration (see `Driver`), and the build that is installed for it."""

    spec: EngineSpec
    source: str
    python: str
    version: str | None = None
    build_hash: str | None = None
    missing: str | None = None  # why it cannot run here

    name: str
    variant: str | None
    driver_hash: str
    title: str | None
    rule: str
    cutoff_rule: str | None
    distribution: str | None
    install: str | None
    families: tuple[str, ...]
    cutoffs: tuple[str, ...]
    cutoff_caveat: str | None
    operations: tuple[str, ...]
    pictures: tuple[str, ...]
    max_qubits: int | None
    stepped: bool
    threaded: bool
    thread_variable: str | None
    gpu: bool
    mpi: bool
    relative_cost: float

    def __str__(self) -> str:
        pin = self.spec.release or (self.spec.pin and Path(self.spec.pin).parent.parent.name)
        return str(EngineSpec(name=self.name, variant=self.variant, pin=pin))

    @property
    def absence(self) -> str | None:
        return self.missing and f"{self.missing}{f'; get it with: {self.install}' if self.install else ''}"

    def job(self, problem: Problem, settings: Settings, ranks: int = 1, export: bool = False) -> dict[str, Any]:
        return {
            "task": "run",
            "source": self.source,
            "variant": self.variant,
            "problem": problem,
            "settings": settings._asdict(),
            "ranks": ranks,
            "export": export,
        }
