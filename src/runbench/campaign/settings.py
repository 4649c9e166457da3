"""Builds a campaign from a settings file with flags on top."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runbench.campaign import harness_settings
from runbench.campaign.options import Campaign, Sweep
from runbench.campaign.spellings import circuits, listed, observables
from runbench.engines.spec import EngineSpec
from runbench.errors import BadInput, BadOption, unknown, warn
from runbench.files import read_table
from runbench.work.fields import PROBLEM_FIELDS
from runbench_drivers.places import shipped

_ALIASES = {"backends": "engines", "tags": "tag", "sweeps": "sweep"}
_CAMPAIGN_KEYS = [key for key in Campaign.model_fields if key != "sweeps"]
_BY_NAME = ("set", "noise")  # whose entries are overridden one by one

Table = dict[str, Any]


def find_settings(name: Path) -> Path:
    """A file, or the name of one that ships with runbench."""
    ready = {path.stem: path for path in sorted(shipped("settings").glob("*.toml"))}
    if name.is_file() or (name.exists() and name.stem not in ready):
        return name
    if name.parent in (Path(), Path("settings")) and name.stem in ready:
        return ready[name.stem]
    raise BadInput(f"there is no file {name}, and {unknown('shipped file', name.stem, ready)}")


def normal_keys(table: Mapping[str, Any], path: Path) -> Table:
    normal: Table = {}
    for key, value in table.items():
        name = key.strip().lower().replace("-", "_")
        if (name := _ALIASES.get(name, name)) in normal:
            raise BadInput(f"{path}: {name} is given twice")
        normal[name] = value
    return normal


def build_campaign(file: Path | None, flags: Mapping[str, Any]) -> Campaign:
    """`flags` holds only what was given. Its `command` replaces a file's only if that has a single sweep."""
    sweep_flags = {key: value for key, value in flags.items() if key not in _CAMPAIGN_KEYS}
    campaign_flags = {key: value for key, value in flags.items() if key in _CAMPAIGN_KEYS}
    on_top = Sweep(**sweep_flags)
    if file is None:
        return Campaign(sweeps=[on_top], **campaign_flags)

    path = find_settings(file)
    top = normal_keys(read_table(path), path)
    from_harness = harness_settings.recognise(top)
    shared: Table = {}
    try:
        if from_harness:
            tables = harness_settings.translate(top, on_top)
        else:
            tables, shared = _split(top, path)
        if "command" not in flags:
            shared.setdefault("name", path.stem)
        sweeps = []
        for table in tables:
            own = Sweep(**table)
            overrides = sweep_flags | _joined(own, on_top)
            if len(tables) > 1 and "command" in table:
                overrides["command"] = table["command"]
            if from_harness and "sizes" in table:  # already taken from the flags, a sweep for each
                overrides["sizes"] = table["sizes"]
            sweep = Sweep(**table | overrides)
            sweeps.append(sweep if "reference" in flags else _without_outdated_reference(sweep, own))
        return Campaign(sweeps=sweeps, **shared | campaign_flags)
    except BadOption as error:
        if error.option in campaign_flags:
            raise
        raise BadInput(f"{path}: {error.option}: {error.problem}") from None


def _without_outdated_reference(sweep: Sweep, in_file: Sweep) -> Sweep:
    """A file's true values are those of its own problem. Only along its sweep do they say where they hold."""
    if in_file.reference is None:
        return sweep
    problem_options = ["qubit_order", *(field.about.flag.name for field in PROBLEM_FIELDS if field.about.flag)]
    if not in_file.steps or not (in_file.sizes or in_file.circuit):
        problem_options.append("quick")
    changed = [
        option for option in problem_options if _fixed(sweep, option, in_file) != _fixed(in_file, option, in_file)
    ]
    if not changed:
        return sweep
    warn(f"--{changed[0].replace('_', '-')} changes the problem, so the file's reference is not used")
    return sweep.model_copy(update={"reference": None, "reference_column": None})


def _fixed(sweep: Sweep, option: str, in_file: Sweep) -> object:
    """The option's value, less the keys that the file sweeps."""
    value = getattr(sweep, option)
    if option not in _BY_NAME:
        return repr(value)  # an observable may be an array, which compares element by element
    return {key: numbers for key, numbers in value.items() if len(getattr(in_file, option).get(key, ())) < 2}


def _split(top: Table, path: Path) -> tuple[list[Table], Table]:
    """Each sweep's keys over those at the top of the file, and the keys of the campaign as a whole."""
    for key in top:
        if key not in (known := [*Sweep.model_fields, *_CAMPAIGN_KEYS, "sweep"]):
            raise BadInput(f"{path}: {unknown('key', key, known)}")
    shared = {key: top.pop(key) for key in _CAMPAIGN_KEYS if key in top}
    if isinstance(profile := shared.get("slurm"), str) and (path.parent / profile).exists():
        shared["slurm"] = path.parent / profile
    if isinstance(mirror := shared.get("mirror"), str) and mirror.strip() and ":" not in mirror:
        shared["mirror"] = path.parent / Path(mirror).expanduser()
    sweeps = top.pop("sweep", [{}])
    sweeps = sweeps if isinstance(sweeps, list) else [sweeps]
    if not all(isinstance(sweep, dict) for sweep in sweeps):
        raise BadInput(f"{path}: write each sweep under its own [[sweep]] heading")
    tables = []
    for sweep in (normal_keys(sweep, path) for sweep in sweeps):
        if misplaced := sweep.keys() & set(_CAMPAIGN_KEYS):
            raise BadInput(f"{path}: {min(misplaced)} holds for the whole campaign; put it above the first [[sweep]]")
        general, own = (Sweep(**{key: table[key] for key in _BY_NAME if key in table}) for table in (top, sweep))
        tables.append(_beside(top | sweep | _joined(general, own), path.parent))
    return tables, shared


def _joined(beneath: Sweep, on_top: Sweep) -> Table:
    return {key: getattr(beneath, key) | getattr(on_top, key) for key in _BY_NAME}


def _beside(table: Table, folder: Path) -> Table:
    """Inputs that a file names are found from that file's folder."""
    if isinstance(model := table.get("model"), str) and model.endswith(".py"):
        table["model"] = folder / Path(model).expanduser()
    if "circuit" in table:
        table["circuit"] = [folder / each if isinstance(each, Path) else each for each in circuits(table["circuit"])]
    if "observable" in table:
        table["observable"] = [_file_beside(each, folder) for each in observables(table["observable"])]
    if isinstance(table.get("reference"), str):
        table["reference"] = _file_beside(table["reference"], folder)
    if table.get("engines"):
        table["engines"] = [str(EngineSpec.parse(str(text), folder)) for text in listed(table["engines"])]
    return table


def _file_beside(given: object, folder: Path) -> object:
    if isinstance(given, str) and os.path.isfile(folder / given):  # noqa: PTH113  # text may be too long
        return folder / given
    return given
