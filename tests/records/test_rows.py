import csv
import io
import json

import pyarrow.parquet

import runbench
from helpers import made_up

RECORDS = [
    made_up(steps=1, parameters={"dt": 0.05}),
    made_up(steps=1, parameters={"dt": 0.1}, initial_state=[0, 3]),
    made_up(steps=1, parameters={"u": 4.0}, initial_state=[], model="hubbard"),
]
STATES = [None, "X0 X3", "all zeros"]


def test_each_parameter_is_a_column_of_numbers_in_every_row():
    rows = runbench.rows(RECORDS)
    assert [(row["parameter_dt"], row["parameter_u"]) for row in rows] == [(0.05, None), (0.1, None), (None, 4.0)]
    assert len({tuple(row) for row in rows}) == 1


def test_csv_parquet_and_json_tell_initial_states_apart():
    table = csv.DictReader(io.StringIO(runbench.report(RECORDS, "csv").decode()))
    assert [row["initial_state"] or None for row in table] == STATES
    columns = pyarrow.parquet.read_table(io.BytesIO(runbench.report(RECORDS, "parquet"))).to_pydict()
    assert (columns["initial_state"], columns["parameter_u"]) == (STATES, [None, None, 4.0])
    results = json.loads(runbench.report(RECORDS, "json"))["results"]
    assert sorted(map(str, (result["initial_state"] for result in results))) == ["None", "[0, 3]", "[]"]
