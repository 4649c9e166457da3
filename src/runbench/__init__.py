"""Fair, exact benchmarks of Pauli- and Majorana-propagation engines."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from runbench.api import (
        compare,
        engines,
        figure,
        figures,
        load,
        plan,
        predict,
        read_campaign,
        report,
        run,
        save_figures,
        setup,
        status,
        submit,
        verify,
    )  # fmt: skip
    from runbench.campaign.options import Campaign, Sweep
    from runbench.errors import BadInput
    from runbench.problems.model import Model
    from runbench.records.rows import rows
    from runbench.records.schema import Record, Step, json_schema

__all__ = [
    "BadInput", "Campaign", "Model", "Record", "Step", "Sweep", "compare", "engines", "figure", "figures",
    "json_schema", "load", "plan", "predict", "read_campaign", "report", "rows", "run", "save_figures", "setup",
    "status", "submit", "verify",
]  # fmt: skip

_HOMES = ("errors", "problems.model", "records.schema", "records.rows", "api", "campaign.options")

# `runbench.engines` is the function. A package binds its name here at its first import only, so that is done now.
import_module("runbench.engines")
del globals()["engines"]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `runbench --help` loads none of it."""
    if name in __all__:
        for home in _HOMES:
            module = import_module(f"runbench.{home}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'runbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
