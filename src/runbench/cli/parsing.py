"""Lets a list option take several values after one flag, and commands share options."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from runbench.errors import BadOption
from runbench.remote.urls import is_url
from runbench_drivers.places import shipped

_RESULT_SUFFIXES = (".jsonl", ".json", ".toml")


class ListCommand(TyperCommand):
    """Reads `--sizes 4 6` as `--sizes 4 --sizes 6`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags = {flag for option in self.params for flag in option.opts}
        list_flags = {flag for option in self.params if getattr(option, "multiple", False) for flag in option.opts}
        expanded: list[str] = []
        flag = None
        for position, argument in enumerate(args):
            if argument == "--":
                expanded += args[position:]
                break
            if argument.startswith("--") or argument[:2] in (*flags, "-h"):  # "-Z0" and "-3" are values
                name = argument.partition("=")[0]
                flag = name if name in list_flags else None
            elif flag and expanded[-1] != flag:
                if self._is_positional(argument, args):
                    flag = None
                else:
                    expanded.append(flag)
            expanded.append(argument)
        return super().parse_args(ctx, expanded)

    def _is_positional(self, argument: str, args: list[str]) -> bool:
        """After a list option's values, the command's own files are told by their names."""
        positionals = [parameter for parameter in self.params if parameter.param_type_name == "argument"]
        if not positionals:
            return False
        takes_one_file = positionals[-1].nargs == 1
        if takes_one_file and not args[0].startswith("-"):  # and that came first
            return False
        if takes_one_file and os.path.isfile(shipped("settings") / f"{argument}.toml"):  # noqa: PTH113
            return True
        return argument.endswith(_RESULT_SUFFIXES) or is_url(argument) or os.path.isdir(argument)  # noqa: PTH112


def option(help: str, *flags: str, metavar: str | None = None) -> Any:
    return typer.Option(*flags, help=help, metavar=metavar, show_default=False)


Many = list[str] | None
AsJson = Annotated[bool, option("Print JSON.", "--json")]


def with_options_of(*sources: Callable[..., None]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The command receives the options that `sources` declare through its `**` parameter."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        declared = [
            each for function in (command, *sources) for each in inspect.signature(function).parameters.values()
        ]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in declared if each.kind != each.VAR_KEYWORD]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Only what the user typed, so that defaults and settings files show through."""
    return {name: value for name, value in options.items() if value is not None and value != []}


def split(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def positive(name: str, amount: float | None) -> None:
    if amount is not None and not 0 < amount < float("inf"):
        raise BadOption(name, f"it must be a finite number above 0, not {amount}")
