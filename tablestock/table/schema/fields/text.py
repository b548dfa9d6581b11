"""Attributes that are stored as text."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum, EnumType
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import Field, Options, Stored
from tablestock.table.schema.fields.numbers import StoredAs, attr_type_for

Member = TypeVar("Member", bound=Enum)

_USUAL_LENGTH = 250
ITEM_BYTES = 400 * 1024
_UNSTORABLE = re.compile(r"[\ud800-\udfff]")
# One plain address: nothing that a mail header would read as a name, a comment or a second one.
_EMAIL = re.compile(r"""[^\s\x00-\x1f\x7f@<>()\[\],;:"\\]+@(?:[\w-]+\.)+[\w-]{2,}""")


def _label(name: str) -> str:
    return (name[:1].upper() + name[1:]).replace("_", " ")


class Text(Field[str]):
    attr_type = "S"

    def __init__(
        self,
        attr_name: str | None = None,
        *,
        max_length: int | None = None,
        multiline: bool = False,
        choices: Sequence[str] | Mapping[str, str] = (),
        **options: Unpack[Options],
    ) -> None:
        super().__init__(attr_name, "", **options)
        if isinstance(choices, str) or not all(isinstance(choice, str) for choice in choices):
            raise TypeError(
                f"choices is a list of strings, or a dict of them to labels, not {choices!r}."
            )
        self._max_length = max_length
        self.multiline = multiline
        self.choices = tuple(choices)
        self.labels = (
            dict(choices) if isinstance(choices, Mapping) else {it: _label(it) for it in choices}
        )

    @property
    def max_length(self) -> int:
        # Other programs know nothing of our usual limit.
        return self._max_length or (ITEM_BYTES if self.exact else _USUAL_LENGTH)

    if not TYPE_CHECKING:

        def __get__(self, instance, owner):
            # Most attributes are plain text, and a subclass may have its own `deserialize`.
            try:
                stored = instance._view.get(self._stored_name)
            except AttributeError:
                stored = None
            if stored and type(self) is Text and "S" in stored:
                return stored["S"]
            return Field.__get__(self, instance, owner)

    def get_value(self, value: Stored) -> Any:
        # A name such as 1984 that another program stored as a number is still a name.
        return value["N"] if "N" in value else super().get_value(value)

    def check(self, value: Any) -> None:
        self._expect(value, str)
        if len(value) > self.max_length:
            raise Invalid(
                f"{self.called} is too long: {len(value)} characters, at most {self.max_length}."
            )
        if value and self.choices and value not in self.choices:
            raise Invalid(f"{self.called} is one of {', '.join(self.choices)}, not {value!r}.")
        if _UNSTORABLE.search(value):
            raise Invalid(f"{self.called} is not valid Unicode.")


class Email(Text):
    def __init__(self, attr_name: str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(attr_name, max_length=254, **options)

    def check(self, value: Any) -> None:
        super().check(value)
        if value and not _EMAIL.fullmatch(value):
            raise Invalid(f"{self.called} is an address such as name@example.com, not {value!r}.")


class Choice(Field[Member | None]):
    """A member of an enum, stored as the text of its value. It is `None` when not set."""

    def __init__(
        self,
        enum: type[Member],
        attr_name: str | None = None,
        *,
        stored_as: StoredAs = "S",
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(enum, EnumType):
            raise TypeError(f"A Choice takes an enum, not {enum!r}. Or use Text(choices=…).")
        super().__init__(attr_name, None, **options)
        self.enum = enum
        self.attr_type = attr_type_for(stored_as)
        # Django's TextChoices and IntegerChoices bring their own.
        self.labels = {it: str(getattr(it, "label", _label(it.name.lower()))) for it in enum}
        self._members = {str(member.value): member for member in enum}

    def coerce(self, value: Any) -> Any:
        return self._members.get(str(value), value) if type(value) in (str, int) else value

    def get_value(self, value: Stored) -> Any:
        return value.get("S", value.get("N"))

    def serialize(self, value: Member | str | None) -> str | None:
        self.check(member := self.coerce(value))
        return None if member is None else str(member.value)

    def from_json(self, data: Any) -> Member:
        return self.deserialize(str(data))

    def deserialize(self, value: str) -> Member:
        if value not in self._members:
            raise ValueError(f"{value!r} is no {self.enum.__name__}.")
        return self._members[value]

    def check(self, value: Any) -> None:
        if not isinstance(self.coerce(value), self.enum | None):
            raise Invalid(f"{self.called} is one of {', '.join(self._members)}, not {value!r}.")


class TextList(Field[Sequence[str]]):
    """Short texts in a given order, such as tags. It reads as a tuple."""

    attr_type = "L"

    def __init__(
        self,
        attr_name: str | None = None,
        *,
        max_items: int = 20,
        max_length: int = 250,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(attr_name, (), **options)
        self.max_items = max_items
        self.max_length = max_length

    def serialize(self, value: Sequence[str]) -> list[dict[str, str]] | None:
        return [{"S": text} for text in value] if value or self.exact else None

    def coerce(self, value: Any) -> Any:
        return tuple(value) if isinstance(value, list) else value

    def deserialize(self, value: list[dict[str, str]]) -> tuple[str, ...]:
        if not all("S" in member for member in value):
            raise ValueError("The list holds more than text.")
        return tuple(member["S"] for member in value)

    def check(self, value: Any) -> None:
        self._expect(value, list, tuple)
        if len(value) > self.max_items:
            raise Invalid(f"{self.called} has {len(value)} items, at most {self.max_items}.")
        if not value:
            return
        item = Text(f"An item of {self.called}", max_length=self.max_length, required=True)
        for text in value:
            item.validate(text)
