"""An attribute that holds another entity's ID."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Unpack

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import Field, Options

# `Entity` is made of fields, so it cannot be named here.
EntityType = type[Any]


class Reference(Field[str]):
    """The ID of an independent entity that exists, or "". A function can name a later class.

    `within` names the attributes, such as a tenant, that the target must share with the owner.
    """

    attr_type = "S"

    def __init__(
        self,
        target: EntityType | Callable[[], EntityType],
        attr_name: str | None = None,
        *,
        on_delete: Literal["protect", "cascade", "clear"] = "protect",
        within: str | Sequence[str] | Mapping[str, str] = (),
        **options: Unpack[Options],
    ) -> None:
        if not callable(target):
            raise TypeError(
                f"A Reference takes an entity class, not {target!r}. For a class that is declared "
                "later, or this one, pass a function: Reference(lambda: Comment)."
            )
        if on_delete not in ("protect", "cascade", "clear"):
            raise TypeError(f"on_delete is “protect”, “cascade” or “clear”, not {on_delete!r}.")
        if on_delete == "clear" and options.get("required"):
            raise TypeError("A required reference cannot be cleared. Choose another on_delete.")
        super().__init__(attr_name, "", **options)
        self._target = target
        self.on_delete = on_delete
        names = [within] if isinstance(within, str) else within
        pairs = names if isinstance(names, Mapping) else {name: name for name in names}
        # Pairs of the owner's attribute and the target's, which must be equal.
        self.held = tuple(pairs.items())

    @property
    def target(self) -> EntityType:
        return self._target if isinstance(self._target, type) else self._target()

    def check(self, value: Any) -> None:
        if not isinstance(value, str):
            noun = self.target.noun()
            raise Invalid(f'{self.called} takes the {noun}\'s ID, or "" for none, not {value!r}.')
        if value:
            # It refuses what no key could hold.
            self.target.key.address(value)
