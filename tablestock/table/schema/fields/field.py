"""What every attribute has: an empty value, options, checks, and its stored and JSON forms."""

import base64
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from pynamodb.attributes import Attribute, MapAttribute
from pynamodb.exceptions import AttributeDeserializationError
from pynamodb.expressions.operand import Path
from pynamodb.expressions.update import RemoveAction, SetAction

from tablestock.table.errors import Invalid

T = TypeVar("T")
# One value as DynamoDB's API spells it, such as {"N": "50"}.
Stored = dict[str, Any]

NULL: Stored = {"NULL": True}
UNREADABLE = (AttributeDeserializationError, ValueError, ArithmeticError)


class Options(TypedDict, total=False):
    required: bool
    unique: bool
    # For a new entity: a value, or a function that gives one.
    default: Any
    help_text: str
    validators: Sequence[Callable[[Any], object]]
    # Changed by the application's own operations alone: `import_items --overwrite` keeps it.
    guarded: bool
    # Only code can read it: it stays out of JSON, pages and messages.
    secret: bool
    # `None` is stored as NULL, rather than as no attribute.
    none_as_null: bool


class Field(Attribute[T]):
    """An attribute that reads as `empty` when a row lacks it."""

    # On somebody else's table, where absent, NULL, False and an empty list all differ.
    exact = False

    def __init__(
        self, attr_name: str | None, empty: T | Callable[[], T], **options: Unpack[Options]
    ) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"{type(self).__name__} has no option {min(unknown)!r}.")
        if not isinstance(attr_name, str | None):
            raise TypeError(f"The stored name is text, not {attr_name!r}. Options are keywords.")
        super().__init__(attr_name=attr_name, null=True, default=empty)
        # A part of a key is stored as an attribute too only if it is given a name to have.
        self.named = attr_name is not None
        # What messages call it.
        self.called = attr_name or ""
        self.default_for_new = options.get("default")
        self.required = options.get("required", False)
        self.unique = options.get("unique", False)
        self.help_text = options.get("help_text", "")
        self.validators = tuple(options.get("validators", ()))
        self.guarded = options.get("guarded", False)
        self.secret = options.get("secret", False)
        self.none_as_null = options.get("none_as_null", False)

    def __set_name__(self, owner: type[Any], name: str) -> None:
        super().__set_name__(owner, name)
        self._name, self._stored_name = name, self.attr_name
        # A stored name that differs by more than case is one that no reader knows.
        if self.called.lower() != name:
            self.called = name

    if not TYPE_CHECKING:

        def __get__(self, instance, owner):
            # PynamoDB's own takes five times as long.
            try:
                row, values = instance._view, instance.attribute_values
            except AttributeError:
                # It is asked of the class, or is a member of a map.
                return super().__get__(instance, owner)
            if (name := self._name) in values:
                return values[name]
            stored = row.get(self._stored_name)
            if stored and self.attr_type in stored:
                # The usual case of `read`, whose two calls would be half of the cost.
                try:
                    value = values[name] = self.deserialize(stored[self.attr_type])
                    return value
                except UNREADABLE:
                    pass
            value = self.read(stored)
            # A new entity holds only what it was given.
            if row:
                values[name] = value
            return value

    def __set__(self, instance: Any, value: T | None) -> None:
        # No write looks at the object, so the new value would be lost without a word.
        if getattr(instance, "_item", None):
            raise AttributeError(
                f"A stored {instance.noun()} cannot be assigned to. "
                "Pass the new value to update or merge."
            )
        getattr(instance, "verbatim", {}).pop(self.attr_name, None)
        super().__set__(instance, self.coerce(value))

    @property
    def empty(self) -> Any:
        return self.default() if callable(self.default) else self.default

    def coerce(self, value: Any) -> Any:
        """A value that was given in another accepted form, as it will be read back."""
        return value

    def read(self, stored: Stored | None) -> Any:
        """The value in a row. One that is absent, NULL or unreadable reads as empty."""
        if stored:
            # Not `suppress`, which would cost more than the reading does.
            try:
                return self.deserialize(self.get_value(stored))
            except UNREADABLE:
                pass
        return self.empty

    def readable(self, stored: Stored | None) -> bool:
        """Whether `read` tells the truth about it."""
        try:
            if stored and "NULL" not in stored:
                self.deserialize(self.get_value(stored))
        except UNREADABLE:
            return False
        return True

    def stored(self, value: Any) -> Stored | None:
        """What a row holds for this value, or `None` for no attribute."""
        if value is None:
            return NULL if self.none_as_null else None
        serialized = self.serialize(value)
        return None if serialized is None else {self.attr_type: serialized}

    def set(self, value: Any) -> SetAction | RemoveAction:
        # PynamoDB's own guesses at lists and maps. Its expressions all have `serialize`.
        if hasattr(value, "serialize"):
            return super().set(value)
        path, stored = Path([*self.attr_path]), self.stored(value)
        return path.remove() if stored is None else path.set(stored)

    def key_text(self, value: Any) -> str:
        """The value as a part of a key."""
        return str(self.serialize(value))

    def from_key_text(self, text: str) -> Any:
        """The value that `key_text` gave this for, or `ValueError`."""
        return self.deserialize(text)

    def to_json(self, value: Any) -> Any:
        return plain(value)

    def from_json(self, data: Any) -> Any:
        """The value that `to_json` gave this for. It may raise `ValueError` or `TypeError`."""
        return data

    def check(self, value: Any) -> None:
        """Raise `Invalid` unless a value is of this type and within its limits."""

    def validate(self, value: Any) -> None:
        """Raise `Invalid` unless a value may be stored."""
        try:
            self._validate(self.coerce(value))
        except Invalid as error:
            # Messages reach pages and logs, and most of them quote the value.
            if self.secret and value and any(it in str(error) for it in (str(value), repr(value))):
                raise Invalid(f"{self.called} cannot take that value.") from None
            raise

    def _validate(self, value: Any) -> None:
        if value is not None or not (self.exact or self.none_as_null):
            self.check(value)
        if value in (None, "", (), [], {}, frozenset()):
            if self.required:
                raise Invalid(f"{self.called} cannot be empty.")
            return
        for validator in self.validators:
            try:
                validator(value)
            except ValueError as error:
                raise Invalid(str(error)) from error
            except _django_errors() as error:
                raise Invalid(" ".join(error.messages)) from error

    def _expect(self, value: Any, *types: type) -> None:
        # To isinstance, True is an int.
        if not isinstance(value, types) or (isinstance(value, bool) and bool not in types):
            raise Invalid(f"{self.called} takes {types[0].__name__}, not {value!r}.")


def _django_errors() -> tuple[type[Any], ...]:
    """This package imports no Django, but a validator that raises its error has."""
    exceptions = sys.modules.get("django.core.exceptions")
    return (exceptions.ValidationError,) if exceptions else ()


def is_secret(attribute: Attribute[Any]) -> bool:
    return isinstance(attribute, Field) and attribute.secret


def plain(value: Any) -> Any:
    """A value as `json.dumps` takes it. Decimals are text, so that they stay exact."""
    match value:
        case Enum():
            return plain(value.value)
        case Decimal():
            return format(value, "f")
        case date():
            return value.isoformat()
        case bytes():
            return base64.b64encode(value).decode()
        case MapAttribute():
            return plain(value.as_dict())
        case tuple() if hasattr(value, "_asdict"):
            return plain(value._asdict())
        case Mapping():
            return {name: plain(member) for name, member in value.items()}
        case set() | frozenset():
            return plain(sorted(value))
        case list() | tuple():
            return [plain(member) for member in value]
    return value
