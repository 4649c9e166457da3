from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import runbench
from runbench.problems import observable
from runbench.problems.spec import specify
from runbench_drivers import Term

FINITE = st.floats(allow_nan=False, allow_infinity=False)
STRINGS = st.dictionaries(st.integers(0, 40), st.sampled_from("XYZ"), min_size=1, max_size=4).map(
    lambda letters: tuple(sorted(letters.items()))
)


@given(st.dictionaries(STRINGS, FINITE.filter(bool), min_size=1, max_size=5), st.sampled_from([" + ", "\r\n", "+"]))
def test_an_observable_survives_being_written_and_read(coefficients, separator):
    text = separator.join(f"{c!r} * {' '.join(f'{p.lower()}{q}' for q, p in s[::-1])}" for s, c in coefficients.items())
    expected = {Term("".join(p for _, p in s), tuple(q for q, _ in s), c) for s, c in coefficients.items()}
    assert set(observable.terms(observable.canonical(text, "pauli", 41), "pauli", 41)) == expected


@given(st.text("XYZIN0129 +-*.eE\n#,", max_size=14))
def test_any_text_is_an_observable_or_a_clear_refusal(text):
    try:
        spelled = observable.canonical(text, "pauli", 10)
    except runbench.BadInput as error:
        assert str(error).startswith("--observable: ")
    else:
        assert observable.canonical(spelled, "pauli", 10) == spelled


@pytest.mark.parametrize(
    "text", ["Z1 0.5*Z2", "0,5*Z1", "nan*Z1", "1e999*Z1", "Z1 - Z1", "Z1 +", "ZZ", "N1", "Z1.5", ""]
)
def test_an_ambiguous_observable_is_refused(text):
    with pytest.raises(runbench.BadInput):
        observable.canonical(text, "pauli", 4)


def test_a_file_of_terms_may_be_untidy_and_its_mistakes_have_a_line():
    path = Path("terms.txt")
    path.write_bytes("# energy\r\n\r\n 0.7 x1 y5 \r\n-0.4*Y6\r\n".encode("utf-8-sig"))
    assert specify("tfim", "4x2", observable=path) == specify("tfim", "4x2", observable="0.7*X1 Y5 - 0.4*Y6")
    path.write_text("Z0\nZ8\n")
    with pytest.raises(runbench.BadInput, match=r"terms\.txt, line 2: Z8 is outside"):
        specify("tfim", "4x2", observable=path)


def test_a_product_of_occupation_numbers_counts_double_occupancy():
    from runbench.exact.state_vector import exact_values

    def start_value(state):
        spec = specify("hubbard", "2", 1, {"dt": 0}, observable="N0 N1", initial_state=state)
        return next(exact_values(spec.build()))

    assert [start_value(state) for state in ("1100", "X0 X3", "0000")] == pytest.approx([1, 0, 0])
