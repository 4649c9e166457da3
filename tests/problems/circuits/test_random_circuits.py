"""Every format gives the state that the circuit's matrices do."""

import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import qpy

import runbench
from random_circuits import WIDTH, RandomCircuit
from runbench.problems.circuits.loading import load_circuit
from runbench.problems.tensors import unitary

STATE = np.random.default_rng(0).normal(size=(2**WIDTH, 2)) @ [1, 1j]
STATE /= np.linalg.norm(STATE)


def saved(circuit, form):
    path = Path("circuit")
    if form == "qpy":
        with path.open("wb") as file:
            qpy.dump(circuit.qiskit(), file)
    elif form == "memory":
        return circuit.qiskit()
    else:
        path.write_text(circuit.qasm(int(form[-1])))
    return path


@pytest.mark.parametrize("form", ["qasm2", "qasm3", "qpy", "memory"])
@given(seed=st.integers(0, 2**32))
def test_a_random_circuit_gives_the_state_of_its_matrices(form, seed):
    circuit = RandomCircuit(random.Random(seed), with_modifiers=form != "qasm2")
    got = unitary(load_circuit(saved(circuit, form)).gates, WIDTH) @ STATE
    expected = circuit.matrix() @ STATE
    assert got * np.vdot(got, expected) == pytest.approx(expected, abs=1e-7)


@given(seed=st.integers(0, 2**32))
def test_without_modifiers_every_format_gives_the_same_gates(seed):
    circuit = RandomCircuit(random.Random(seed), with_modifiers=False)
    read = [load_circuit(saved(circuit, form)).gates for form in ("qasm2", "qasm3", "qpy")]
    assert read[0] == read[1]
    assert [gate[:2] for gate in read[0]] == [gate[:2] for gate in read[2]]


@given(seed=st.integers(0, 2**32), version=st.sampled_from([2, 3]))
def test_a_damaged_file_is_a_circuit_or_a_clear_refusal(seed, version):
    draw = random.Random(seed)
    text = RandomCircuit(draw, with_modifiers=version == 3).qasm(version)
    for _ in range(20):
        place = draw.randrange(len(text))
        damage = draw.choice(["", "", ";", "(", "]", "$1", "-", "1e999", "0", "@", "{", "/", '"', "²", ":", "/*"])
        Path("c.qasm").write_text(text[:place] + damage + text[place + draw.randint(0, 3) :])
        try:
            assert load_circuit(Path("c.qasm")).gates
        except runbench.BadInput as error:
            assert str(error).startswith("--circuit: cannot run c.qasm: ")
