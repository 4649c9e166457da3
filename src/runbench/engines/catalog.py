"""Finds engines: built in, in a user's file, behind another package's entry point, or as a pinned release."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path

from pydantic import ValidationError

from runbench.engines.engine import Engine
from runbench.engines.spec import ALL, EngineSpec
from runbench.errors import BadInput, BadOption, unknown, warn
from runbench.supervision.device import used_gpu_name
from runbench.supervision.launcher import worker_command
from runbench.supervision.machine import usable_memory
from runbench.supervision.outcome import Limits, Outcome
from runbench.supervision.supervisor import STARTUP_LIMIT_S, run_to_end
from runbench_drivers import Driver
from runbench_drivers.describe import describe
from runbench_drivers.engines import BUILT_IN
from runbench_drivers.imports import drivers_in
from runbench_drivers.places import cache_folder
from runbench_drivers.protocol import Described, DescribeJob, Done, DriverDescription, Job, LoadJob

ENTRY_POINTS = "runbench.engines"
_BUILT_IN_PACKAGE = "runbench_drivers.engines"


class Catalog:
    """The engines that can be named, each described once.

    `may_install`: make a pinned release's environment when it is missing.
    `probe_gpus`: off where engines are only planned, as on a login node.
    """

    def __init__(self, may_install: bool = False, probe_gpus: bool = True) -> None:
        self.may_install, self.probe_gpus = may_install, probe_gpus
        self._variants: dict[tuple[str, str | None], list[Engine]] = {}

    @cached_property
    def _plug_ins(self) -> dict[str, str]:
        return {point.name.lower(): point.value for point in entry_points(group=ENTRY_POINTS)}

    def names(self) -> list[str]:
        return list(dict.fromkeys([*BUILT_IN, *self._plug_ins]))

    def everything(self) -> list[Engine]:
        """Each engine's default variant."""
        engines = []
        for name in self.names():
            try:
                engines.append(self.find(EngineSpec(name=name)))
            except BadInput as error:
                warn(f"the plug-in {name} is left out ({error})")
        return engines

    def witnesses(self, truncating: bool = True) -> list[Engine]:
        """Return the installed witnesses that have a setting, or else those that are exact, cheapest first."""
        drivers = [driver for name in BUILT_IN for driver in drivers_in(self._source(EngineSpec(name=name)))]
        wanted = [driver for driver in drivers if driver.witness and bool(driver.truncation) == truncating]
        engines = [self.find(EngineSpec(name=driver.name, variant=driver.variant)) for driver in wanted]
        return sorted((engine for engine in engines if not engine.missing), key=lambda engine: engine.relative_cost)

    def choose(self, names: Sequence[str]) -> list[Engine]:
        """Every variant of the named engines, or of all, unless a name picks one."""
        specs = [EngineSpec.parse(name) for name in names]
        if not specs or ALL in specs:
            specs = [spec for spec in specs if spec != ALL]
            specs += [EngineSpec(name=engine.spec.name) for engine in self.everything()]
        chosen = {}
        for spec in specs:
            for engine in [self.find(spec)] if spec.variant else self.variants(spec):
                chosen[engine.spec] = engine
        return list(chosen.values())

    def find(self, spec: EngineSpec, stepped: bool = False) -> Engine:
        """With no variant named: the first, or if `stepped` the first that reports every step."""
        variants = self.variants(spec)
        if spec.variant is None:
            return next((engine for engine in variants if engine.stepped or not stepped), variants[0])
        by_name = {engine.variant.lower(): engine for engine in variants if engine.variant}
        if spec.variant.lower() not in by_name:
            raise BadOption("engines", unknown(f"{variants[0].name} variant", spec.variant, by_name))
        return by_name[spec.variant.lower()]

    def variants(self, spec: EngineSpec) -> list[Engine]:
        if (spec.name, spec.pin) not in self._variants:
            self._variants[spec.name, spec.pin] = self._look_up(spec)
        return self._variants[spec.name, spec.pin]

    def _look_up(self, spec: EngineSpec) -> list[Engine]:
        if spec.release:
            return self._pinned_release(spec, spec.release)
        if spec.pin and not (Path(spec.pin).is_file() and os.access(spec.pin, os.X_OK)):
            raise BadOption("engines", f"{spec.pin} is neither a version nor a Python interpreter")
        return self._under_interpreter(spec, spec.pin or sys.executable)

    def _pinned_release(self, spec: EngineSpec, release: str) -> list[Engine]:
        installed = self.variants(spec.model_copy(update={"pin": None}))
        if self.may_install:
            install_release(installed[0], release)
        if python := _release_interpreter(installed[0], release):
            return self._under_interpreter(spec, python)
        absent = {
            "missing": f"{spec} is not set up",
            "install": f"runbench setup --engines {spec}",
            "version": release,
            "build_hash": None,
        }
        return [
            engine.model_copy(update=absent | {"spec": engine.spec.model_copy(update={"pin": release})})
            for engine in installed
        ]

    def _under_interpreter(self, spec: EngineSpec, python: str) -> list[Engine]:
        source = self._source(spec)
        try:
            engines = [Engine.from_description(spec, source, python, each) for each in _drivers(spec, source, python)]
        except ValidationError as error:
            first = error.errors()[0]
            raise BadOption("engines", f"{spec.name} declares a bad {first['loc'][0]}: {first['msg']}") from None
        if len({engine.variant for engine in engines}) < len(engines):
            raise BadOption("engines", f"{spec.name} defines several drivers; give each its own `variant`")
        return [self._probed(engine) for engine in engines]

    def _probed(self, engine: Engine) -> Engine:
        """A GPU library imports happily where there is no GPU."""
        if engine.missing or not (engine.gpu and self.probe_gpus):
            return engine
        outcome = _ask(engine.python, LoadJob(engine.source, engine.variant))
        gpu_name = used_gpu_name(outcome.result.device_uuid) if isinstance(outcome.result, Done) else None
        return engine.model_copy(update={"missing": outcome.detail, "install": None, "gpu_name": gpu_name})

    def _source(self, spec: EngineSpec) -> str:
        if spec.name in BUILT_IN:
            return f"{_BUILT_IN_PACKAGE}.{spec.name}"
        if spec.is_file:
            if not Path(spec.name).is_file():
                raise BadOption("engines", f"there is no file {spec.name}")
            return spec.name
        if spec.name not in self._plug_ins:
            hint = _name_of_distribution(spec.name.replace("_", "-"))
            raise BadOption("engines", unknown("engine", spec.name, [*self.names(), ALL.name]) + hint)
        return self._plug_ins[spec.name]


def built_in_driver(name: str) -> type[Driver]:
    """Return a built-in engine's default driver. This does not import the engine."""
    return drivers_in(f"{_BUILT_IN_PACKAGE}.{name}")[0]


def _name_of_distribution(given: str) -> str:
    """Return a hint for someone who named an engine by the package that installs it, or else nothing."""
    for name in BUILT_IN:
        if built_in_driver(name).distribution == given:
            return f"; {given} is named {name!r} here"
    return ""


def _drivers(spec: EngineSpec, source: str, python: str) -> tuple[DriverDescription, ...]:
    if spec.name in BUILT_IN and not spec.pin:  # these import their engine only when they run
        return describe(drivers_in(source)).drivers
    outcome = _ask(python, DescribeJob(source))
    if isinstance(outcome.result, Described) and outcome.result.drivers:
        return outcome.result.drivers
    cause = outcome.detail or "it defines no subclass of runbench_drivers.Driver with a name"
    raise BadOption("engines", f"cannot load {spec.name}: {cause}")


def _ask(python: str, job: Job) -> Outcome:
    return run_to_end(worker_command(python), job, Limits(STARTUP_LIMIT_S, usable_memory()))


def _release_folder(engine: Engine, release: str) -> Path:
    return cache_folder() / "releases" / f"{engine.distribution}-{release}-{sys.implementation.cache_tag}"


def _release_interpreter(engine: Engine, release: str) -> str | None:
    python = _release_folder(engine, release) / "bin" / "python"
    return str(python) if python.exists() else None


def install_release(engine: Engine, release: str) -> None:
    if engine.distribution is None:
        raise BadOption("engines", f"{engine.name} is not one Python package, so @{release} cannot be installed")
    if _release_interpreter(engine, release):
        return
    from uv import find_uv_bin

    folder = _release_folder(engine, release)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:  # a half-made environment is never found
        staged = Path(scratch) / "environment"
        for arguments in (
            ["venv", "--relocatable", "--python", sys.executable, str(staged)],
            ["pip", "install", "--compile-bytecode", "--python", str(staged), f"{engine.distribution}=={release}"],
        ):
            result = subprocess.run([find_uv_bin(), "-q", *arguments], cwd=scratch, capture_output=True, text=True)
            if result.returncode:
                cause = " ".join(result.stderr.split())[-300:]
                raise BadOption("engines", f"uv cannot install {engine.distribution} {release}: {cause}")
        if not _release_interpreter(engine, release):
            shutil.rmtree(folder, ignore_errors=True)  # its base interpreter is gone
            with suppress(OSError):  # another command got there first
                staged.rename(folder)
