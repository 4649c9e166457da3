"""The cuPauliProp driver's calls, checked against the real package. These need no GPU and compute nothing.

Gates and truncations are the real objects. What needs a device is replaced by a recorder that has the real
signatures, so these tests say nothing about results. The `bindings` variant is held to the low-level calls that the
package's own `apply_operator` makes for the default one.
"""

from __future__ import annotations

import gc
import runpy
import weakref
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import create_autospec

import pytest

from helpers import ROOT
from runbench_drivers import Channel, Clifford, Group, Problem, Rotation, Settings, Term, Unavailable
from runbench_drivers.channels import STEP_NOISES
from runbench_drivers.engines.cupauliprop import CuPauliProp, CuPauliPropBindings
from runbench_drivers.lowering import CLIFFORDS
from runbench_drivers.stretches import Stretches

REASON = "cuquantum-python 26.12 is not installed (extra cuda12 or cuda13)"
api = pytest.importorskip("cuquantum.pauliprop.experimental", reason=REASON)
cupy = pytest.importorskip("cupy", reason=REASON)
bindings = pytest.importorskip("cuquantum.bindings.cupauliprop", reason=REASON)
Expansion = api.PauliExpansion

OBSERVABLE = (Term("", (), 0.5), Term("XY", (1, 69), 0.7))
HOP = Group((Rotation("XY", (1, 2), 0.3), Rotation("YX", (1, 2), -0.3)))
EVERY_CLIFFORD = [Clifford(name, (4, 2) if name in ("cx", "cz", "swap") else (4,)) for name in CLIFFORDS]
EVERY_CHANNEL = [Channel(kind, (5,), 0.3) for kind in STEP_NOISES] + [Channel("depolarizing", (2, 69), 0.15)]


class Recorder:
    def __init__(self, monkeypatch: pytest.MonkeyPatch) -> None:
        self.applied: list[dict[str, Any]] = []
        self.buffers: list[Any] = []
        self.refusal: Exception | None = None
        numpy = pytest.importorskip("numpy")
        for name in ("api", "cupy", "handle", "pool"):  # so that what `load` sets is undone
            monkeypatch.setattr(CuPauliProp, name, None, raising=False)
        monkeypatch.setattr(api, "PauliExpansion", create_autospec(Expansion, side_effect=self._buffer))
        monkeypatch.setattr(api, "LibraryHandle", create_autospec(api.LibraryHandle))
        monkeypatch.setattr(cupy, "empty", create_autospec(cupy.empty, side_effect=numpy.empty))
        for owner, name in (
            (cupy.cuda, "set_allocator"),
            (cupy.cuda.runtime, "deviceGetMemPool"),
            (cupy.cuda.runtime, "deviceSynchronize"),
            (cupy.cuda.runtime, "memPoolSetAttribute"),
            (cupy.cuda.runtime, "memPoolGetAttribute"),
        ):
            monkeypatch.setattr(owner, name, create_autospec(getattr(owner, name), return_value=1))
        CuPauliProp.load(threads=1)

    def _buffer(self, handle: Any, width: int, terms: int, paulis: Any, coeffs: Any, **options: Any) -> Any:
        assert api.PauliEncoding[options["pauli_encoding"].upper()] == api.PauliEncoding.CRUMB_I_X_Y_Z
        assert paulis.shape == (len(coeffs), api.get_num_packed_integers_per_pauli_string(width))
        assert (paulis.dtype, coeffs.dtype) == ("uint64", "float64")
        buffer = create_autospec(Expansion, instance=True)
        buffer.configure_mock(capacity=len(coeffs), num_terms=len(OBSERVABLE), num_qubits=width, dtype="float64")
        buffer.populate_from.side_effect = lambda terms: Expansion._flatten_terms(buffer, terms)
        buffer.trace_with_zero_state.return_value = (0.5, 1.0)

        def apply(operator: Any, truncation: Any, expansion_out: Any, **keywords: Any) -> None:
            if self.refusal:
                raise self.refusal
            assert expansion_out is not buffer and expansion_out.capacity >= 2 * buffer.num_terms
            operator._validate_against_num_qubits(width)
            operator._get_create_args()
            self.applied.append({"operator": operator, "truncation": truncation} | keywords)

        buffer.apply_operator.side_effect = apply
        self.buffers.append(buffer)
        return buffer


@pytest.fixture
def recorder(monkeypatch: pytest.MonkeyPatch) -> Recorder:
    return Recorder(monkeypatch)


def built(*gates, atol=1e-6, cutoff=None, kind=CuPauliProp, stretches=1):
    problem = Problem("pauli", 70, gates, 2, OBSERVABLE, occupied=(3,))
    driver = kind(problem, Settings(atol, cutoff, "weight", 1, 2**30))
    driver.stretches = Stretches(stretches, at_any_cost=True)
    driver.build()
    return driver


def test_every_call_of_a_run_fits_the_real_signatures(recorder: Recorder) -> None:
    driver = built(HOP, *EVERY_CLIFFORD, cutoff=4)
    for call in (
        driver.warm_up,
        driver.settle,
        driver.advance,
        driver.synchronize,
        driver.value,
        driver.count_terms,
        driver.device_peak_bytes,
    ):
        call()
    assert {type(call["operator"]) for call in recorder.applied} == {api.PauliRotationGate, api.CliffordGate}
    assert all(call["sort_order"] is None and not call["keep_duplicates"] for call in recorder.applied)
    assert all(hasattr(Expansion, name) for name in ("valid_paulis", "valid_coeffs", "capacity", "num_terms"))
    assert hasattr(api.handles.Device, "uuid")


def test_gates_go_last_first_with_the_control_last_and_one_cut_per_group(recorder: Recorder) -> None:
    built(HOP, Clifford("cx", (5, 0)), Clifford("sdg", (1,)), cutoff=4).advance()
    cut = api.Truncation(pauli_weight_cutoff=4, pauli_coeff_cutoff=1e-6)
    assert [(call["operator"], call["adjoint"], call["truncation"]) for call in recorder.applied] == [
        (api.CliffordGate("S", [1]), False, cut),
        (api.CliffordGate("CX", qubit_indices=[0, 5]), True, cut),
        (api.PauliRotationGate(angle=-0.3, pauli_string="YX", qubit_indices=[1, 2]), True, None),
        (api.PauliRotationGate(angle=0.3, pauli_string="XY", qubit_indices=[1, 2]), True, cut),
    ]


def test_a_threshold_of_zero_asks_for_no_truncation(recorder: Recorder) -> None:
    built(Rotation("X", (0,), 0.1), atol=0).advance()
    assert recorder.applied[0]["truncation"] == api.Truncation()


def test_buffers_that_are_large_enough_are_reused(recorder: Recorder) -> None:
    driver = built(HOP)
    driver.advance()
    made = len(recorder.buffers)
    driver.advance()
    assert len(recorder.buffers) == made


def test_only_the_real_out_of_memory_errors_become_memory_errors(recorder: Recorder) -> None:
    driver, status = built(HOP), bindings.Status
    for error, raised in (
        (cupy.cuda.runtime.CUDARuntimeError(2), MemoryError),
        (bindings.cuPauliPropError(status.INSUFFICIENT_WORKSPACE), MemoryError),
        (bindings.cuPauliPropError(status.INVALID_VALUE), bindings.cuPauliPropError),
    ):
        recorder.refusal = error
        with pytest.raises(raised):
            driver.advance()


def test_the_build_is_identified_by_the_engines_own_library() -> None:
    _, files = CuPauliProp.installation()
    assert any(Path(file).name.startswith("libcupauliprop") and Path(file).is_file() for file in files)


@pytest.mark.skipif(Path("/dev/nvidiactl").exists(), reason="this machine has a GPU")
def test_without_a_gpu_the_engine_is_unavailable_with_the_cause() -> None:
    with pytest.raises(Unavailable, match=r"no usable NVIDIA GPU: .+"):
        CuPauliProp.load(threads=1)


@pytest.fixture
def new_library(monkeypatch):
    """Loads both variants on a fresh fake of the C library."""
    from fake_cupauliprop import FakeLibrary

    finalizers = []

    def finalize(*arguments):
        finalizers.append(weakref.finalize(*arguments))

    monkeypatch.setattr("runbench_drivers.cuda.cupauliprop_bindings.weakref", SimpleNamespace(finalize=finalize))

    def new_library():
        library = FakeLibrary(monkeypatch)
        for kind in (CuPauliProp, CuPauliPropBindings):
            for name in ("api", "cupy", "handle", "pool"):
                monkeypatch.setattr(kind, name, None, raising=False)
            kind.load(threads=1)
        return library

    yield new_library
    for finalizer in finalizers:
        finalizer.detach()  # a driver may outlive the fake, and its pointers must never reach the real library


@pytest.mark.parametrize(("atol", "cutoff"), [(1e-6, None), (0, None), (0, 0), (1e-3, 4)])
@pytest.mark.parametrize("scratch_per_term", [(100, 0), (0, 0), (100, 7)])
def test_the_bindings_get_the_arguments_that_the_package_gives_them(new_library, atol, cutoff, scratch_per_term):
    def applications(kind):
        library = new_library()
        library.scratch_per_term = dict(zip(library.scratch_per_term, scratch_per_term, strict=True))
        wide = Rotation("ZXY", (0, 7, 69), 1.1)
        driver = built(HOP, *EVERY_CLIFFORD, *EVERY_CHANNEL, wide, atol=atol, cutoff=cutoff, kind=kind, stretches=3)
        shares = []
        driver.stretches.on_progress = shares.append
        for call in (driver.warm_up, driver.advance, driver.value, driver.advance):
            call()
        assert len(shares) == 4
        return library.applications

    expected = applications(CuPauliProp)
    assert len(expected) > 100
    assert applications(CuPauliPropBindings) == expected


def test_through_the_bindings_a_gate_makes_nothing_but_a_view(new_library):
    library = new_library()
    driver = built(Rotation("X", (0,), 0.1), kind=CuPauliPropBindings)
    driver.sum, driver.spare = driver._buffer(100), driver._buffer(100)
    driver.sum.populate_from(OBSERVABLE)
    library.names.clear()
    driver.advance()
    assert library.names == [
        "pauli_expansion_get_num_terms",
        "pauli_expansion_create_contiguous_view",
        "pauli_expansion_view_prepare_operator_application",
        *["workspace_get_memory_size"] * 2,
        *["workspace_set_memory"] * 2,
        "pauli_expansion_view_compute_operator_application",
        "destroy_pauli_expansion_view",
    ]


def test_one_scratch_buffer_is_kept_while_it_fits_and_none_from_the_warm_up(new_library):
    library = new_library()
    driver = built(HOP, kind=CuPauliPropBindings)
    driver.warm_up()
    assert not library.scratch
    driver.advance()
    (size,) = [array.size for array in library.scratch.values()]
    library.scratch_per_term[bindings.Memspace.DEVICE] = 1
    driver.advance()
    assert [array.size for array in library.scratch.values()] == [size]


@pytest.mark.parametrize(
    ("where", "status", "raised"),
    [
        ("scratch", None, MemoryError),
        ("pauli_expansion_view_prepare_operator_application", "INSUFFICIENT_WORKSPACE", MemoryError),
        ("pauli_expansion_view_prepare_operator_application", "MANDATORY_MEMORY_OVERFLOWED", MemoryError),
        ("pauli_expansion_view_compute_operator_application", "INVALID_VALUE", bindings.cuPauliPropError),
    ],
)
def test_a_failure_in_the_bindings_is_told_apart_and_leaves_no_view(new_library, where, status, raised):
    library = new_library()
    error = bindings.cuPauliPropError(bindings.Status[status]) if status else cupy.cuda.runtime.CUDARuntimeError(2)
    library.refusals[where] = error
    with pytest.raises(raised):
        built(HOP, kind=CuPauliPropBindings).advance()
    assert "view" not in [made["kind"] for made in library.alive.values()]


@pytest.mark.parametrize("kind", [CuPauliProp, CuPauliPropBindings])
def test_a_result_that_may_not_fit_its_buffer_is_never_computed(new_library, kind):
    library = new_library()
    library.room_per_term = 9
    with pytest.raises(ValueError, match="18 terms"):
        built(HOP, kind=kind).advance()
    assert "pauli_expansion_view_compute_operator_application" not in library.names


def test_the_bindings_variant_destroys_all_that_it_made(new_library):
    library = new_library()
    built(HOP, *EVERY_CLIFFORD, kind=CuPauliPropBindings).advance()
    gc.collect()
    assert not library.alive
    assert not library.scratch


def test_the_device_is_named_as_cuda_names_it(new_library):
    new_library()
    assert CuPauliProp(None, None).device_uuid() == "0a-1b"


def test_the_benchmark_drives_all_three_ways(new_library, monkeypatch):
    new_library()
    for name in ("deviceSynchronize", "memPoolTrimTo"):
        monkeypatch.setattr(cupy.cuda.runtime, name, create_autospec(getattr(cupy.cuda.runtime, name)))
    monkeypatch.setattr(cupy, "get_default_memory_pool", create_autospec(cupy.get_default_memory_pool))
    buffer = built(HOP)._buffer  # the package cannot allocate a result without a device
    monkeypatch.setattr(api.PauliExpansionView, "_allocate_expansion", lambda view, terms: buffer(terms))
    compare = runpy.run_path(str(ROOT / "benchmarks/gpu_buffers.py"))["compare"]
    row = compare("6", Problem("pauli", 70, (HOP,), 2, OBSERVABLE, occupied=()), atol=1e-6, repeats=2)
    assert row.split()[:2] == ["6", "6"]


def test_channels_have_the_identitys_share_and_are_applied_as_adjoints(recorder: Recorder) -> None:
    built(*EVERY_CHANNEL).advance()
    pair, damping, dephasing, depolarizing = (call["operator"] for call in recorder.applied)
    assert depolarizing.noise_probabilities == pytest.approx((0.7, 0.1, 0.1, 0.1))
    assert dict(zip(dephasing.noise_paulis, dephasing.noise_probabilities, strict=True))["Z"] == 0.3
    assert (damping.damping_probability, damping.excitation_probability, damping.qubit_index) == (0.3, 0.0, 5)
    assert pair.noise_probabilities == pytest.approx((0.85, *[0.01] * 15))
    assert all(call["adjoint"] and call["truncation"] for call in recorder.applied)


def test_an_overlap_leaves_the_dimension_out_of_the_trace(recorder: Recorder) -> None:
    problem = Problem("pauli", 70, (HOP,), 1, OBSERVABLE, overlap_with=OBSERVABLE)
    driver = CuPauliProp(problem, Settings(1e-6, None, "weight", 1, 2**30))
    driver.build()
    driver.sum.product_trace.return_value = (0.75, 69.0)
    assert driver.read_out() == 0.375
    driver.sum.product_trace.assert_called_once_with(driver.weights)
