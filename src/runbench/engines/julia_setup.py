"""Installs and precompiles a Julia engine, so that a run needs no network and resolves nothing."""

from __future__ import annotations

import json
import os
import platform
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from runbench.engines.catalog import built_in_driver
from runbench.errors import BadInput, BadOption, unknown, warn
from runbench.files import write_whole
from runbench.hashing import digest
from runbench_drivers.engines import BUILT_IN
from runbench_drivers.julia.project import (
    INSTALL_JULIACALL,
    Marker,
    checksum,
    environment,
    juliacall_version,
    marker_path,
    requirements,
    version_numbers,
)
from runbench_drivers.places import shipped

# The CPUs that Julia's official builds serve (utilities/build_envs.sh in JuliaCI/julia-buildkite), oldest first.
# Code is compiled for each, and a node loads the best that it can run.
_OFFICIAL_CPU_TARGETS = {
    "x86_64": "generic;sandybridge,-xsaveopt,clone_all;haswell,-rdrnd,base(1);x86-64-v4,-rdrnd,base(1)",
    # Without the last of the official list, which is spelt differently from one Julia to the next.
    "aarch64": "generic;cortex-a57;thunderx2t99;carmel,clone_all;apple-m1,base(3)",
    "arm64": "generic;apple-m1,clone_all",  # macOS
}
_THIS_CPU = "native"

_WHERE = 'print(joinpath(Sys.BINDIR, Base.julia_exename()), "\\0", VERSION)'
# Precompiling is left to the step below, which sees to it that the code is portable.
_INSTALL = "import Pkg; Pkg.instantiate(allow_autoprecomp=false)"
_INSPECT = """
import TOML
found = Dict{String,Any}("depots" => abspath.(DEPOT_PATH))
for name in ARGS
    package = Base.identify_package(name)
    source = package === nothing ? nothing : Base.locate_package(package)
    source === nothing && continue
    version = TOML.parsefile(joinpath(dirname(source), "..", "Project.toml"))["version"]
    found[name] = Dict("version" => version, "source" => dirname(source))
end
found["manifest"] = something(Base.project_file_manifest_path(Base.active_project()), "")
TOML.print(found)
"""
# Unlike Pkg.precompile, this installs no package. It may still download: a dependency of PythonCall can fetch a
# lazy artifact as it loads. Importing PythonCall instead would start a Python.
_PRECOMPILE = """
for package in Base.identify_package.(ARGS)
    Base.isprecompiled(package) || Base.compilecache(package)
end
"""


class _Julia(NamedTuple):
    """The real binary, not a launcher, and the CPUs that it is to precompile for."""

    path: str
    version: str
    cpu_target: str

    def run(self, task: str, *arguments: str) -> str:
        return _run(self.path, task, *arguments, cpu_target=self.cpu_target)


def julia_engines() -> list[str]:
    """Return the built-in engines that ship a Julia project."""
    return [name for name in BUILT_IN if (shipped("julia") / name).is_dir()]


def set_up_julia(name: str, project: Path | None = None) -> None:
    """Install the shipped project, or adopt the user's own, already resolved `project`.

    A fault of `project` is a BadOption, raised before anything is written. Any other failure is a plain BadInput.
    """
    if name not in julia_engines():
        raise BadInput(unknown("Julia engine", name, julia_engines()))
    if project is not None and not (project / "Project.toml").is_file():
        raise BadOption("julia_project", f"{project} is not a Julia project: it has no Project.toml")
    if (juliacall := juliacall_version()) is None:
        raise BadInput(f"{name} needs juliacall; install it with `{INSTALL_JULIACALL}`")
    julia = _start_julia()
    try:
        marker = _adopt(name, julia, project.resolve(), juliacall) if project else _install(name, julia, juliacall)
        _precompile(name, julia, marker.project)
        write_whole(marker_path(name), json.dumps(marker._asdict(), indent=2))
    except OSError as error:
        raise BadInput(f"cannot set up {name}: {error.filename}: {error.strerror}") from None


def _start_julia() -> _Julia:
    path, _, version = _run(_find_julia(), "start", "-e", _WHERE).partition("\0")
    if not Path(path).is_file():
        raise BadInput("the program taken for Julia is something else; name the right one in RUNBENCH_JULIA")
    return _Julia(path, version, os.environ.get("JULIA_CPU_TARGET") or _portable_target(path))


def _find_julia() -> str:
    if chosen := os.environ.get("RUNBENCH_JULIA") or shutil.which("julia"):
        return chosen
    try:
        import juliapkg

        return str(juliapkg.executable())
    except Exception as error:  # it raises plain Exception
        raise BadInput(
            f"there is no julia on PATH and juliapkg could not get one ({error}); name one in RUNBENCH_JULIA"
        ) from None


def _portable_target(julia: str) -> str:
    """Packages can serve no CPU that Julia itself does not, and a Julia built from source may serve only one."""
    target = _OFFICIAL_CPU_TARGETS.get(platform.machine())
    if target and _starts_with(julia, _as_oldest_cpu(target)):
        return target
    advice = "if compute nodes have another, set JULIA_CPU_TARGET or use an official build of Julia"
    warn(f"Julia packages are precompiled for this CPU only; {advice}")
    return _THIS_CPU


def _as_oldest_cpu(cpu_target: str) -> str:
    """The option that makes Julia act as the first CPU of a list."""
    oldest = re.split("[;,]", cpu_target)[0]
    return f"--cpu-target={oldest}"


def _starts_with(julia: str, option: str) -> bool:
    return subprocess.run([julia, "--startup-file=no", option, "-e", ""], capture_output=True).returncode == 0


def _install(name: str, julia: _Julia, juliacall: str) -> Marker:
    oldest = _oldest_allowed(name, "julia")
    if version_numbers(julia.version) < version_numbers(oldest):
        raise BadInput(f"{name} needs Julia {oldest} or later, not {julia.version}; name one in RUNBENCH_JULIA")
    text = f'{requirements(name)}PythonCall = "={juliacall}"\n'
    # A folder for each set of versions, so that a failed upgrade leaves the working one as it was.
    folder = marker_path(name).with_name(f"{name}-{digest([text, julia.version])}")
    write_whole(folder / "Project.toml", text)
    task = f"install {_engine_package(name)} (offline, name a resolved project with --julia-project)"
    julia.run(task, f"--project={folder}", "-e", _INSTALL)
    return _inspect(name, julia, folder, juliacall)._replace(requirements=requirements(name))


def _adopt(name: str, julia: _Julia, folder: Path, juliacall: str) -> Marker:
    try:
        return _inspect(name, julia, folder, juliacall)
    except BadInput as error:
        raise BadOption("julia_project", str(error)) from None


def _inspect(name: str, julia: _Julia, folder: Path, juliacall: str) -> Marker:
    """The marker of a project that holds what the engine needs."""
    engine, packages = _engine_package(name), _packages(name)
    report = julia.run(f"read {folder}", f"--project={folder}", "-e", _INSPECT, *packages)
    found: dict[str, Any] = tomllib.loads(report)
    if absent := [package for package in packages if package not in found]:
        raise BadInput(f"{folder} lacks {' and '.join(absent)}; add what is missing, and instantiate it")
    version, oldest, pythoncall = found[engine]["version"], _oldest_allowed(name, engine), found["PythonCall"]
    if version_numbers(version) < version_numbers(oldest):  # it would ignore the keywords that it does not know
        raise BadInput(f"{folder} has {engine} {version}, but {name} needs {oldest} or later")
    if pythoncall["version"] != juliacall:
        raise BadInput(f"{folder} has PythonCall {pythoncall['version']}, which must equal juliacall's {juliacall}")
    return Marker(
        julia=julia.path,
        julia_version=julia.version,
        cpu_target=julia.cpu_target,
        project=str(folder),
        depot=os.pathsep.join(found["depots"]) if os.environ.get("JULIA_DEPOT_PATH") else None,
        version=version,
        pythoncall=juliacall,
        manifest=found["manifest"],
        sources=[found[package]["source"] for package in packages if package != "PythonCall"],
        checksum=checksum(julia.path, found["manifest"]),
        requirements=None,
    )


def _precompile(name: str, julia: _Julia, folder: str) -> None:
    """Acting as the oldest CPU, Julia refuses what was cached earlier for this CPU alone, and so compiles it anew."""
    options = [f"--project={folder}", _as_oldest_cpu(julia.cpu_target)]
    julia.run(f"precompile {folder}", *options, "-e", _PRECOMPILE, *_packages(name))


def _engine_package(name: str) -> str:
    """Return the Julia package that is the engine itself, which its driver's title names, as in "Package.jl"."""
    return (built_in_driver(name).title or name).removesuffix(".jl")


def _packages(name: str) -> list[str]:
    return list(tomllib.loads(requirements(name))["deps"])


def _oldest_allowed(name: str, package: str) -> str:
    allowed: str = tomllib.loads(requirements(name))["compat"][package]
    return allowed.split(",")[0]


def _run(julia: str, task: str, *arguments: str, cpu_target: str = _THIS_CPU) -> str:
    """Julia's standard output. Its progress and errors go to the user."""
    variables = os.environ | environment(os.environ.get("JULIA_DEPOT_PATH"), cpu_target)
    command = [julia, "--startup-file=no", *arguments]
    try:
        return subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout
    except OSError as error:
        raise BadInput(f"cannot run {julia}: {error.strerror}; name a Julia in RUNBENCH_JULIA") from None
    except subprocess.CalledProcessError:
        raise BadInput(f"Julia could not {task}; its own message is above") from None
