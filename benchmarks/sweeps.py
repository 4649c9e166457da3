"""How planning a sweep grows with its values.

Usage: python benchmarks/sweeps.py
"""

from functools import partial
from time import perf_counter

from timing import FOLDER, in_turns, show, wall
from timing import runbench as command

import runbench

CIRCUIT = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[20];\n' + "rx(0.3) q;\ncx q[0],q[1];\n" * 200


def cases(count):
    table = FOLDER / f"true-{count}.csv"
    table.write_text("dt,value\n" + "".join(f"{index / (count - 1)!r},0.5\n" for index in range(count)))
    (FOLDER / "c.qasm").write_text(CIRCUIT)
    return {
        "a parameter": {"model": "kicked-ising", "set": f"theta=0:pi/2:{count}"},
        "a parameter, with true values": {"sizes": "6", "set": f"dt=0:1:{count}", "reference": str(table)},
        "a circuit's noise": {"circuit": str(FOLDER / "c.qasm"), "observable": "Z0", "noise": f"gate2=0:0.1:{count}"},
    }


def through_api(kind, options):
    sweep = runbench.Sweep(command=kind, engines="ppvm", **options)
    start = perf_counter()
    runbench.plan(runbench.Campaign(sweeps=[sweep], output=FOLDER / "none.jsonl"))
    return perf_counter() - start


def through_command(kind, options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    return wall(command(kind, *flags, "--engines", "ppvm", "--dry-run"))


if __name__ == "__main__":
    few, many = cases(1_000), cases(10_000)
    for name in few:
        for kind, plan in (("depth", through_api), ("depth", through_command), ("accuracy", through_api)):
            small, large = in_turns(3, partial(plan, kind, few[name]), partial(plan, kind, many[name]))
            what = f"{kind} over {name}, {plan.__name__.replace('_', ' ')}"
            show(what, f"{large:.2f} s / {small:.2f} s = {large / small:.1f}", "at most 12")
