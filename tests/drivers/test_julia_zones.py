"""Which container the Julia drivers time, against a stand-in for their Julia half."""

from types import SimpleNamespace

import pytest

from runbench.verification.probes import asymmetric_problem
from runbench_drivers import Settings
from runbench_drivers.engines.juliamp import JuliaMP
from runbench_drivers.engines.juliapp import JuliaPP

each_driver = pytest.mark.parametrize("kind", [JuliaPP, JuliaMP])


def warmed_up(kind, threads, has_zones=True, zone_terms=100, zone_value=0.5):
    """A run is the name of its container."""
    driver = kind(asymmetric_problem(kind.families[0]), Settings(1e-6, None, kind.cutoffs[0], threads, 2**30))
    driver.collect_garbage = lambda: None
    driver.julia = SimpleNamespace(
        string_type=lambda width: None,
        start=lambda *_: "vector",
        has_zones=lambda: has_zones,
        in_zones=lambda run: "zones",
        with_gates=lambda run, batches: run,
        advance=lambda run: None,
        count_terms={"vector": 100, "zones": zone_terms}.get,
        value={"vector": 0.5, "zones": zone_value}.get,
        native_bytes=lambda run: 0,
    )
    driver.build()
    driver.warm_up()
    return driver


@each_driver
@pytest.mark.parametrize(
    ("threads", "has_zones", "container"), [(1, True, "vector"), (2, False, "vector"), (2, True, "zones")]
)
def test_zones_are_for_several_threads_in_a_library_that_has_them(kind, threads, has_zones, container):
    driver = warmed_up(kind, threads, has_zones)
    assert {driver.run, *driver.runs} == {container}


@each_driver
@pytest.mark.parametrize("fault", [{"zone_terms": 101}, {"zone_value": 0.500001}, {"zone_value": float("nan")}])
def test_zones_that_disagree_with_one_vector_are_never_timed(kind, fault):
    with pytest.raises(RuntimeError, match="where one vector gives 100 and"):
        warmed_up(kind, threads=2, **fault)
