"""What holds of every search, on seeded races between simulated engines with jagged errors and noisy times."""

import json
import math
import random
import zlib
from itertools import count

import pytest

import runbench
from simulated_engines import START_UP_S, SimulatedEngines, credits

SEEDS = range(12)
NAMES = ("a", "b", "c", "d")


class Race:
    """Up to four engines under up to three rules. All that they do follows from the seed and their places."""

    def __init__(self, seed, names=NAMES):
        self.draw = draw = random.Random(seed)
        self.seed, self.names = seed, names[: draw.randint(2, 4)]
        self.steps = draw.choice([1, 2, 6, 6])
        edges = [10 ** draw.uniform(-5.2, -4.5) for _ in range(3)]
        self.rules = {name: draw.randrange(3) for name in self.names}
        self.edges = {name: edges[rule] for name, rule in self.rules.items()}
        self.speeds = {name: 0.1 * 10 ** draw.uniform(0, 1) for name in self.names}
        self._outputs = count()

    def error(self, point):
        rule = self.rules[point.engine.name]
        jag = 1 + 0.3 * math.sin(9 * math.log(point.atol) + self.seed + rule)
        return 1e-3 * jag * point.atol / self.edges[point.engine.name]

    def noise(self, point):
        place = self.names.index(point.engine.name) if point.engine.name in self.names else 0
        return 1 + zlib.crc32(repr((self.seed, place, point.atol, point.repeat)).encode()) % 100 / 2000

    def engines(self, **changes):
        declared = {name: {"rule": f"rule {rule}"} for name, rule in self.rules.items()}
        options = {"error": self.error, "speeds": self.speeds, "noise": self.noise, "declared": declared}
        return SimulatedEngines(**options | changes)

    def verdict(self, engines=None, **options):
        options = {"engines": list(self.names), "output": f"{next(self._outputs)}-{self.names[0]}.jsonl"} | options
        return (engines or self.engines()).verdict(steps=self.steps, **options)


def essence(verdict):
    return verdict["status"], verdict["ranking"], verdict["winner"], credits(verdict)


@pytest.mark.parametrize("seed", SEEDS)
def test_it_ends_within_its_budget_and_with_time_to_spare_it_ends_in_no_doubt(seed):
    race = Race(seed)
    budget, engines = 10 ** race.draw.uniform(-0.5, 1.3), race.engines()
    race.verdict(engines, budget=budget)
    assert engines.seconds <= budget + START_UP_S + 0.3
    whole = race.verdict()
    assert (whole["status"] in ("won", "tied"), sorted(whole["ranking"])) == (True, list(race.names))
    assert all(run["error"] <= 1e-3 and run["repeats"] >= 2 for run in whole["cheapest"].values())


@pytest.mark.parametrize("seed", SEEDS)
def test_neither_the_order_of_the_records_nor_the_engines_names_change_anything(seed):
    race = Race(seed)
    verdict = race.verdict(output="out.jsonl")
    records = runbench.load("out.jsonl")
    race.draw.shuffle(records)
    assert essence(json.loads(runbench.report(records, "json"))["accuracy"][0]) == essence(verdict)

    renamed = Race(seed, names=("z", "y", "x", "w"))
    name_of = dict(zip(renamed.names, race.names, strict=True))
    status, ranking, winner, settings = essence(renamed.verdict())
    settings = {name_of[name]: setting for name, setting in settings.items()}
    assert (status, list(map(name_of.get, ranking)), name_of.get(winner), settings) == essence(verdict)


@pytest.mark.parametrize("seed", SEEDS)
def test_stopping_anywhere_and_resuming_gives_the_same_verdict(seed):
    race = Race(seed)
    whole = race.engines()
    expected = essence(race.verdict(whole))
    engines = race.engines()
    for last_run in sorted(race.draw.sample(range(len(whole.runs)), 3)):

        def interrupt(last_run=last_run):
            if len(engines.runs) >= last_run:
                raise KeyboardInterrupt

        engines.on_start = interrupt
        with pytest.raises(KeyboardInterrupt):
            race.verdict(engines, output="out.jsonl")
    engines.on_start = lambda: None
    assert essence(race.verdict(engines, output="out.jsonl")) == expected
    assert len(engines.runs) == len(whole.runs)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("newcomer", ["slower", "wrong", "crashing"])
def test_a_slower_or_a_faulty_engine_changes_no_other_engines_credit(seed, newcomer):
    race = Race(seed)
    alone = race.verdict()
    race.rules["new"], race.edges["new"] = race.rules["a"], race.edges["a"]

    def error(point):
        is_wrong = newcomer == "wrong" and point.engine.name == "new" and point.atol < 1e-3
        return race.error(point) + 0.1 * is_wrong

    engines = race.engines(
        error=error,
        speeds=race.speeds | {"new": 40 if newcomer == "slower" else 0.01},
        crashes=lambda point: newcomer == "crashing" and point.engine.name == "new" and point.atol < 1e-4,
    )
    together = engines.verdict(engines=["new", *race.names], steps=race.steps, memory_limit="1G")
    assert {name: credits(together)[name] for name in race.names} == credits(alone)
    assert together["winner"] == alone["winner"]
