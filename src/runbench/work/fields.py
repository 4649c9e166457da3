"""Every field of the work, declared once. Points and records both inherit these classes.

A new field needs a default. Ids leave out a field that is at its default, so it moves no stored id. To hand it to
drivers, add a field of the same name to `Problem` or `Settings`; drivers that do not declare it are then refused.
"""

from functools import cache
from typing import Annotated, Literal

from runbench import units
from runbench.hashing import digest
from runbench.work import wording
from runbench.work.axes import Axis
from runbench.work.declaration import About, Flag, Role, WorkField, declared_in
from runbench.work.quantities import DEFAULT_QUANTITY, QUANTITIES
from runbench.work.truncation import PROPAGATION, THRESHOLD

OPERATIONS = ("build_graph", "propagate", "energy", "gradient")
PICTURES = ("heisenberg", "schrodinger")


def _always(work: object) -> bool:
    return True


class ProblemFields:
    """The question that engines are asked. The fields without a title make up the subject that titles begin with."""

    model: Annotated[
        str,
        About(
            Role.PROBLEM,
            "The model's name, or 'circuit'",
            Flag("model", "NAME", "tfim, xxz, kicked-ising, qaoa, hubbard, random, or a model's file."),
            title=False,
            slug=False,
        ),
    ]
    size: Annotated[
        str,
        About(
            Role.PROBLEM,
            "As --sizes takes it",
            Flag("sizes", "SIZE...", "Such as 6 8 12x4.", many=True),
            title=False,
            slug=False,
            follows_size=_always,
        ),
    ]
    shape: Annotated[
        tuple[int, ...],
        About(Role.PROBLEM, "The size as numbers: a grid's sides, or one count", identifies=False),
    ] = ()
    num_qubits: Annotated[
        int,
        About(Role.PROBLEM, "Or fermionic modes", title=False, slug=False, follows_size=_always),
    ]
    qubits: Annotated[
        list[int] | None,
        About(
            Role.PROBLEM,
            "Where idle qubits were dropped: the user's numbers of those that engines got",
            column=lambda qubits: " ".join(map(str, qubits)),
            identifies=False,
        ),
    ] = None
    register_qubits: Annotated[
        int | None,
        About(Role.PROBLEM, "Where idle qubits were dropped: how many the circuit has", identifies=False),
    ] = None
    family: Annotated[
        Literal["pauli", "majorana"],
        About(Role.PROBLEM, "The kind of string", title=False, slug=False),
    ] = "pauli"
    parameters: Annotated[
        dict[str, float],
        About(
            Role.PROBLEM,
            "The model's, defaults included",
            Flag("set", "KEY=VALUE...", "Model parameters, such as dt=0.1; or a sweep, theta=0:pi/2:17.", many=True),
            title=wording.parameters_title,
            slug=wording.parameters_slug,
        ),
    ] = {}  # noqa: RUF012
    observable: Annotated[
        str | None,
        About(
            Role.PROBLEM,
            "A long one is abridged, and stands whole in problem_file",
            Flag(
                "observable", "TEXT...", "Such as '0.7*X1 Y5 - 0.4*Y6', or a file; or one for each circuit.", many=True
            ),
            title=wording.observable_title,
            slug=lambda text: f"observable={digest(text)[:8]}",
            follows_size=lambda work: work.default_observable or work.ladder is not None,
        ),
    ] = None
    observable_terms: Annotated[
        int | None,
        About(Role.PROBLEM, "How many it has, unless it is a built-in model's own", identifies=False),
    ] = None
    default_observable: Annotated[
        bool,
        About(Role.PROBLEM, "Whether the observable is the model's own", title=False, slug=False),
    ] = True
    initial_state: Annotated[
        list[int] | str | None,
        About(
            Role.PROBLEM,
            "Qubits set to 1, or a letter of 01+-rl for each qubit or one for all; null for the model's own state",
            Flag("initial_state", "STATE", "One of 0 1 + - r l per qubit, qubit 0 first; or 'X0 X3'."),
            title=wording.state_title,
            slug=lambda ones: f"state={digest(ones)[:8]}",
            column=wording.state_text,
        ),
    ] = None
    noise: Annotated[
        dict[str, float],
        About(
            Role.PROBLEM,
            "The probabilities that are not 0, by the keys of --noise",
            Flag("noise", "KEY=P...", "Of depolarizing, dephasing, damping, gate1, gate2; or a sweep.", many=True),
            title=wording.parameters_title,
            slug=lambda noise: f"noise/{wording.parameters_slug(noise)}",
        ),
    ] = {}  # noqa: RUF012
    quantity: Annotated[
        str,
        About(
            Role.PROBLEM,
            "expectation, or autocorrelation: Tr(O(t) O) / Tr(O²)",
            Flag("quantity", "NAME", f"{' or '.join(QUANTITIES)}. Default: {DEFAULT_QUANTITY}."),
            title=str,
            slug=str,
        ),
    ] = DEFAULT_QUANTITY
    circuit: Annotated[
        str | None,
        About(
            Role.PROBLEM,
            "The circuit's name, or its file's",
            Flag("circuit", "FILE...", "OpenQASM 2, OpenQASM 3 or QPY. Several make a ladder.", many=True),
            identifies=False,
        ),
    ] = None
    circuit_hash: Annotated[
        str | None,
        About(
            Role.PROBLEM,
            "Hash of what a circuit, or a model that is not built in, gave",
            title=False,
            slug=False,
            follows_size=lambda work: work.model_hash is not None or work.ladder is not None,
        ),
    ] = None
    ladder: Annotated[
        list[str] | None,
        About(
            Role.PROBLEM,
            "Where several circuits make a ladder: a hash of each with its observable",
            column=digest,
            identifies=False,
        ),
    ] = None
    model_hash: Annotated[
        str | None,
        About(Role.PROBLEM, "Hash of the code of a model that is not built in", title=False, slug=False),
    ] = None
    requested_steps: Annotated[
        int | None,
        About(
            Role.PROBLEM,
            "The steps that were asked for",
            Flag("steps", "N", "Trotter steps, or repetitions of a circuit."),
            title=lambda steps: units.plural(steps, "step"),
            slug=lambda steps: f"steps={steps}",
        ),
    ] = None


class RunFields:
    """How the problem is run."""

    atol: Annotated[
        float | None,
        About(
            Role.TRUNCATION,
            "The threshold on coefficients; 0 for none, and null for an engine that has another setting",
            Flag("atol", "X...", "Coefficient thresholds; 0 turns truncation off.", many=True),
            title=False,
            slug=lambda atol: f"atol={units.threshold(atol)}",
            swept=True,
        ),
    ] = None
    cutoff: Annotated[
        int | None,
        About(
            Role.TRUNCATION,
            "The bound on a string's weight, modes or length, as the model has it",
            Flag("cutoff", "N...", "Pauli weight, modes touched or length; or 'none'.", many=True),
            title=lambda cutoff: f"cutoff {cutoff}",
        ),
    ] = None
    bond_dimension: Annotated[
        int | None,
        About(
            Role.TRUNCATION,
            "The most that a tensor network keeps on a bond",
            Flag("bond_dimension", "N...", "For tensor networks, as --atol is for propagation.", many=True),
            title=False,
            swept=True,
        ),
    ] = None
    truncation: Annotated[
        float | None,
        About(
            Role.TRUNCATION,
            "The value of a setting that is the driver's own",
            Flag(
                "truncation", "NAME=X...", "A setting that a driver declares, such as max_terms=1000 9000.", many=True
            ),
            title=False,
            swept=True,
        ),
    ] = None
    truncated_by: Annotated[
        str | None,
        About(
            Role.TRUNCATION,
            "The engine's setting: atol, bond_dimension, the name of its own, or null for none",
            title=False,
            slug=False,
            swept=True,
        ),
    ] = THRESHOLD
    smaller_is_tighter: Annotated[
        bool,
        About(Role.TRUNCATION, "Of a setting that is the driver's own", identifies=False),
    ] = False
    method: Annotated[
        str,
        About(
            Role.TRUNCATION, "propagation, or the engine's other kind of method", title=False, slug=False, swept=True
        ),
    ] = PROPAGATION
    operation: Annotated[
        str | None,
        About(
            Role.OPERATION,
            "Null for step-by-step propagation",
            Flag("operations", "NAME...", f"Of {', '.join(OPERATIONS)}.", many=True),
            title=str,
            slug=False,
        ),
    ] = None
    pare: Annotated[
        float | None,
        About(
            Role.OPERATION,
            "The threshold at which a functional was pared",
            Flag("pare", "X", "Also time the functionals pared at this threshold."),
            title=lambda pare: f"pared at {units.threshold(pare)}",
            slug=lambda pare: f"pare={units.threshold(pare)}",
        ),
    ] = None
    picture: Annotated[
        str,
        About(
            Role.OPERATION,
            "heisenberg or schrodinger",
            Flag("picture", "NAME...", "heisenberg or schrodinger. Default: both for random.", many=True),
            title=lambda picture: "Schrödinger",
            slug=False,
        ),
    ] = "heisenberg"
    threads: Annotated[
        int | None,
        About(
            Role.RESOURCE,
            "Given to the engine, per rank",
            Flag("threads", "N...", "Counts to sweep, or ENGINE=N. Default: every physical core.", many=True),
        ),
    ] = None
    ranks: Annotated[
        int,
        About(Role.RESOURCE, "MPI ranks", Flag("ranks", "N...", "MPI ranks.", many=True)),
    ] = 1
    keep_cliffords: Annotated[
        bool,
        About(
            Role.RESOURCE,
            "Whether the engine had to take a circuit's Clifford gates as written",
            Flag("keep_cliffords", "", "Hand engines a circuit's Clifford gates as written."),
            title=lambda _: "Cliffords kept",
            slug=lambda _: "keep-cliffords",
        ),
    ] = False
    label: Annotated[
        str | None,
        About(
            Role.RESOURCE,
            "The user's name for this configuration",
            Flag("label", "NAME", "Names this configuration in tables and figures."),
            slug=str,
        ),
    ] = None
    sweep_axes: Annotated[
        tuple[Axis, ...],
        About(
            Role.RESOURCE,
            "What the sweep that it belongs to runs over, as pairs of a field and a name",
            column=lambda axes: " ".join(axis.name for axis in axes),
            identifies=False,
        ),
    ] = ()
    purpose: Annotated[
        Literal["evidence", "replay"] | None,
        About(
            Role.RESOURCE,
            "Null for a run that competes. Else it is evidence for a reference, or replays a one-call run step by step",
            title=False,
        ),
    ] = None


PROBLEM_FIELDS = declared_in(ProblemFields)
RUN_FIELDS = declared_in(RunFields)
FIELDS = PROBLEM_FIELDS + RUN_FIELDS


@cache
def identifying(*roles: Role) -> tuple[WorkField, ...]:
    """The fields of these roles that tell one piece of work from another."""
    return tuple(field for field in FIELDS if field.about.role in roles and field.about.identifies)


def values_of(work: object, fields: tuple[WorkField, ...] = FIELDS) -> dict[str, object]:
    return {field.name: getattr(work, field.name) for field in fields}
