"""What can go wrong, in words that a page or a command can show as they are."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tablestock.table.schema.entities import Entity


class TableError(Exception):
    """The root of every error that the backend raises."""


class Invalid(TableError):
    """The input cannot be used: a bad ID, value, cursor or file."""

    # What is wrong with each attribute at fault.
    fields: Mapping[str, str] = {}

    @classmethod
    def of(cls, fields: Mapping[str, str]) -> Invalid:
        error = cls(" ".join(fields.values()))
        error.fields = fields
        return error


class TooLarge(Invalid):
    """A transaction passes DynamoDB's 100 rows or 4 MB. Nothing was written."""


class Unavailable(TableError):
    """The table did not answer in time. It is safe to try again."""


class Busy(Unavailable):
    """Another transaction holds one of the rows. Nothing was written."""


class NeedsUpgrade(Unavailable):
    """The stored rows have not been brought up to a declaration yet."""


class Misconfigured(Unavailable):
    """The table cannot be used until an operator acts: a setting, a permission, the disk."""


class TableMissing(Misconfigured):
    """The table named in the settings does not exist."""


class Refused(TableError):
    """One entity was not in the state that a call needed, so nothing was written.

    `current` is that entity as it is stored now. `failures` holds every refusal of the same
    transaction, this one first.
    """

    reason = "was refused"
    # For a taken unique value or a missing reference: what is wrong with which attribute.
    fields: Mapping[str, str] = {}

    def __init__(
        self,
        entity_type: type[Entity],
        ids: tuple[str, ...],
        current: Entity | None = None,
        reason: str = "",
    ) -> None:
        super().__init__(entity_type, ids, current, reason)
        self.entity_type = entity_type
        self.ids = ids
        self.current = current
        self.reason = reason or self.reason
        self.failures: tuple[Refused, ...] = (self,)

    def __str__(self) -> str:
        key = self.entity_type.key
        owner = f" of “{self.ids[0]}”" if key.parent and len(self.ids) > 1 else ""
        ids = " / ".join(self.ids[1:] if owner else self.ids)
        # Nobody knows an automatic ID.
        name = self.current if self.current and key.auto_id else ids
        return f"The {self.entity_type.noun()} “{name}”{owner} {self.reason}."


class NotFound(Refused):
    reason = "does not exist"


class AlreadyExists(Refused):
    reason = "already exists"
    # The stored row was created from this same object, or with this same token.
    repeated = False


class Conflict(Refused):
    reason = "was changed by someone else"


class InUse(Refused):
    """Other rows depend on the entity, so it cannot be deleted."""

    reason = "is in use"
