"""Back-tests `runbench predict`: from runs at two or three thresholds, one decade ahead.

Usage: python benchmarks/forecasts.py
"""

from timing import FOLDER, show

import runbench

# Options, and the decade of the threshold that is forecast last. Each looser one that can be is forecast too.
PROBLEMS = (
    ({"sizes": "5x5", "steps": 14}, 7),
    ({"sizes": "9x7", "steps": 22}, 5),
    ({"sizes": "24x1", "steps": 16, "set": "dt=0.15"}, 6),
    ({"sizes": "6x4", "steps": 7, "set": "hx=2.5,dt=0.1"}, 6),
    ({"model": "hubbard", "sizes": 12, "steps": 10, "cutoff": "none"}, 7),
    ({"model": "hubbard", "sizes": 30, "steps": 12, "set": "u=4"}, 6),
    ({"model": "kicked-ising", "steps": 8, "set": "theta=0.3"}, 6),
    ({"model": "kicked-ising", "steps": 6, "set": "theta=0.9"}, 4),
    ({"model": "random", "sizes": 16, "cutoff": "none", "set": "obs_terms=20,num_generators=120"}, 5),
    ({"model": "random", "sizes": 24, "set": "obs_terms=300,num_generators=200"}, 6),
)
FACTORS = {"peak_terms": 2, "peak_rss_bytes": 2, "time_s": 3}


def back_tests(number, options, decade):
    """For each case, by quantity: the forecast and the truth. None where it is refused."""
    thresholds = [float(f"1e-{power}") for power in range(max(1, decade - 3), decade + 1)]
    sweep = runbench.Sweep(atol=thresholds, threads=1, timeout=30, **options)
    records = runbench.run(runbench.Campaign(sweeps=[sweep], output=FOLDER / f"forecast-{number}.jsonl"))
    for truth in records:
        looser = [record for record in records if record.engine == truth.engine and record.atol > truth.atol]
        if truth.status != "ok" or len(looser) < 2:
            continue
        try:
            (forecast,) = runbench.predict(looser, truth.atol)[0].forecasts
        except runbench.BadInput:
            yield None
            continue
        amounts = truth.peak_terms or truth.steps[-1].terms, truth.peak_rss_bytes, truth.time_s
        yield {name: (getattr(forecast, name), amount) for name, amount in zip(FACTORS, amounts, strict=True)}


def is_close(name, forecast, truth):
    return 1 / FACTORS[name] <= forecast.estimate / truth <= FACTORS[name]


if __name__ == "__main__":
    everything = [case for number, problem in enumerate(PROBLEMS) for case in back_tests(number, *problem)]
    cases = list(filter(None, everything))
    show("Cases, and those that were refused", f"{len(everything)}, {len(everything) - len(cases)}")
    for name, factor in FACTORS.items():
        close = sum(is_close(name, *case[name]) for case in cases)
        covered = sum(case[name][0].low <= case[name][1] <= case[name][0].high for case in cases)
        show(
            f"{name}: within a factor of {factor}; inside its range",
            f"{close / len(cases):.0%}; {covered / len(cases):.0%}",
        )
    all_close = sum(all(is_close(name, *case[name]) for name in FACTORS) for case in cases)
    show("All three within their factors", f"{all_close / len(cases):.0%}", "at least 90%")
