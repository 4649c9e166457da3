"""A small problem for each ability, whose exact result a driver must reproduce before it is timed with it."""

from __future__ import annotations

import random
from collections.abc import Sequence
from math import cos, pi, sin
from typing import NamedTuple

from runbench.engines.abilities import Needs
from runbench.engines.engine import Engine
from runbench.problems.questions import with_noise
from runbench.work.quantities import DEFAULT_QUANTITY, QUANTITIES, quantity_of
from runbench.work.truncation import BOND_DIMENSION
from runbench_drivers.channels import NOISES
from runbench_drivers.problem import Clifford, Gate, Group, Problem, Rotation, Term


class _Reach(NamedTuple):
    """Two axes. The first takes the observable just inside a cutoff, and the second takes that string just outside."""

    family: str
    bound: int
    inside: Rotation
    outside: Rotation


# The Majorana strings have paired modes, so that no kind of cutoff passes for another.
_REACHES = {
    "weight": _Reach("pauli", 2, Rotation("XX", (0, 1), 0.9), Rotation("ZX", (1, 2), 0.7)),
    "support": _Reach("majorana", 3, Rotation("", (1, 2, 4, 5), 0.9), Rotation("", (2, 6, 8, 9), 0.7)),
    "unpaired": _Reach("majorana", 2, Rotation("", (1, 2, 4, 5), 0.9), Rotation("", (2, 3, 6, 8), 0.7)),
    "length": _Reach("majorana", 4, Rotation("", (1, 2, 4, 6), 0.9), Rotation("", (2, 3, 5, 7), 0.7)),
}
_STRENGTHS = {"depolarizing": 0.07, "dephasing": 0.11, "damping": 0.17, "gate1": 0.03, "gate2": 0.05}
_BASES = "XYXYZ"  # with the occupied qubits 0 and 3: -, r, +, l and 0


class Cutoff(NamedTuple):
    """A bound on strings, and what it bounds."""

    kind: str
    bound: int


class Probe(NamedTuple):
    """A problem and how to run it."""

    name: str
    problem: Problem
    cutoff: Cutoff | None = None
    operation: str | None = None
    picture: str = "heisenberg"
    ranks: int = 1
    truncation: float | None = None  # the value of the driver's setting, if that is no threshold
    values: tuple[float, ...] | None = None  # after each step, where truncation makes them differ from the exact ones
    quantity: str = DEFAULT_QUANTITY


# For each further field of `Problem` and `Settings` that a driver may honour.
FIELD_PROBES: dict[str, Probe] = {}


def probes_for(needs: Needs) -> list[Probe]:
    """Return a probe for each ability in `needs`, after the plain one that every driver takes."""
    plain = Probe(needs.family, asymmetric_problem(needs.family))
    # Another operation, or several ranks, could get a quantity wrong in its own way.
    asked = _asking_for(needs.quantity, plain)
    probes = [plain, *_question_probes(plain, asked, needs)]
    if needs.cutoff_kind:
        probes.append(_cutoff_probe(needs.cutoff_kind))
    if needs.bond_dimension:
        probes += _bond_dimension_probes(needs.operator_in_bonds)
    # The propagate operation is the driver's plain stepping, which the first probe covers.
    if needs.operation not in (None, "propagate") or needs.picture != "heisenberg":
        name = f"{asked.name}, {needs.operation}, {needs.picture}"
        probes.append(asked._replace(name=name, operation=needs.operation, picture=needs.picture))
    if needs.mpi:
        probes.append(asked._replace(name=f"{asked.name}, two ranks", ranks=2))
    return probes + [FIELD_PROBES[name] for name in needs.further_fields if name in FIELD_PROBES]


def declared_probes(engine: Engine) -> list[Probe]:
    """For all that the driver declares but MPI, which only some builds have."""
    cases = [Needs(family) for family in engine.families]
    for kind in engine.cutoffs:
        if kind in _REACHES and _REACHES[kind].family in engine.families:
            cases.append(Needs(_REACHES[kind].family, cutoff_kind=kind))
    for picture in engine.pictures:
        for operation in engine.operations:
            cases.append(Needs(engine.families[-1], operation=operation, picture=picture))
    for family in engine.families:
        cases += [Needs(family, quantity=quantity) for quantity in engine.quantities if quantity in QUANTITIES]
    if "pauli" in engine.families:
        noise = tuple(key for key in NOISES if key in engine.noises)
        cases += [Needs("pauli", noise=noise), Needs("pauli", product_state=engine.product_states)]
    has_bonds = engine.truncation == BOND_DIMENSION
    cases.append(Needs(engine.families[0], bond_dimension=has_bonds, operator_in_bonds=engine.operator_in_bonds))
    cases.append(Needs(engine.families[0], further_fields=engine.honours))
    return list({probe.name: probe for needs in cases for probe in probes_for(needs)}.values())


def _asking_for(quantity: str, probe: Probe) -> Probe:
    """Return the probe with this quantity as its value. It is named for the quantity if that changes anything."""
    asked = probe._replace(problem=quantity_of(quantity).probe(probe.problem), quantity=quantity)
    return probe if asked == probe else asked._replace(name=f"{probe.name}, {quantity}")


def _question_probes(plain: Probe, asked: Probe, needs: Needs) -> list[Probe]:
    """Probe noise, state and quantity each alone, so that a fault has a name; then together, since order counts."""
    problem, probes = plain.problem, []
    for key in needs.noise:
        probes.append(Probe(f"{key} noise", _noisy(problem, [key])))
        probes.append(Probe(f"{key} noise at Clifford angles", _noisy(_with_quarter_turns(problem), [key])))
    names = [f"{', '.join(needs.noise)} noise"] if needs.noise else []
    together = _noisy(problem, needs.noise)
    if needs.product_state:
        names.append("product state")
        probes.append(Probe(names[-1], problem._replace(bases=_BASES)))
        together = together._replace(bases=_BASES)
    if asked != plain:
        names.append(asked.name)
        probes.append(asked)
    if len(names) > 1 or len(needs.noise) > 1:
        probes.append(Probe(" with ".join(names), quantity_of(asked.quantity).probe(together), quantity=asked.quantity))
    return probes


def _noisy(problem: Problem, keys: Sequence[str]) -> Problem:
    noise = {key: _STRENGTHS[key] for key in keys}
    return problem._replace(gates=with_noise(problem.gates, noise, range(problem.num_qubits)))


def _with_quarter_turns(problem: Problem) -> Problem:
    """Engines take short cuts at exactly ±π/2, where a rotation moves a string and changes its weight."""
    edges = [Rotation("ZZ", (site, site + 1), (-1) ** site * pi / 2) for site in range(problem.num_qubits - 1)]
    kicks = [Rotation("X", (site,), 0.4 + 0.2 * site) for site in range(problem.num_qubits)]
    return problem._replace(gates=(*kicks, *edges, Rotation("Y", (2,), pi)), steps=3)


def _cutoff_probe(kind: str) -> Probe:
    """Step 1 makes a string beyond the cutoff, which step 2 would fold back into the value.

    No string is diagonal but the observable, and a cut after each gate or after each step gives the same values. So
    the probe holds for every truncation rule, and fails a cutoff that is too loose or too tight.
    """
    family, bound, inside, outside = _REACHES[kind]
    observable = Term("Z", (0,), 1.0) if family == "pauli" else Term("", (0, 1), -1.0)
    problem = Problem(family, 5, (inside._replace(angle=-inside.angle), outside, inside), 2, (observable,))
    values = tuple(cos(inside.angle) ** 2 + sin(inside.angle) ** 2 * cos(outside.angle) ** step for step in (1, 2))
    return Probe(f"{family}, {kind} cutoff", problem, Cutoff(kind, bound), values=values)


def _bond_dimension_probes(operator_in_bonds: str | None) -> list[Probe]:
    """Return bonds that must cut an entangled pair in a known way, and one that must lose nothing on a tree.

    The pair's state is c|00> - is|11>, of which a bond of 1 keeps the first half. Its density matrix has the singular
    values c², cs, cs and s², so any bond below 4 drops |11><11|. Each step splits the observable into Z0 and the
    larger Y0 X1, or the reverse, so a bond of 1 keeps the part that has been turned each time.
    """
    pair = Problem("pauli", 2, (Rotation("XX", (0, 1), 0.9),), 1, (Term("Z", (0,), 1.0),))
    turns = [("XY", (0, 1)), ("ZX", (1, 2)), ("YY", (2, 3)), ("XZ", (2, 4)), ("Y", (1,)), ("X", (4,)), ("Z", (3,))]
    gates = tuple(Rotation(letters, sites, 0.5 + 0.13 * index) for index, (letters, sites) in enumerate(turns))
    tree = asymmetric_problem("pauli")._replace(gates=gates, steps=3)

    def at(bond: int, problem: Problem, values: tuple[float, ...] | None = None) -> Probe:
        return Probe(f"bond dimension {bond}", problem, truncation=bond, values=values)

    if operator_in_bonds is None:
        return [at(1, pair, (1.0,)), at(4, tree)]
    if operator_in_bonds == "state":
        return [at(1, pair, (1.0,)), at(3, pair, (1.0,)), at(4, pair), at(16, tree)]
    twice = pair._replace(steps=2)
    return [at(1, twice, (0.0, -(sin(0.9) ** 2))), at(2, twice), at(16, tree)]


def asymmetric_problem(family: str, seed: int = 0) -> Problem:
    """It has no symmetry that could hide a reversed, mirrored or mis-signed translation."""
    draw = random.Random(seed)

    def turn(letters: str, *sites: int) -> Rotation:
        return Rotation(letters, sites, (0.2 + 1.1 * draw.random()) * (1 if draw.random() < 0.6 else -1))

    gates: tuple[Gate, ...]
    observable: tuple[Term, ...]
    if family == "pauli":
        gates = (
            turn("X", 0), Clifford("h", (1,)), turn("ZZ", 0, 1), turn("Y", 2), Clifford("cx", (3, 1)),
            Clifford("s", (2,)), turn("XX", 2, 4), turn("Z", 4), Clifford("sx", (0,)), Clifford("cz", (0, 3)),
            turn("YY", 1, 3), Clifford("y", (4,)), turn("XZY", 0, 2, 3), Clifford("sdg", (1,)),
            Clifford("swap", (1, 4)), Group((turn("XY", 1, 2), turn("YX", 1, 2))), Clifford("x", (3,)),
            Clifford("sxdg", (2,)), turn("X", 3), Clifford("cx", (0, 4)), Clifford("z", (0,)), turn("Y", 4),
        )  # fmt: skip
        # With fewer terms some gates would not reach the value, which is all that some drivers report.
        observable = (
            Term("XY", (1, 4), 0.7), Term("Y", (0,), -0.4), Term("ZZX", (0, 2, 3), 0.25), Term("Z", (3,), 0.6),
            Term("XZ", (0, 4), -0.3), Term("YY", (2, 3), 0.45), Term("ZXX", (1, 2, 4), 0.35),
        )  # fmt: skip
    else:
        hop = turn("", 0, 5)
        gates = (
            turn("", 1, 2), Group((hop, Rotation("", (1, 4), -hop.angle))), turn("", 0, 3, 6, 9), turn("", 4, 5),
            turn("", 2, 3, 4, 7), turn("", 7, 8), turn("", 0, 1, 2, 5, 6, 8), turn("", 3, 9), turn("", 6, 7, 8, 9),
        )  # fmt: skip
        observable = (Term("", (2, 3), 0.7), Term("", (0, 1, 4, 9), -0.4), Term("", (1, 2, 3, 5, 6, 7), 0.25))
    return Problem(family, 5, gates, 2, (Term("", (), 0.5), *observable), occupied=(0, 3))
