"""What the drivers of Qiskit Aer share. They call its compiled controller, and so import no Qiskit."""

from __future__ import annotations

from runbench_drivers.driver import Driver
from runbench_drivers.imports import skip_package_init


class AerDriver(Driver):
    """Fermions reach Aer through Jordan-Wigner."""

    module = "qiskit_aer.backends.controller_wrappers"
    distribution = "qiskit-aer"
    install = "pip install 'qiskit-aer>=0.18.4,<0.19'"
    families = ("pauli", "majorana")
    product_states = True
    noise_caveat = "it holds a pure state"
    thread_variable = "OMP_NUM_THREADS"

    @classmethod
    def load(cls, threads: int) -> None:
        for package in ("qiskit_aer", "qiskit_aer.backends"):
            skip_package_init(package)
        super().load(threads)
