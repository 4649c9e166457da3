"""Installs and precompiles a Julia engine, so that a run needs no network and resolves nothing."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from runbench.errors import BadInput, unknown
from runbench.files import write_whole
from runbench.hashing import digest
from runbench_drivers.julia.project import (
    Marker,
    checksum,
    environment,
    juliacall_version,
    marker_path,
    requirements,
)

PACKAGES = {"juliapp": "PauliPropagation", "juliamp": "MajoranaPropagation"}

_WHERE = 'print(joinpath(Sys.BINDIR, Base.julia_exename()), "\\0", VERSION)'
_INSTALL = "import Pkg; Pkg.instantiate()"
# Unlike Pkg.precompile, this never downloads. Importing PythonCall would start a Python.
_PRECOMPILE = """
import TOML
found = Dict{String,Any}("depots" => abspath.(DEPOT_PATH))
for name in ARGS
    package = Base.identify_package(name)
    source = package === nothing ? nothing : Base.locate_package(package)
    source === nothing && continue
    Base.isprecompiled(package) || Base.compilecache(package)
    version = TOML.parsefile(joinpath(dirname(source), "..", "Project.toml"))["version"]
    found[name] = Dict("version" => version, "source" => dirname(source))
end
found["manifest"] = something(Base.project_file_manifest_path(Base.active_project()), "")
TOML.print(found)
"""


def set_up_julia(name: str, project: Path | None = None) -> None:
    """Install the shipped project, or adopt the user's own, already resolved `project`."""
    if name not in PACKAGES:
        raise BadInput(unknown("Julia engine", name, PACKAGES))
    if (juliacall := juliacall_version()) is None:
        raise BadInput(f'{name} needs juliacall; install it with `pip install ".[julia]"`')
    if project is not None and not (project / "Project.toml").is_file():
        raise BadInput(f"{project} is not a Julia project: it has no Project.toml")
    julia, _, julia_version = _run(_find_julia(), "start", "-e", _WHERE).partition("\0")
    if not Path(julia).is_file():
        raise BadInput("the program taken for Julia is something else; name the right one in RUNBENCH_JULIA")
    try:
        folder = project.resolve() if project else _install(name, julia, julia_version, juliacall)
        marker = _precompile(name, julia, folder, juliacall)
        marker = marker._replace(requirements=None if project else requirements(name))
        write_whole(marker_path(name), json.dumps(marker._asdict(), indent=2))
    except OSError as error:
        raise BadInput(f"cannot set up {name}: {error.filename}: {error.strerror}") from None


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


def _install(name: str, julia: str, julia_version: str, juliacall: str) -> Path:
    text = f'{requirements(name)}PythonCall = "={juliacall}"\n'
    # A folder for each set of versions, so that a failed upgrade leaves the working one as it was.
    folder = marker_path(name).with_name(f"{name}-{digest([text, julia_version])}")
    write_whole(folder / "Project.toml", text)
    task = f"install {PACKAGES[name]} (offline, name a resolved project with --julia-project)"
    _run(julia, task, f"--project={folder}", "-e", _INSTALL)
    return folder


def _precompile(name: str, julia: str, folder: Path, juliacall: str) -> Marker:
    wanted = tomllib.loads(requirements(name))
    engine, packages = PACKAGES[name], list(wanted["deps"])
    report = _run(julia, f"precompile {folder}", f"--project={folder}", "-e", _PRECOMPILE, *packages)
    found: dict[str, Any] = tomllib.loads(report)
    if absent := [package for package in packages if package not in found]:
        raise BadInput(f"{folder} lacks {' and '.join(absent)}; add what is missing, and instantiate it")
    version, oldest, pythoncall = found[engine]["version"], wanted["compat"][engine], found["PythonCall"]
    if _numbers(version) < _numbers(oldest):  # it would ignore the keywords that it does not know
        raise BadInput(f"{folder} has {engine} {version}, but {name} needs {oldest} or later")
    if pythoncall["version"] != juliacall:
        raise BadInput(f"{folder} has PythonCall {pythoncall['version']}, which must equal juliacall's {juliacall}")
    return Marker(
        julia=julia,
        project=str(folder),
        depot=os.pathsep.join(found["depots"]) if os.environ.get("JULIA_DEPOT_PATH") else None,
        version=version,
        pythoncall=juliacall,
        manifest=found["manifest"],
        sources=[found[package]["source"] for package in packages if package != "PythonCall"],
        checksum=checksum(julia, found["manifest"]),
        requirements=None,
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _run(julia: str, task: str, *arguments: str) -> str:
    """Julia's standard output. Its progress and errors go to the user."""
    variables = os.environ | environment(os.environ.get("JULIA_DEPOT_PATH"))
    command = [julia, "--startup-file=no", *arguments]
    try:
        return subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout
    except OSError as error:
        raise BadInput(f"cannot run {julia}: {error.strerror}; name a Julia in RUNBENCH_JULIA") from None
    except subprocess.CalledProcessError:
        raise BadInput(f"Julia could not {task}; its own message is above") from None
