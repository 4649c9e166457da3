import math

import pytest

from fake_executor import FakeExecutor
from helpers import qasm_file
from runbench.analysis.titles import describe
from runbench.campaign.spellings import parameters
from runbench.work.wording import exact_number

LONG_SUM = " + ".join(f"Z{site}" for site in range(15))
MANY_ONES = " ".join(f"X{site}" for site in range(15))


def title(**options):
    (record,) = FakeExecutor().run(**options)
    return describe(record)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"initial_state": "X0"}, {"initial_state": "X1"}),
        ({"initial_state": MANY_ONES}, {"initial_state": f"{MANY_ONES} X15"}),
        ({"initial_state": "0" * 16}, {}),
        ({"observable": LONG_SUM}, {"observable": f"{LONG_SUM} + Z15"}),
        ({"set": "dt=0.1"}, {"set": "dt=0.10000001"}),
    ],
)
def test_different_problems_have_different_titles(one, other):
    assert title(sizes=4, **one) != title(sizes=4, **other)


def test_a_circuits_title_changes_with_its_gates_and_not_with_its_layout():
    def titled(body):
        return title(circuit=qasm_file(body), observable="Z0")

    assert titled("rx(0.3) q[0];") == titled("rx( 0.30 ) q[0]; // the same") != titled("rx(0.4) q[0];")


def test_a_title_names_what_is_not_the_default():
    assert (
        title(sizes="3x2", set="hx=pi/2", initial_state="X0 X3", cutoff=4)
        == "tfim 3×2, hx=π/2, from X0 X3, 2 steps, threshold 1e-6, cutoff 4"
    )


@pytest.mark.parametrize("number", [0.1, -3 * math.pi / 32, math.pi, 1234567.0, 0.1 + 0.2, 1e-9, 0.0, 1e300])
def test_a_parameter_is_shown_as_it_can_be_typed(number):
    assert parameters(f"x={exact_number(number)}") == {"x": (number,)}
