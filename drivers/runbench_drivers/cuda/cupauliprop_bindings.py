"""Applies gates through cuPauliProp's low-level bindings. Importing this imports the engine.

The library gets the arguments that the package's own `PauliExpansionView.apply_operator` gives it. But what that
method makes and destroys for every gate is made here once.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np
from cuquantum.bindings import cupauliprop as bindings
from cuquantum.pauliprop.experimental import AmplitudeDampingChannel, PauliNoiseChannel, PauliRotationGate

WORKSPACE_PERCENT = 80  # of the device's memory: the package's default limit
COEFFICIENT_BYTES = 8
UNSORTED = int(bindings.SortOrder.NONE)
MERGE_DUPLICATES = 0  # the value of `keep_duplicates`
SCRATCH = bindings.WorkspaceKind.WORKSPACE_SCRATCH
DEVICE, HOST = bindings.Memspace.DEVICE, bindings.Memspace.HOST


class Strategies:
    """One of the package's `Truncation` objects, as the library takes it."""

    def __init__(self, truncation: Any) -> None:
        self.structs: list[Any] = []
        self._parameters: list[Any] = []  # a struct holds only their address, so they are kept alive here
        kinds = bindings.TruncationStrategyKind
        if truncation.pauli_weight_cutoff is not None:
            by_weight = bindings.PauliWeightTruncationParams()
            by_weight.cutoff = truncation.pauli_weight_cutoff
            self._add(kinds.TRUNCATION_STRATEGY_PAULI_WEIGHT_BASED, by_weight)
        if truncation.pauli_coeff_cutoff is not None:
            by_coefficient = bindings.CoefficientTruncationParams()
            by_coefficient.cutoff = truncation.pauli_coeff_cutoff
            self._add(kinds.TRUNCATION_STRATEGY_COEFFICIENT_BASED, by_coefficient)

    def _add(self, kind: Any, parameters: Any) -> None:
        struct = bindings.TruncationStrategy()
        struct.strategy = kind
        struct.param_struct = parameters.ptr
        self.structs.append(struct)
        self._parameters.append(parameters)


class Scratch:
    """A buffer that grows on demand. The library finishes a gate before it returns, so the next may reuse it."""

    def __init__(self, allocate: Callable[[int], tuple[Any, int]], growth: float) -> None:
        self._allocate = allocate
        self._growth = growth
        self.release()

    def release(self) -> None:
        self._array: Any = None
        self._address = 0
        self._size = 0

    def address_for(self, size: int) -> int:
        """Null when nothing is needed, as the package passes it."""
        if size > self._size:
            self.release()  # first, so that the old and the new never add up
            grown = int(self._growth * size)
            self._array, self._address = self._allocate(grown)
            self._size = grown
        return self._address if size else 0


def _on_device(size: int) -> tuple[Any, int]:
    array = cupy.empty(size, "uint8")
    return array, array.data.ptr


def _on_host(size: int) -> tuple[Any, int]:
    array = np.empty(size, "uint8")
    return array, array.ctypes.data


class GateApplier:
    """Owns a run's operators, its workspace descriptor and its scratch memory, and destroys them when it goes."""

    def __init__(self, library_handle: Any, growth: float) -> None:
        self._handle = int(library_handle)
        self._stream = cupy.cuda.get_current_stream().ptr  # CuPy allocates and frees in this stream's order
        _, device_bytes = cupy.cuda.runtime.memGetInfo()
        self._workspace_limit = device_bytes * WORKSPACE_PERCENT // 100
        self._device_scratch = Scratch(_on_device, growth)
        self._host_scratch = Scratch(_on_host, growth)
        self._operators: list[int] = []
        self._workspace = bindings.create_workspace_descriptor(self._handle)
        weakref.finalize(self, _destroy, library_handle, self._workspace, self._operators)

    def operator(self, gate: Any) -> int:
        """The library's operator for one of the package's gate objects."""
        operator: int
        if isinstance(gate, AmplitudeDampingChannel):
            shares = gate.damping_probability, gate.excitation_probability
            operator = bindings.create_amplitude_damping_channel_operator(self._handle, gate.qubit_index, *shares)
        elif isinstance(gate, PauliNoiseChannel):
            sites, shares = gate.qubit_indices, gate.noise_probabilities
            operator = bindings.create_pauli_noise_channel_operator(self._handle, len(sites), sites, shares)
        elif isinstance(gate, PauliRotationGate):
            sites = gate.qubit_indices
            paulis = [bindings.PauliKind[f"PAULI_{letter}"] for letter in gate.pauli_string]
            operator = bindings.create_pauli_rotation_gate_operator(self._handle, gate.angle, len(sites), sites, paulis)
        else:
            kind = bindings.CliffordGateKind[f"CLIFFORD_GATE_{gate.name}"]
            operator = bindings.create_clifford_gate_operator(self._handle, kind, gate.qubit_indices)
        self._operators.append(operator)
        return operator

    def apply(
        self, operator: int, adjoint: bool, strategies: Strategies | None, source: Any, terms: int, target: Any
    ) -> None:
        """Overwrite the expansion `target` with the operator applied to the `terms` terms of `source`."""
        handle, workspace = self._handle, self._workspace
        structs = strategies.structs if strategies else []
        request = (operator, int(adjoint), UNSORTED, MERGE_DUPLICATES, len(structs), structs or None)
        view = bindings.pauli_expansion_create_contiguous_view(handle, int(source), 0, terms)
        try:
            _, coefficient_bytes = bindings.pauli_expansion_view_prepare_operator_application(
                handle, view, *request, self._workspace_limit, workspace
            )
            needed, capacity = coefficient_bytes // COEFFICIENT_BYTES, len(target.coeffs)
            if needed > capacity:
                raise ValueError(f"cuPauliProp asks for room for {needed:,} terms, and the buffer holds {capacity:,}")
            self._attach_scratch()
            bindings.pauli_expansion_view_compute_operator_application(
                handle, view, int(target), *request, workspace, self._stream
            )
        finally:
            bindings.destroy_pauli_expansion_view(view)

    def _attach_scratch(self) -> None:
        """The library wants it attached anew after every preparation."""
        handle, workspace = self._handle, self._workspace
        device_size = bindings.workspace_get_memory_size(handle, workspace, DEVICE, SCRATCH)
        host_size = bindings.workspace_get_memory_size(handle, workspace, HOST, SCRATCH)
        device_address = self._device_scratch.address_for(device_size)
        host_address = self._host_scratch.address_for(host_size)
        bindings.workspace_set_memory(handle, workspace, DEVICE, SCRATCH, device_address, device_size)
        bindings.workspace_set_memory(handle, workspace, HOST, SCRATCH, host_address, host_size)

    def release_scratch(self) -> None:
        self._device_scratch.release()
        self._host_scratch.release()


def _destroy(library_handle: Any, workspace: int, operators: list[int]) -> None:
    """Takes the library's handle only so that it outlives what was made with it."""
    for operator in operators:
        bindings.destroy_operator(operator)
    bindings.destroy_workspace_descriptor(workspace)
