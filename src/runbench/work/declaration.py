"""How a field of the work is declared. Only the standard library is used, so that `--help` stays quick."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, get_args, get_type_hints


class Role(Enum):
    """What a field changes."""

    PROBLEM = auto()  # the question, and so its true answer
    TRUNCATION = auto()  # how closely the answer is approached
    OPERATION = auto()  # what is timed
    RESOURCE = auto()  # what it is timed on


@dataclass(frozen=True)
class Flag:
    """The option that asks for a field: on the command line, in a campaign file and in `Sweep`."""

    name: str
    metavar: str  # empty for a switch
    help: str
    many: bool = False


Wording = Callable[[Any], str]


@dataclass(frozen=True)
class About:
    """A field's declaration. With only a role and a description, a field is shown as `name=value` everywhere."""

    role: Role
    description: str
    flag: Flag | None = None
    title: Wording | bool = True  # its words in a title; False leaves it out
    slug: Wording | bool = True  # its part of a Bencher name; False leaves it out
    column: Callable[[Any], object] | None = None  # its entry in a row, if that is not the value itself
    identifies: bool = True  # False for a name or a derived field, which tells no work from another
    follows_size: Callable[[Any], bool] | None = None  # given the work: whether it changes along a ladder of sizes
    swept: bool = False  # of a truncation: whether its values stand side by side in one study

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | {"description": self.description}


@dataclass(frozen=True)
class WorkField:
    """A declared field, with its name, type and default."""

    name: str
    kind: Any
    default: Any
    about: About

    def follows_size(self, work: object) -> bool:
        return self.about.follows_size is not None and self.about.follows_size(work)

    def words(self, wording: Wording | bool, value: object) -> str:
        """A title's or a name's part for this value. It is empty for the default, which goes without saying."""
        if wording is False or value == self.default:
            return ""
        if wording is True:
            return f"{self.name}={value}"
        return wording(value)


def declared_in(holder: type) -> tuple[WorkField, ...]:
    """The fields of a class whose attributes are annotated as `Annotated[type, About(...)]`."""
    fields = []
    for name, hint in get_type_hints(holder, include_extras=True).items():
        kind, about = get_args(hint)
        fields.append(WorkField(name, kind, getattr(holder, name, None), about))
    return tuple(fields)
