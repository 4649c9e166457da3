"""A cluster profile: where and how jobs are submitted."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from runbench.campaign.options import Options
from runbench.campaign.settings import find_settings, normal_keys
from runbench.campaign.spellings import Count, Memory
from runbench.errors import BadInput, BadOption
from runbench.files import read_table

SLURM_NAME = re.compile(r"[\w.,:+@/-]+")
_NO_LIMIT_S = 365 * 24 * 3600  # which SLURM too takes an unlimited job to run for


def _name(text: str) -> str:
    if not SLURM_NAME.fullmatch(text := text.strip()):
        raise ValueError(f"{text!r} is not a name that SLURM takes")
    return text


def _directive(line: str) -> str:
    option = line.strip().removeprefix("#SBATCH").strip()
    if not option.startswith("-") or not option.isprintable():
        raise ValueError(f"each entry is one sbatch option, such as '--qos=long', not {line!r}")
    return option


def _seconds(given: Any) -> int:
    """In any form that sbatch's --time takes. 0 means no limit there, and sinfo calls that infinite."""
    text = str(given).strip().lower()
    if text in ("infinite", "unlimited", "inf", "-1"):
        return _NO_LIMIT_S
    if not (match := re.fullmatch(r"(?:(\d+)-)?(\d+(?::\d+){0,2})", text)):
        raise ValueError(f"write M, M:S, H:M:S, D-H, D-H:M, D-H:M:S or infinite, not {text!r}")
    fields = list(map(int, match[2].split(":")))
    if match[1] is None and len(fields) < 3:  # without days, a short form begins with the minutes
        fields.insert(0, 0)
    hours, minutes, seconds = [*fields, 0, 0][:3]
    total = ((24 * int(match[1] or 0) + hours) * 60 + minutes) * 60 + seconds
    return 60 * math.ceil(total / 60) or _NO_LIMIT_S  # SLURM rounds up to a minute


def _script(given: Any) -> Any:
    return "\n".join(map(str, given)) if isinstance(given, list) else given


Name = Annotated[str, AfterValidator(_name)]


class NodeClass(Options):
    """The nodes that CPU engines, or GPU engines, run on."""

    partition: Name | None = None
    gres: Name | None = None
    memory: Memory | None = None
    cpus: Count | None = None
    nodes: Count = 1  # that one point's MPI ranks may spread over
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
