"""What an entity declares besides its attributes: functions of them, and rules."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from tablestock.table.schema.entities import Entity

D = TypeVar("D")
Derivable = str | Callable[..., Any]

# They never change, so nothing has to follow them.
IDS = frozenset({"id", "parent_id"})


class Term:
    """An attribute, or a function that takes attributes by its parameters' names.

    Knowing the names tells which writes can change the result, without running any.
    """

    def __init__(self, source: Derivable) -> None:
        if not (isinstance(source, str) or callable(source)):
            raise TypeError(
                "Give an attribute's name in quotes, or a function such as lambda closed: "
                f"not closed, rather than a {type(source).__name__}."
            )
        self.source = source
        # It is "" for a function.
        self.attribute = source if isinstance(source, str) else ""
        self.names = (
            (source,) if isinstance(source, str) else tuple(inspect.signature(source).parameters)
        )

    def __call__(self, entity: object) -> Any:
        if isinstance(self.source, str):
            return getattr(entity, self.source)
        return self.source(*[getattr(entity, name) for name in self.names])

    def __repr__(self) -> str:
        return self.attribute or f"f({','.join(self.names)})"


def names_in(*terms: Term | None) -> frozenset[str]:
    return frozenset(name for term in terms if term for name in term.names) - IDS


class Rule:
    def __init__(self, holds: Term, message: str, on: str) -> None:
        self.holds = holds
        self.message = message
        self.on = on or holds.names[-1]
        self.names = names_in(holds)


def rule(holds: Callable[..., object], message: str, *, on: str = "") -> Rule:
    """A check across attributes. Its message is shown on the attribute `on`, or else the last."""
    return Rule(Term(holds), message, on)


def members(entity_type: type[Entity], kind: type[D]) -> dict[str, D]:
    """The declarations of one kind on a class and its bases, by name."""
    found = {
        name: value for base in reversed(entity_type.__mro__) for name, value in vars(base).items()
    }
    return {name: value for name, value in found.items() if isinstance(value, kind)}


@cache
def rules(entity_type: type[Entity]) -> tuple[Rule, ...]:
    return tuple(members(entity_type, Rule).values())
