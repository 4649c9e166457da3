"""The Typer layer. Command bodies import what they need, so that `--help` stays quick."""

from __future__ import annotations

import signal
import sys
import warnings
from typing import Annotated

import typer

from runbench.cli import engine_commands, result_commands, run_commands
from runbench.cli.parsing import ListCommand
from runbench.cli.streams import emit, exit_status, explain, say
from runbench.errors import BadInput, FailedMidway, RunbenchWarning
from runbench.garbage import collect_rarely
from runbench.supervision.signals import STOP_SIGNALS

app = typer.Typer(
    name="runbench",
    help="Benchmark Pauli- and Majorana-propagation engines against each other.",
    epilog="Example: runbench scaling --quick",
    context_settings={"help_option_names": ["-h", "--help"]},
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    invoke_without_command=True,
)
for _command, _example in (run_commands.EXAMPLES | engine_commands.EXAMPLES | result_commands.EXAMPLES).items():
    app.command(cls=ListCommand, epilog=f"\b\nExample:\n  runbench {_example}", hidden=not _example)(_command)


@app.callback()
def _root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    if version:
        from importlib.metadata import version as installed

        emit(f"runbench {installed('runbench')}\n")
        raise typer.Exit
    if context.invoked_subcommand is None:
        emit(f"{context.get_help()}\n")


def _leave(number: int, _frame: object) -> None:
    raise SystemExit(128 + number)


def main() -> None:
    collect_rarely()
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _leave)
    warnings.simplefilter("default", RunbenchWarning)
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    try:
        sys.exit(app(prog_name="runbench", standalone_mode=False))
    except typer.TyperException as error:
        say(f"error: {error.format_message()}")
        sys.exit(2)
    except (BadInput, FailedMidway, OSError) as error:
        say(f"error: {explain(error)}")
        sys.exit(exit_status(error))
