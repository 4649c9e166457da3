import json
import math
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import runbench
from helpers import made_up, write
from runbench.records.schema import Record, Step

FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(st.text(), st.lists(st.text()), FINITE, st.integers(0, 2**62))
def test_a_record_survives_storage_on_one_line(note, tags, value, terms):
    assume(math.isfinite(value))
    record = made_up(note=note, tags=tags, steps=0)
    record.steps = [Step(step=1, value=value, terms=terms)]
    assert len(record.line().encode().splitlines()) == 1
    assert Record.model_validate_json(record.line()) == record


def test_results_as_windows_saves_them_load_the_same():
    records = [made_up(side=side, note="é\u2028") for side in (4, 6)]
    text = Path(write("clean.jsonl", records)).read_text()
    Path("untidy.jsonl").write_bytes(text.replace("\n", " \r\n\r\n").encode("utf-8-sig"))
    assert runbench.load("untidy.jsonl") == records


@pytest.mark.parametrize("line", ['{"schema": 4, "point": {}}', made_up(schema=4).line()])
def test_a_newer_format_gets_a_clear_message(line):
    Path("new.jsonl").write_text(line)
    with pytest.raises(runbench.BadInput, match=r"format 4.*upgrade runbench"):
        runbench.load("new.jsonl")


@pytest.mark.parametrize(("field", "bad"), [("label", None), ("total_runtime_s", math.nan), ("status", "fine")])
def test_a_damaged_row_of_another_harness_names_its_line_and_field(field, bad):
    row = {"backend": "ppvm", "label": "QuEra ppvm", "nx": 6.0, "ny": 6, "status": " OK", "num_steps": 2}
    Path("theirs.jsonl").write_text(json.dumps(row))
    assert [(record.size, record.status) for record in runbench.load("theirs.jsonl")] == [("6x6", "ok")]
    Path("theirs.jsonl").write_text(f"{json.dumps(row)}\n{json.dumps(row | {field: bad})}")
    with pytest.raises(runbench.BadInput, match=f"line 2.*{field}"):
        runbench.load("theirs.jsonl")


@pytest.mark.parametrize("foreign", ['{"prompt": "hello"}\n', '{"backend": "ibm_fez", "shots": 8}\n', "not JSON\n"])
def test_another_programs_file_in_a_folder_is_passed_over_with_a_warning(foreign):
    records = [made_up()]
    write("ours.jsonl", records)
    Path("theirs.jsonl").write_text(foreign)
    with pytest.warns(UserWarning, match=r"theirs\.jsonl is not a runbench result file.*passed over"):
        assert runbench.load(".") == records
    with pytest.raises(runbench.BadInput, match="not a runbench result file"):
        runbench.load("theirs.jsonl")
