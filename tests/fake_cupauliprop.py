"""Stands in for cuPauliProp's C library and for the device, beneath the package's real Python layer.

It logs the calls and computes nothing. Each pointer is logged as what it points to, so that two ways of driving the
library can be compared. A pointer that is used after it was destroyed raises KeyError.
"""

import re
import weakref
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import cupy
import numpy as np
from cuquantum.bindings import cupauliprop as bindings
from cuquantum.pauliprop import experimental as api
from nvmath import memory as nvmath_memory
from nvmath.internal import utils as nvmath_utils

HANDLE, STREAM, DEVICE_BYTES = 11, 22, 85_017_624_577
SIGNATURES = Path(bindings.__file__).with_name("cupauliprop.pyx").read_text()


class DeviceArray(np.ndarray):
    """Host memory with CuPy's way to its address."""

    @property
    def data(self):
        return SimpleNamespace(ptr=self.ctypes.data)


def parameters_of(function):
    listing = re.search(rf"^cpdef (?:\w+ )?{function}\((.*?)\)", SIGNATURES, re.MULTILINE)[1]
    return [parameter.split()[-1] for parameter in listing.split(",") if parameter]


class FakeLibrary:
    """Each public method answers the binding of its name. Every gate adds one term."""

    def __init__(self, monkeypatch):
        self.names = []  # of all the calls
        self.applications = []  # the arguments of those that prepare or compute a gate
        self.alive = {}
        self.scratch = weakref.WeakValueDictionary()  # on the device, by address
        self.scratch_per_term = {bindings.Memspace.DEVICE: 100, bindings.Memspace.HOST: 0}
        self.room_per_term = 2
        self.refusals = {}
        self._pointers = count(1000)
        self._expansions = count()
        for name in vars(FakeLibrary):
            if not name.startswith("_"):
                monkeypatch.setattr(bindings, name, self._logged(name))
        self._replace_device(monkeypatch)

    def _logged(self, name):
        def call(*arguments):
            assert len(arguments) == len(parameters_of(name))
            self.names.append(name)
            if name in self.refusals:
                raise self.refusals[name]
            return getattr(self, name)(*arguments)

        return call

    def _replace_device(self, monkeypatch):
        def allocate(size, stream):
            array = self._empty(size, "uint8")
            return SimpleNamespace(device_ptr=array.data.ptr, size=size, array=array)

        class Allocator(nvmath_memory.BaseCUDAMemoryManagerAsync):
            def __init__(self, device_id, logger):
                pass

            memalloc_async = staticmethod(allocate)

        stream = Mock(spec=api._internal.work.StreamHolder, ptr=STREAM, ctx=nullcontext(), obj=Mock())
        no_timing = (None, SimpleNamespace(data=None))
        monkeypatch.setitem(nvmath_memory._MEMORY_MANAGER, "cuda", Allocator)
        monkeypatch.setattr(api.pauli_expansion, "maybe_register_package", Mock())
        monkeypatch.setattr(api.handles, "Device", lambda *device_id: SimpleNamespace(device_id=0, uuid="0a-1b"))
        monkeypatch.setattr(nvmath_utils, "device_ctx", lambda device_id: nullcontext())
        monkeypatch.setattr(nvmath_utils, "cuda_call_ctx", lambda *arguments: nullcontext(no_timing))
        monkeypatch.setattr(nvmath_utils, "get_or_create_stream", lambda *arguments: stream)
        monkeypatch.setattr(nvmath_utils, "cbr", SimpleNamespace(cudaMemGetInfo=lambda: (0, 1, DEVICE_BYTES)))
        monkeypatch.setattr(cupy, "empty", self._empty)
        monkeypatch.setattr(cupy.cuda, "get_current_stream", lambda: stream)
        monkeypatch.setattr(cupy.cuda, "set_allocator", Mock())
        monkeypatch.setattr(cupy.cuda.runtime, "memGetInfo", lambda: (1, DEVICE_BYTES))
        for name in ("deviceGetMemPool", "memPoolSetAttribute"):
            monkeypatch.setattr(cupy.cuda.runtime, name, Mock())

    def _empty(self, shape, dtype):
        array = np.empty(shape, dtype)
        if dtype != "uint8":
            return array
        if "scratch" in self.refusals:
            raise self.refusals["scratch"]
        array = array.view(DeviceArray)
        self.scratch[array.data.ptr] = array
        return array

    def _new(self, kind, **fields):
        pointer = next(self._pointers)
        self.alive[pointer] = {"kind": kind} | fields
        return pointer

    def _destroy(self, pointer):
        del self.alive[pointer]

    destroy_operator = destroy_workspace_descriptor = destroy_pauli_expansion = destroy_pauli_expansion_view = _destroy

    def create(self):
        return HANDLE

    def destroy(self, handle):
        pass

    def create_workspace_descriptor(self, handle):
        return self._new("workspace", needs={}, attached={})

    def create_pauli_rotation_gate_operator(self, *arguments):
        return self._new("rotation", arguments=arguments)

    def create_clifford_gate_operator(self, *arguments):
        return self._new("clifford", arguments=arguments)

    def create_pauli_noise_channel_operator(self, *arguments):
        return self._new("pauli noise", arguments=arguments)

    def create_amplitude_damping_channel_operator(self, *arguments):
        return self._new("damping", arguments=arguments)

    def create_pauli_expansion(self, handle, width, encoding, paulis, paulis_size, coeffs, size, data_type, terms, *_):
        return self._new("expansion", number=next(self._expansions), width=width, data_type=data_type, terms=terms)

    def pauli_expansion_populate_from_lists(self, handle, paulis, qubits, lengths, coeffs, terms, expansion, stream):
        self.alive[expansion]["terms"] = terms

    def pauli_expansion_get_num_terms(self, handle, expansion):
        return self.alive[expansion]["terms"]

    def pauli_expansion_get_num_qubits(self, handle, expansion):
        return self.alive[expansion]["width"]

    def pauli_expansion_get_data_type(self, handle, expansion):
        return self.alive[expansion]["data_type"]

    def pauli_expansion_get_storage_buffer(self, handle, expansion):
        return (bindings.Memspace.DEVICE,)

    def pauli_expansion_create_contiguous_view(self, handle, expansion, start, end):
        return self._new("view", handle=handle, expansion=self.alive[expansion]["number"], start=start, end=end)

    def workspace_get_memory_size(self, handle, workspace, space, kind):
        return self.alive[workspace]["needs"].get(space, 0)

    def workspace_set_memory(self, handle, workspace, space, kind, address, size):
        if size and space == bindings.Memspace.DEVICE:
            assert self.scratch[address].size >= size
        self.alive[workspace]["attached"][space] = (handle, kind, bool(address), size)

    def pauli_expansion_view_prepare_operator_application(self, *arguments):
        call = self._note("pauli_expansion_view_prepare_operator_application", arguments)
        terms = call["view_in"]["end"]
        needs = {space: size * terms for space, size in self.scratch_per_term.items()}
        self.alive[call.pop("workspace")].update(needs=needs, attached={})
        return 0, 8 * self.room_per_term * terms

    def pauli_expansion_view_compute_operator_application(self, *arguments):
        call = self._note("pauli_expansion_view_compute_operator_application", arguments)
        call["workspace"] = dict(self.alive[call["workspace"]]["attached"])
        target = self.alive[call["expansion_out"]]
        target["terms"] = call["view_in"]["end"] + 1
        call["expansion_out"] = target["number"]

    def pauli_expansion_view_prepare_trace_with_zero_state(self, handle, view, limit, workspace):
        pass

    def pauli_expansion_view_compute_trace_with_zero_state(self, handle, view, significand, exponent, *_):
        pass

    def _note(self, name, arguments):
        call = dict(zip(parameters_of(name), arguments, strict=True))
        for pointer in ("view_in", "quantum_operator"):
            call[pointer] = self.alive[call[pointer]]
        if call["truncation_strategies"] is not None:
            call["truncation_strategies"] = list(map(_read_strategy, call["truncation_strategies"]))
        self.applications.append(call)
        return call


def _read_strategy(struct):
    """Through its raw pointer, as the library would."""
    by_weight = struct.strategy == bindings.TruncationStrategyKind.TRUNCATION_STRATEGY_PAULI_WEIGHT_BASED
    parameters = bindings.PauliWeightTruncationParams if by_weight else bindings.CoefficientTruncationParams
    return struct.strategy, parameters.from_ptr(struct.param_struct).cutoff
