"""Fair, exact benchmarks of Pauli- and Majorana-propagation engines."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from runbench.api import compare, figure, figures, load, plan, read_campaign, report, run, save_figures, submit
    from runbench.campaign.options import Campaign, Sweep
    from runbench.errors import BadInput
    from runbench.records.rows import rows
    from runbench.records.schema import Record, Step, json_schema

__all__ = [
    "BadInput", "Campaign", "Record", "Step", "Sweep", "compare", "figure", "figures", "json_schema", "load", "plan",
    "read_campaign", "report", "rows", "run", "save_figures", "submit",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `runbench --help` loads none of it."""
    for home in ("errors", "records.schema", "records.rows", "api", "campaign.options") if name in __all__ else ():
        if hasattr(module := import_module(f"runbench.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'runbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
