"""A cluster profile: where and how jobs are submitted."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from runbench.campaign.options import Options
from runbench.campaign.settings import find_settings, normal_keys
from runbench.campaign.spellings import Count, Memory
from runbench.errors import BadInput, BadOption
from runbench.files import read_table


def _name(text: str) -> str:
    if not re.fullmatch(r"[\w.,:+@/-]+", text := text.strip()):
        raise ValueError(f"{text!r} is not a name that SLURM takes")
    return text


def _directive(line: str) -> str:
    option = line.strip().removeprefix("#SBATCH").strip()
    if not option.startswith("-") or not option.isprintable():
        raise ValueError(f"each entry is one sbatch option, such as '--qos=long', not {line!r}")
    return option


def _seconds(given: Any) -> int:
    """Minutes, HH:MM:SS or D-HH:MM:SS, as sbatch reads them."""
    text = str(given).strip()
    if text.isdecimal():
        return 60 * int(text)
    if not (match := re.fullmatch(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)", text)):
        raise ValueError(f"write HH:MM:SS or D-HH:MM:SS, not {text!r}")
    days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    return ((24 * days + hours) * 60 + minutes) * 60 + seconds


def _script(given: Any) -> Any:
    return "\n".join(map(str, given)) if isinstance(given, list) else given


Name = Annotated[str, AfterValidator(_name)]


class NodeClass(Options):
    """The nodes that CPU engines, or GPU engines, run on."""

    partition: Name | None = None
    gres: Name | None = None
    memory: Memory | None = None
    cpus: Count | None = None
    exclusive: bool = True
    max_time: Annotated[int, BeforeValidator(_seconds)] = 24 * 3600
    extra: tuple[Annotated[str, AfterValidator(_directive)], ...] = ()


class Profile(Options):
    """A profile file's keys."""

    account: Name | None = None
    preamble: Annotated[str, BeforeValidator(_script)] = ""
    max_array_size: Count = 1000
    cpu: NodeClass | None = None
    gpu: NodeClass | None = None

    def classes(self) -> dict[str, NodeClass]:
        return {name: nodes for name, nodes in (("cpu", self.cpu), ("gpu", self.gpu)) if nodes}


def read_profile(name: Path) -> Profile:
    path = find_settings(name)
    table = normal_keys(read_table(path), path)
    try:
        profile = Profile(**{k: normal_keys(v, path) if isinstance(v, dict) else v for k, v in table.items()})
    except BadOption as error:
        raise BadInput(f"{path}: {error.option}: {error.problem}") from None
    if not profile.classes():
        raise BadInput(f"{path}: a profile needs a [cpu] or a [gpu] section")
    return profile
