import pytest
from hypothesis import given
from hypothesis import strategies as st

from runbench import units


@given(st.integers(1, 9999), st.sampled_from("KMGT"), st.sampled_from(["", "B", "iB", "b"]))
def test_memory_is_read_in_binary_units(amount, unit, suffix):
    assert units.parse_memory(f" {amount} {unit.lower()}{suffix}") == amount * 1024 ** ("KMGT".index(unit) + 1)


@given(st.floats(1e-30, 1e12))
def test_printed_numbers_keep_three_digits(number):
    assert float(units.significant(number).replace(",", "")) == pytest.approx(number, rel=6e-3)
    assert float(units.threshold(number)) == pytest.approx(number, rel=1e-6)
