"""What every attribute has: an empty value, options, and a check of what is stored."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from pynamodb.attributes import Attribute

from tablestock.table.errors import Invalid

T = TypeVar("T")


class Options(TypedDict, total=False):
    required: bool
    unique: bool
    # For a new entity: a value, or a function that gives one.
    default: Any
    help_text: str
    validators: Sequence[Callable[[Any], object]]
    # Changed by the application's own operations alone: `import_items --overwrite` keeps it.
    guarded: bool


class Field(Attribute[T]):
    """An attribute that reads as `empty` when a row lacks it."""

    def __init__(self, attr_name: str | None, empty: T, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"{type(self).__name__} has no option {min(unknown)!r}.")
        if not isinstance(attr_name, str | None):
            raise TypeError(f"The stored name is text, not {attr_name!r}. Options are keywords.")
        super().__init__(attr_name=attr_name, null=True, default=empty)
        # What messages call it.
        self.called = attr_name or ""
        self.default_for_new = options.get("default")
        self.required = options.get("required", False)
        self.unique = options.get("unique", False)
        self.help_text = options.get("help_text", "")
        self.validators = tuple(options.get("validators", ()))
        self.guarded = options.get("guarded", False)

    def __set_name__(self, owner: type[Any], name: str) -> None:
        super().__set_name__(owner, name)
        self._name = name
        # A stored name that differs by more than case is one that no reader knows.
        if self.called.lower() != name:
            self.called = name

    if not TYPE_CHECKING:

        def __get__(self, instance, owner):
            # PynamoDB's own takes five times as long, to allow for an attribute of a map.
            if hasattr(owner, "row_key") and instance is not None:
                return instance.attribute_values[self._name]
            return super().__get__(instance, owner)

    def __set__(self, instance: Any, value: T | None) -> None:
        # No write looks at the object, so the new value would be lost without a word.
        if getattr(instance, "_item", None):
            raise AttributeError(
                f"A stored {instance.noun()} cannot be assigned to. "
                "Pass the new value to update or merge."
            )
        super().__set__(instance, value)

    def check(self, value: Any) -> None:
        """Raise `Invalid` unless a value is of this type and within its limits."""

    def validate(self, value: Any) -> None:
        """Raise `Invalid` unless a value may be stored."""
        self.check(value)
        if value in (None, "", (), []):
            if self.required:
                raise Invalid(f"{self.called} cannot be empty.")
            return
        for validator in self.validators:
            try:
                validator(value)
            except ValueError as error:
                raise Invalid(str(error)) from error
            except Exception as error:
                # Django's ValidationError, which this package cannot import.
                if not hasattr(error, "messages"):
                    raise
                raise Invalid(" ".join(error.messages)) from error

    def _expect(self, value: Any, *types: type) -> None:
        # To isinstance, True is an int.
        if not isinstance(value, types) or (isinstance(value, bool) and bool not in types):
            raise Invalid(f"{self.called} takes {types[0].__name__}, not {value!r}.")
