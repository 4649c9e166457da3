"""The commands that build a campaign and run it. Values stay text here; `campaign.options` validates them."""

from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer

from runbench.cli.parsing import Many, given, option, with_options_of
from runbench.work.declaration import Role
from runbench.work.fields import FIELDS

One = str | None


def _shared(
    qubit_order: Annotated[
        One, option("left or right: the end of a dense label such as IXZ that is qubit 0.", metavar="END")
    ] = None,
    reference: Annotated[
        One, option("The true value after the last step; for a sweep, a CSV file.", metavar="VALUE")
    ] = None,
    reference_column: Annotated[One, option("That file's column of true values.", metavar="NAME")] = None,
    engines: Annotated[
        Many,
        option(
            "NAME[:VARIANT][@VERSION], a driver's file, or all. Default: the propagation engines.",
            "--engines",
            "--backends",
            metavar="ENGINE...",
        ),
    ] = None,
    timeout: Annotated[One, option("For each point, after warm-up. Default: 300.", metavar="SECONDS")] = None,
    memory_limit: Annotated[One, option("Such as 8G. Default: three quarters of the total.", metavar="SIZE")] = None,
    repeats: Annotated[One, option("Interleaved repeats of each point. Default: 1.", metavar="N")] = None,
    jobs: Annotated[One, option("Points side by side on separate cores. Default: 1.", metavar="N")] = None,
    skip_after_fail: Annotated[
        bool | None, option("Skip harder points once an engine hits a limit. Default: on.")
    ] = None,
    retry: Annotated[bool | None, option("Run failed points again.", "--retry")] = None,
    tag: Annotated[Many, option("Tags to filter records by.", metavar="TAG...")] = None,
    note: Annotated[One, option("Stored in each record.", metavar="TEXT")] = None,
    output: Annotated[
        Path | None,
        option(
            "A JSONL file or -; with --slurm a folder. Default: in results/local/.", "--output", "-o", metavar="PATH"
        ),
    ] = None,
    slurm: Annotated[Path | None, option("Submit to a cluster, as this profile says.", metavar="PROFILE")] = None,
    mirror: Annotated[One, option("Also copy each record there, as to s3://bucket/prefix.", metavar="URL")] = None,
    quick: Annotated[bool | None, option("Shrink the defaults to under a minute.", "--quick")] = None,
    plot: Annotated[bool | None, option("Draw figures beside the output. Default: on.")] = None,
    dry_run: Annotated[bool, option("Show the plan and run nothing.", "--dry-run")] = False,
    as_json: Annotated[bool, option("Print JSON instead of tables.", "--json")] = False,
) -> None: ...


def _settings(
    settings: Annotated[Path | None, option("A campaign file; flags override it.", metavar="FILE")] = None,
) -> None: ...


def _accuracy(
    target_error: Annotated[One, option("The error to reach. Default: 1e-3.", metavar="X")] = None,
    budget: Annotated[One, option("For the whole search. Default: 600.", metavar="SECONDS")] = None,
) -> None: ...


def _work(*roles: Role) -> Callable[..., None]:
    """A function that declares the flag of each field with one of these roles."""
    parameters = []
    for field in FIELDS:
        flag = field.about.flag
        if flag and field.about.role in roles:
            annotation = Annotated[Many if flag.many else One, option(flag.help, metavar=flag.metavar)]  # type: ignore[valid-type]
            if not flag.metavar:
                annotation = Annotated[bool | None, option(flag.help, f"--{flag.name.replace('_', '-')}")]
            parameters.append(Parameter(flag.name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))

    def declared() -> None: ...

    declared.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return declared


_problem = _work(Role.PROBLEM, Role.TRUNCATION, Role.RESOURCE)
_ops = _work(Role.OPERATION)


def _start(dry_run: bool, as_json: bool, settings: Path | None, **flags: Any) -> None:
    from runbench.campaign.settings import build_campaign
    from runbench.cli.campaigning import carry_out

    raise typer.Exit(carry_out(build_campaign(settings, given(flags)), dry_run, as_json))


@with_options_of(_settings, _problem, _shared)
def scaling(**flags: Any) -> None:
    """Time and memory over a ladder of sizes."""
    _start(command="scaling", **flags)


@with_options_of(_settings, _problem, _shared)
def depth(**flags: Any) -> None:
    """Time, memory, terms and value step by step, at one size."""
    _start(command="depth", **flags)


@with_options_of(_accuracy, _settings, _problem, _shared)
def accuracy(**flags: Any) -> None:
    """Search for the engine that reaches a target error soonest."""
    _start(command="accuracy", **flags)


@with_options_of(_ops, _settings, _problem, _shared)
def ops(**flags: Any) -> None:
    """Time build_graph, propagate, energy and gradient."""
    _start(command="ops", **flags)


@with_options_of(_problem, _shared, _accuracy, _ops)
def run(
    file: Annotated[Path, typer.Argument(help="A campaign file, or a shipped campaign's name.")], **flags: Any
) -> None:
    """Run a campaign file, with any flags on top."""
    _start(settings=file, **flags)


def slurm_task(folder: Path, node_class: str, index: int) -> None:
    """Run one array task. Batch scripts call this."""
    from runbench.cli.campaigning import run_slurm_task

    raise typer.Exit(run_slurm_task(folder, node_class, index))


def slurm_merge(folder: Path) -> None:
    """Merge and plot what the tasks wrote. Batch scripts call this."""
    from runbench.cli.campaigning import merge_slurm_tasks

    merge_slurm_tasks(folder)


EXAMPLES: dict[Callable[..., None], str] = {
    scaling: "scaling --sizes 4 6 --steps 10 --repeats 3",
    depth: "depth --model hubbard --sizes 10 --steps 8",
    accuracy: "accuracy --sizes 4 --steps 12 --target-error 1e-3",
    ops: "ops --quick --pare 1e-6 --label main",
    run: "run study-hubbard --steps 5",
    slurm_task: "",
    slurm_merge: "",
}
