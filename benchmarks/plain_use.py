"""Aer, quimb and fastfermion as their manuals use them, with no driver. Prints the seconds and the last value.

Usage: python plain_use.py ENGINE PROBLEM.json SETTING
"""

import os
import sys
from pathlib import Path
from time import perf_counter

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

from runbench_drivers import wire
from runbench_drivers.imports import skip_package_init
from runbench_drivers.jordan_wigner import on_qubits


def aer(problem, **options):
    """Only the simulator's own time counts, without building or converting the circuit."""
    from qiskit import QuantumCircuit, transpile
    from qiskit.circuit.library import PauliEvolutionGate
    from qiskit.quantum_info import Pauli, SparsePauliOp
    from qiskit_aer import AerSimulator

    step = QuantumCircuit(problem.num_qubits)
    for letters, sites, angle in problem.gates:
        step.append(PauliEvolutionGate(Pauli(letters[::-1]), angle / 2), sites)
    step = transpile(
        step, basis_gates=["rx", "ry", "rz", "rxx", "ryy", "rzz", "h", "sx", "sxdg", "cx"], optimization_level=0
    )
    circuit = QuantumCircuit(problem.num_qubits)
    for site in problem.occupied:
        circuit.x(site)
    for number in range(problem.steps):
        circuit.compose(step, inplace=True)
        for index, term in enumerate(term for term in problem.observable if term.sites):
            operator = SparsePauliOp(term.letters[::-1], term.coefficient)
            circuit.save_expectation_value(operator, term.sites, label=f"{number} {index}")
    result = AerSimulator(max_parallel_threads=1, enable_truncation=False, **options).run(circuit, shots=1).result()
    last = sum(value for label, value in result.data().items() if label.startswith(f"{problem.steps - 1} "))
    return result.results[0].time_taken, last + sum(term.coefficient for term in problem.observable if not term.sites)


def statevector(problem, _):
    return aer(problem, method="statevector")


def mps(problem, bond):
    """The better of its two ways to swap."""
    options = {"method": "matrix_product_state", "matrix_product_state_max_bond_dimension": int(bond)}
    return min(aer(problem, mps_swap_direction=way, **options) for way in ("mps_swap_left", "mps_swap_right"))


def peps(problem, bond):
    import quimb
    from quimb.tensor import CircuitPEPSSimpleUpdate

    (term,) = problem.observable
    operator = quimb.kron(*map(quimb.pauli, term.letters))
    edges = [gate.sites for gate in problem.gates if len(gate.sites) == 2]
    for steps in (2, problem.steps):  # the first round compiles
        circuit = CircuitPEPSSimpleUpdate(problem.num_qubits, edges=edges, max_bond=int(bond), renorm=True)
        start = perf_counter()
        for _ in range(steps):
            for letters, sites, angle in problem.gates:
                circuit.apply_gate(f"R{letters}", angle, *sites)
            value = circuit.local_expectation(operator, term.sites, max_distance=1, optimize="greedy")
    return perf_counter() - start, value.real


def fastfermion(problem, atol):
    """In one call, with only the last value."""
    skip_package_init("fastfermion")
    from fastfermion import ffcore

    (term,) = problem.observable
    gates = [ffcore.ROT(*gate) for gate in problem.gates] * problem.steps
    observable = ffcore.PauliPolynomial(list(zip(term.sites, term.letters, strict=True)), term.coefficient)
    start = perf_counter()
    value = ffcore.propagate(gates, observable, mincoeff=atol).overlapwithzero()
    return perf_counter() - start, value.real


if __name__ == "__main__":
    engine = {each.__name__: each for each in (statevector, mps, peps, fastfermion)}[sys.argv[1]]
    print(*engine(on_qubits(wire.decode(Path(sys.argv[2]).read_bytes())), float(sys.argv[3])))
