from __future__ import annotations

import re
from pathlib import Path

from pydantic import BaseModel

from runbench.errors import BadOption

_SPEC = re.compile(r"(?P<name>.+?\.py|[^:@]+)(?::\s*(?P<variant>[\w-]+))?\s*(?:@(?P<pin>.+))?")
_VERSION = re.compile(r"\d[\w.!+-]*")


class EngineSpec(BaseModel, frozen=True):
    """NAME[:VARIANT][@VERSION], where the name may be a driver's file and the version an interpreter."""

    name: str
    variant: str | None = None
    pin: str | None = None

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> EngineSpec:
        match = _SPEC.fullmatch(text.strip())
        if not match:
            raise BadOption("engines", f"cannot read {text!r}; write NAME, NAME:VARIANT or NAME@VERSION")
        name, pin = match["name"].strip(), match["pin"] and match["pin"].strip()
        if pin and not _VERSION.fullmatch(pin):
            # Not resolved: a virtual environment's python is a link to an interpreter outside it.
            pin = str((folder / Path(pin).expanduser()).absolute())
        return cls(
            name=str((folder / Path(name).expanduser()).resolve()) if name.endswith(".py") else name.lower(),
            variant=match["variant"] and match["variant"].lower(),
            pin=pin,
        )

    @property
    def is_file(self) -> bool:
        return self.name.endswith(".py")

    @property
    def release(self) -> str | None:
        return self.pin if self.pin and _VERSION.fullmatch(self.pin) else None

    def __str__(self) -> str:
        return f"{self.name}{f':{self.variant}' if self.variant else ''}{f'@{self.pin}' if self.pin else ''}"


ALL = EngineSpec(name="all")  # every installed engine, of any method
