import runbench
from helpers import made_up, write


def test_of_several_attempts_ok_wins_then_steps_then_the_earlier_file_then_the_newest():
    def winner(*files):
        (record,) = runbench.load(*(write(f"{index}.jsonl", records) for index, records in enumerate(files)))
        return record.note

    def attempt(note, day=1, **fields):
        return made_up(note=note, started_utc=f"2027-01-0{day}", **fields)

    assert winner([attempt("a", status="interrupted")], [attempt("b", steps=1)]) == "b"
    assert winner([attempt("a", status="timeout", steps=2)], [attempt("b", status="crashed", steps=3)]) == "b"
    assert winner([attempt("a")], [attempt("b", day=2)]) == "a"
    assert winner([attempt("a", day=2), attempt("b")]) == "a"
    assert winner([attempt("a", status="unavailable", steps=0, engine_version=None), attempt("b")]) == "b"
