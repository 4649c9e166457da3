"""Reads the settings.json of monoprop's `bench-third-party` harness."""

from __future__ import annotations

from typing import Any

from runbench.campaign.options import Options, Sweep
from runbench.campaign.spellings import Count, Threshold
from runbench.errors import BadOption
from runbench.problems.models import TransverseFieldIsing


class _Settings(Options):
    """That file's keys."""

    nx: Count
    ny: Count
    hx: float
    hz: float
    j: float
    dt: float
    step_min: int
    step_max: int
    step_size: Count
    lower_atol: Threshold | None
    cutoff: Count | None = None
    obs_qubits: tuple[int, int] | None = None


def recognise(table: dict[str, Any]) -> bool:
    return not table.keys().isdisjoint(("nx", "ny", "step_max", "lower_atol"))


def translate(table: dict[str, Any], flags: Sweep) -> list[dict[str, Any]]:
    """Its size is for one-size commands. Its observable holds only for `depth` at that size."""
    given = _Settings(**table)
    if given.step_max < given.step_min:
        raise BadOption("step_max", "it is below step_min")
    sweep = {
        "model": "tfim",
        "set": {"hx": given.hx, "hz": given.hz, "j": given.j, "dt": given.dt},
        "steps": (given.step_max - given.step_min) // given.step_size + 1,
        "atol": given.lower_atol or 0,
        "cutoff": given.cutoff,
    }
    command = flags.command if "command" in flags.model_fields_set else "depth"
    if command == "scaling":
        return [sweep]
    own_size, sweeps = f"{given.nx}x{given.ny}", []
    for size in flags.sizes or [own_size]:
        sweeps.append(sweep | {"command": command, "sizes": size})
        if (
            command == "depth"
            and given.obs_qubits
            and TransverseFieldIsing(size.lower(), {}).shape == (given.nx, given.ny)
        ):
            sweeps[-1]["observable"] = " ".join(f"Z{qubit}" for qubit in given.obs_qubits)
    return sweeps
