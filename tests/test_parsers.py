import json
import math
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import runbench
from helpers import made_up, write
from runbench import units
from runbench.engines.spec import EngineSpec
from runbench.problems import observable
from runbench.problems.spec import specify
from runbench.records.schema import Record, Step
from runbench.verification.probes import asymmetric_problem
from runbench_drivers import Term, wire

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


@given(st.integers(1, 9999), st.sampled_from("KMGT"), st.sampled_from(["", "B", "iB", "b"]))
def test_memory_is_read_in_binary_units(amount, unit, suffix):
    assert units.parse_memory(f" {amount} {unit.lower()}{suffix}") == amount * 1024 ** ("KMGT".index(unit) + 1)


@given(st.floats(1e-30, 1e12))
def test_printed_numbers_keep_three_digits(number):
    assert float(units.significant(number).replace(",", "")) == pytest.approx(number, rel=6e-3)
    assert float(units.threshold(number)) == pytest.approx(number, rel=1e-6)


@given(st.from_regex(r"[a-z]{1,6}(:[a-z]{1,4})?(@(\d\.\d|/[a-z:]{1,5}/python))?", fullmatch=True))
def test_an_engine_spec_prints_as_it_was_typed(text):
    assert str(EngineSpec.parse(text)) == text


@given(
    st.sampled_from(["sizes", "atol", "set", "threads", "cutoff", "memory_limit", "steps", "ranks"]),
    st.text(max_size=8),
)
def test_any_option_text_is_accepted_or_refused_by_name(option, text):
    try:
        sweep = runbench.Sweep(**{option: text})
    except runbench.BadInput as error:
        assert str(error).startswith(f"--{option.replace('_', '-')}: ")
    else:
        assert getattr(sweep, option)


@given(st.text(), st.lists(st.text()), FINITE, st.integers(0, 2**62))
def test_a_record_survives_storage_on_one_line(note, tags, value, terms):
    assume(math.isfinite(value))
    record = made_up(note=note, tags=tags, steps=0)
    record.steps = [Step(step=1, value=value, terms=terms)]
    assert len(record.line().encode().splitlines()) == 1
    assert Record.model_validate_json(record.line()) == record


@pytest.mark.parametrize("family", ["pauli", "majorana"])
def test_a_problem_survives_the_trip_to_the_worker(family):
    problem = asymmetric_problem(family)
    assert repr(wire.decode(wire.encode(problem))) == repr(problem)


def test_results_as_windows_saves_them_load_the_same():
    records = [made_up(side=side, note="é\u2028") for side in (4, 6)]
    text = Path(write("clean.jsonl", records)).read_text()
    Path("untidy.jsonl").write_bytes(text.replace("\n", " \r\n\r\n").encode("utf-8-sig"))
    assert runbench.load("untidy.jsonl") == records


@pytest.mark.parametrize("line", ['{"schema": 2, "point": {}}', made_up(schema=2).line()])
def test_a_newer_format_gets_a_clear_message(line):
    Path("new.jsonl").write_text(line)
    with pytest.raises(runbench.BadInput, match=r"format 2.*upgrade runbench"):
        runbench.load("new.jsonl")


@pytest.mark.parametrize(("field", "bad"), [("label", None), ("total_runtime_s", math.nan), ("status", "fine")])
def test_a_damaged_row_of_another_harness_names_its_line_and_field(field, bad):
    row = {"backend": "ppvm", "label": "QuEra ppvm", "nx": 6.0, "ny": 6, "status": " OK", "num_steps": 2}
    Path("theirs.jsonl").write_text(json.dumps(row))
    assert [(record.size, record.status) for record in runbench.load("theirs.jsonl")] == [("6x6", "ok")]
    Path("theirs.jsonl").write_text(f"{json.dumps(row)}\n{json.dumps(row | {field: bad})}")
    with pytest.raises(runbench.BadInput, match=f"line 2.*{field}"):
        runbench.load("theirs.jsonl")
