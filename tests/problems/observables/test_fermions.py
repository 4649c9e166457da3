"""Creation and annihilation operators, against their matrices."""

import marshal
import random
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

from runbench.errors import BadOption
from runbench.exact.density_matrix import as_matrix
from runbench.problems.observables import Register, read_observable
from runbench_drivers.jordan_wigner import to_pauli

MODES = 4
REGISTER = Register("majorana", MODES)
HOP = {((0, 1), (2, 0)): 0.5 + 0.25j, ((2, 1), (0, 0)): 0.5 - 0.25j, (): 1 + 0j}


def ladder(mode, creates):
    lowering = reduce(np.kron, [np.diag([1, -1])] * mode + [[[0, 1], [0, 0]]] + [np.eye(2)] * (MODES - mode - 1))
    return np.transpose(lowering) if creates else np.array(lowering)


def matrix_of(observable):
    return as_matrix(list(map(to_pauli, observable.terms())), MODES).reshape(2**MODES, -1)


def printed(terms):
    """As OpenFermion does."""
    words = {factors: " ".join(f"{mode}{'^' * creates}" for mode, creates in factors) for factors in terms}
    return " +\n".join(f"{coefficient} [{words[factors]}]" for factors, coefficient in terms.items())


@pytest.mark.parametrize("seed", range(30))
def test_any_hermitian_sum_gives_its_matrix_and_reads_back_from_its_spelling(seed):
    draw, terms = random.Random(seed), {((1, 1), (1, 0)): 1.0}
    for _ in range(4):
        factors = tuple((draw.randrange(MODES), draw.randrange(2)) for _ in range(draw.choice([2, 4, 6])))
        adjoint = tuple((mode, 1 - creates) for mode, creates in reversed(factors))
        coefficient = complex(draw.uniform(-1, 1), draw.choice([0, draw.uniform(-1, 1)]))
        terms[factors] = terms.get(factors, 0) + coefficient
        terms[adjoint] = terms.get(adjoint, 0) + coefficient.conjugate()
    expected = sum(c * reduce(np.matmul, [ladder(*factor) for factor in factors]) for factors, c in terms.items())
    observable = read_observable(printed(terms), REGISTER)
    assert np.allclose(matrix_of(observable), expected, atol=1e-13)
    assert read_observable(observable.text, REGISTER).text == observable.text


def test_a_file_and_an_object_give_what_the_print_does():
    Path("plain.data").write_text(f"FermionOperator:\r\n{printed(HOP)}", encoding="utf-8-sig")
    Path("binary.data").write_bytes(marshal.dumps(("FermionOperator", HOP)))
    operator = type("FermionOperator", (), {"terms": HOP})()
    texts = {read_observable(given, REGISTER).text for given in (Path("plain.data"), Path("binary.data"), operator)}
    assert texts == {read_observable(printed(HOP), REGISTER).text}


def test_occupation_numbers_keep_their_spelling_and_so_their_ids():
    assert read_observable("[3^ 3 1^ 1] + 0.5*(-[2 2^] + 1)", REGISTER).text == "N1 N3 + 0.5*N2"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[0^ 1]", "lacks its adjoint"),
        ("[0^ 1] + 2 [1^ 0]", "not Hermitian"),
        ("[0^ 1^] + [0 1]", "not Hermitian"),
        ("[0^] + [0]", "odd number"),
        ("[0^ 4] + [4^ 0]", "mode 4 is outside"),
        ("[0^ 1] * N0 + N0 * [1^ 0]", "one bracket"),
        ("[0^^ 1]", "cannot read"),
        ("[0^ 0^]", "empty or a constant"),
    ],
)
def test_what_is_no_observable_is_refused(text, cause):
    with pytest.raises(BadOption, match=cause):
        read_observable(text, REGISTER)
