"""Back-tests `runbench predict`: from runs at two or three thresholds, one decade ahead.

Usage: python benchmarks/forecasts.py
"""

from timing import FOLDER, show

import runbench

# Options, and the decade of the threshold that is forecast last. Each looser one that can be is forecast too.
PROBLEMS = (
    ({"sizes": "4x5", "steps": 13}, 6),
    ({"sizes": "8x8", "steps": 18, "set": "j=1.2"}, 5),
    ({"sizes": "30x1", "steps": 12, "set": "dt=0.18"}, 5),
    ({"sizes": "5x5", "steps": 6, "set": "hx=2,dt=0.12"}, 6),
    ({"model": "hubbard", "sizes": 16, "steps": 9, "cutoff": "none", "set": "u=2.5"}, 6),
    ({"model": "hubbard", "sizes": 40, "steps": 14}, 6),
    ({"model": "kicked-ising", "steps": 10, "set": "theta=0.2"}, 6),
    ({"model": "kicked-ising", "steps": 7, "set": "theta=0.55"}, 4),
    ({"model": "random", "sizes": 20, "cutoff": "none", "set": "obs_terms=10,num_generators=150,seed=1"}, 4),
    ({"model": "random", "sizes": 32, "set": "obs_terms=1000,num_generators=300,seed=2"}, 6),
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
