"""Puts the channels of --noise among a step's gates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from runbench_drivers.channels import DEPOLARIZING, GATE_NOISES, STEP_NOISES
from runbench_drivers.problem import Channel, Gate, parts

Noise = Mapping[str, float]  # by the keys of --noise


class WrittenGate(NamedTuple):
    """A gate as a file has it. It may have become several of ours, or none."""

    end: int  # how many of ours there are up to its end
    sites: tuple[int, ...]


def has_gate_noise(noise: Noise) -> bool:
    return any(key in noise for key in GATE_NOISES)


def one_by_one(gates: Sequence[Gate]) -> list[WrittenGate]:
    """A model's gates are written as we have them, and a group is one."""
    sites = [{site for part in parts(gate) for site in part.sites} for gate in gates]
    return [WrittenGate(end, tuple(sorted(own))) for end, own in enumerate(sites, start=1)]


def with_noise(
    gates: Sequence[Gate], noise: Noise, qubits: Sequence[int], written: Sequence[WrittenGate] | None = None
) -> tuple[Gate, ...]:
    """One step: depolarising after each gate on one or two qubits, and then the other channels on every qubit."""
    step = _with_gate_noise(gates, noise, written or one_by_one(gates)) if has_gate_noise(noise) else list(gates)
    for kind in STEP_NOISES:
        if kind in noise:
            step += [Channel(kind, (site,), noise[kind]) for site in qubits]
    return tuple(step)


def _with_gate_noise(gates: Sequence[Gate], noise: Noise, written: Sequence[WrittenGate]) -> list[Gate]:
    by_width = {width: noise[key] for width, key in enumerate(GATE_NOISES, start=1) if key in noise}
    step: list[Gate] = []
    start = 0
    for end, sites in written:
        step += gates[start:end]
        start = end
        if len(sites) in by_width:
            step.append(Channel(DEPOLARIZING, tuple(sorted(sites)), by_width[len(sites)]))
    return step
