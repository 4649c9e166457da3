from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from runbench_drivers.channels import DAMPING, NOISES, pauli_errors
from runbench_drivers.driver import CUT_MERGED, Driver, Unavailable
from runbench_drivers.lowering import lower
from runbench_drivers.problem import Channel, Clifford, Gate, Rotation, Term
from runbench_drivers.product_states import preparation

# Its name for each Clifford, and whether to apply the adjoint to go back through it.
CLIFFORDS = {name: (name.upper(), True) for name in ("h", "s", "x", "y", "z", "cx", "cz", "swap")} | {
    "sdg": ("S", False),
    "sx": ("SQRTX", True),
    "sxdg": ("SQRTX", False),
}
FEWEST_GATES = 10  # it takes one gate at a time in any case, and waits for the device after each
GROWTH = 1.25  # a buffer's unused room counts as the engine's memory, so there is little of it
WARM_UP_TERMS, WARM_UP_GATES = 200_000, 10_000
CUDA_OUT_OF_MEMORY = 2


class Call(NamedTuple):
    """One gate, ready to be applied."""

    operator: Any
    adjoint: bool
    truncation: Any  # None for a gate that leaves the cut to another
    kind: str  # each has kernels of its own


class CuPauliProp(Driver):
    """NVIDIA's cuPauliProp, gate by gate between two growing buffers."""

    name = "cupauliprop"
    title = "cuPauliProp"
    module = "cuquantum.pauliprop.experimental"
    install = 'pip install "cuquantum-python-cu13==26.12.*"  # or -cu12; on Python 3.12 or later'
    rule = CUT_MERGED
    cutoffs = ("weight",)
    noises = NOISES
    quantities = ("expectation", "autocorrelation")
    product_states = prefers_zero_state = True
    gpu = True
    api: ClassVar[Any]
    cupy: ClassVar[Any]
    handle: ClassVar[Any]
    pool: ClassVar[int]

    @classmethod
    def installation(cls) -> tuple[str, list[str]]:
        from importlib.metadata import distributions

        for cuda in ("cu13", "cu12"):
            for package in distributions(name=f"cuquantum-python-{cuda}"):
                if [int(number) for number in package.version.split(".")[:2]] < [26, 12]:
                    raise Unavailable(f"cuQuantum {package.version} is installed, but 26.12 renamed the API")
                builds = [package, *distributions(name=f"cupauliprop-{cuda}")]
                files = [file for build in builds for file in build.files or ()]
                own = [file for file in files if "pauliprop" in str(file) and {".so", ".py"} & set(file.suffixes)]
                return package.version, sorted(str(file.locate()) for file in own)
        raise Unavailable("cuquantum-python is not installed")

    @classmethod
    def load(cls, threads: int) -> None:
        import cupy
        from cuquantum.pauliprop import experimental

        cls.api, cls.cupy, runtime = experimental, cupy, cupy.cuda.runtime
        try:
            # It times every call if its logger has a handler, as the root logger may.
            cls.handle = experimental.LibraryHandle(logger=logging.Logger(cls.name, logging.WARNING))
            cls.pool = runtime.deviceGetMemPool(cls.handle.device_id)
        except Exception as error:  # each layer of CUDA has its own exceptions
            raise Unavailable(f"no usable NVIDIA GPU: {error}") from error
        # This pool keeps an exact high-water mark. By default it would hand memory back after every gate.
        runtime.memPoolSetAttribute(cls.pool, runtime.cudaMemPoolAttrReleaseThreshold, 2**64 - 1)
        cupy.cuda.set_allocator(cupy.cuda.malloc_async)

    def build(self) -> None:
        problem, cut = self.problem, self._truncation()
        self.calls = [self._calls(stretch, cut) for stretch in self.stretches.cut(problem.gates, FEWEST_GATES)]
        self.step = list(chain.from_iterable(self.calls))
        self.into_zero_state = [self._call(gate, None) for gate in reversed(preparation(problem))]
        self.out_of_zero_state = [call._replace(adjoint=not call.adjoint) for call in reversed(self.into_zero_state)]
        if problem.overlap_with:
            self.weights = self._buffer(len(problem.overlap_with))
            self.weights.populate_from(problem.overlap_with)
        self._start()

    def _truncation(self) -> Any:
        atol, cutoff = self.settings.atol, self.settings.cutoff
        return self.api.Truncation(pauli_weight_cutoff=cutoff, pauli_coeff_cutoff=atol or None)

    def _calls(self, gates: Sequence[Gate], cut: Any) -> list[Call]:
        """A group's first part is applied last, and cuts for all."""
        calls = []
        for gate in gates:
            pieces = [gate] if isinstance(gate, Channel) else lower([gate], CLIFFORDS)[0].parts
            calls += [self._call(piece, None if index else cut) for index, piece in enumerate(pieces)]
        return calls[::-1]

    def _call(self, gate: Rotation | Clifford | Channel, truncation: Any) -> Call:
        if isinstance(gate, Channel):
            return Call(self._channel(gate), True, truncation, gate.kind)
        if isinstance(gate, Rotation):
            rotation = self.api.PauliRotationGate(gate.angle, gate.letters, gate.sites)
            return Call(rotation, True, truncation, "rotation")
        name, adjoint = CLIFFORDS[gate.name]
        clifford = self.api.CliffordGate(name, gate.sites[::-1])  # the control comes last
        return Call(clifford, adjoint, truncation, "clifford")

    def _channel(self, channel: Channel) -> Any:
        _, sites, probability = channel
        if channel.kind == DAMPING:
            return self.api.AmplitudeDampingChannel(probability, 0.0, sites[0])
        errors = pauli_errors(channel)
        shares = {"I" * len(sites): 1 - probability} | dict.fromkeys(errors, probability / len(errors))
        return self.api.PauliNoiseChannel(sites, shares)

    def _start(self) -> None:
        self.sum, self.spare = self._buffer(len(self.problem.observable)), self._buffer(1)
        self.sum.populate_from(self.problem.observable)

    def _buffer(self, capacity: int) -> Any:
        width = self.problem.num_qubits
        paulis = self.cupy.empty((capacity, self.api.get_num_packed_integers_per_pauli_string(width)), "uint64")
        coefficients = self.cupy.empty(capacity, "float64")
        return self.api.PauliExpansion(self.handle, width, 0, paulis, coefficients, pauli_encoding="crumb_i_x_y_z")

    def _apply(self, call: Call) -> None:
        terms = self.sum.num_terms
        if not terms:
            return
        needed = 2 * terms  # no gate does more than split every term in two
        try:
            if self._spare_capacity() < needed:
                self.spare = None  # freed first, so that the old and the new never add up
                self.spare = self._buffer(int(GROWTH * needed))
            self._write_to_spare(call, terms)
        except Exception as error:
            if self._is_out_of_memory(error):
                raise MemoryError(f"the GPU's memory ran out at {terms:,} terms") from error
            raise
        self.sum, self.spare = self.spare, self.sum

    def _spare_capacity(self) -> int:
        return int(self.spare.capacity)

    def _write_to_spare(self, call: Call, terms: int) -> None:
        self.sum.apply_operator(
            call.operator, call.truncation, self.spare, adjoint=call.adjoint, sort_order=None, keep_duplicates=False
        )

    def _is_out_of_memory(self, error: Any) -> bool:
        from cuquantum.bindings.cupauliprop import Status, cuPauliPropError

        if isinstance(error, cuPauliPropError):
            return error.status in (Status.INSUFFICIENT_WORKSPACE, Status.MANDATORY_MEMORY_OVERFLOWED)
        return isinstance(error, self.cupy.cuda.runtime.CUDARuntimeError) and error.status == CUDA_OUT_OF_MEMORY

    def warm_up(self) -> None:
        """CUDA loads a kernel at its first launch, so start the problem once and throw that away."""
        for call in islice(chain.from_iterable(repeat(self.step, self.problem.steps)), WARM_UP_GATES):
            self._apply(call)
            if self.count_terms() > WARM_UP_TERMS:
                break
        for call in {(call.kind, call.truncation is None): call for call in self.step}.values():
            self._apply(call)
        self.read_out()
        self._start()

    def advance(self) -> None:
        for calls in self.stretches.in_turn(self.calls):
            for call in calls:
                self._apply(call)

    def value(self) -> float:
        for call in self.into_zero_state:
            self._apply(call)
        significand, exponent = self.sum.trace_with_zero_state() if self.count_terms() else (0.0, 0.0)
        for call in self.out_of_zero_state:
            self._apply(call)
        return float(significand * 2.0**exponent)

    def overlap(self) -> float:
        """Its trace has a factor of 2 for each qubit, which stays in the exponent."""
        if not self.count_terms():
            return 0.0
        significand, exponent = self.sum.product_trace(self.weights)
        return float(significand * 2.0 ** (exponent - self.problem.num_qubits))

    def count_terms(self) -> int:
        return int(self.sum.num_terms)

    def export(self) -> Iterator[Term]:
        for words, coefficient in zip(self.sum.valid_paulis.get(), self.sum.valid_coeffs.get(), strict=True):
            crumbs = int.from_bytes(words.tobytes(), "little")
            yield Term.from_label(("IXYZ"[crumbs >> 2 * q & 3] for q in range(self.problem.num_qubits)), coefficient)

    def settle(self) -> None:
        self.synchronize()
        runtime = self.cupy.cuda.runtime
        runtime.memPoolSetAttribute(self.pool, runtime.cudaMemPoolAttrUsedMemHigh, 0)

    def synchronize(self) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()

    def device_peak_bytes(self) -> int:
        runtime = self.cupy.cuda.runtime
        marks = (runtime.cudaMemPoolAttrUsedMemHigh, runtime.cudaMemPoolAttrUsedMemCurrent)
        return max(int(runtime.memPoolGetAttribute(self.pool, mark)) for mark in marks)

    def device_uuid(self) -> str:
        return str(self.api.handles.Device(self.handle.device_id).uuid)


class CuPauliPropBindings(CuPauliProp):
    """The same gates and buffers, with each gate applied through the low-level bindings."""

    variant = "bindings"
    notice = "this variant has not yet been run on a GPU; the correctness check must pass before it is timed"
    only_when_named = True
    low_level: ClassVar[Any]

    @classmethod
    def companions(cls) -> list[str]:
        return [str(Path(__file__).parent.parent / "cuda" / "cupauliprop_bindings.py")]

    @classmethod
    def load(cls, threads: int) -> None:
        super().load(threads)
        from runbench_drivers.cuda import cupauliprop_bindings

        cls.low_level = cupauliprop_bindings

    def build(self) -> None:
        self.applier = self.low_level.GateApplier(self.handle, GROWTH)
        super().build()

    def _truncation(self) -> Any:
        return self.low_level.Strategies(super()._truncation())

    def _call(self, gate: Rotation | Clifford | Channel, truncation: Any) -> Call:
        call = super()._call(gate, truncation)
        return call._replace(operator=self.applier.operator(call.operator))

    def _start(self) -> None:
        self.applier.release_scratch()  # what the warm-up needed must not count as the run's memory
        super()._start()

    def _spare_capacity(self) -> int:
        return len(self.spare.coeffs)  # `capacity` would call the library twice a gate

    def _write_to_spare(self, call: Call, terms: int) -> None:
        self.applier.apply(call.operator, call.adjoint, call.truncation, self.sum, terms, self.spare)
