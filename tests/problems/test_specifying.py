from pathlib import Path

import pytest

import runbench
from runbench.problems.specifying import specify


def test_a_file_of_terms_may_be_untidy_and_its_mistakes_have_a_line():
    path = Path("terms.txt")
    path.write_bytes("# energy\r\n\r\n 0.7 x1 y5 \r\n-0.4*Y6\r\n".encode("utf-8-sig"))
    assert specify("tfim", "4x2", observable=path).hash == specify("tfim", "4x2", observable="0.7*X1 Y5 - 0.4*Y6").hash
    path.write_text("Z0\nZ8\n")
    with pytest.raises(runbench.BadInput, match=r"terms\.txt, line 2: Z8 is outside"):
        specify("tfim", "4x2", observable=path)


def test_a_product_of_occupation_numbers_counts_double_occupancy():
    from runbench.exact.state_vector import exact_values

    def start_value(state):
        spec = specify("hubbard", "2", 1, {"dt": 0}, observable="N0 N1", initial_state=state)
        return next(exact_values(spec.build()))

    assert [start_value(state) for state in ("1100", "X0 X3", "0000")] == pytest.approx([1, 0, 0])
