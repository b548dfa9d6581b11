"""Finds mistakes in an entity's indexes, rules and attributes that a write would meet later."""

from collections.abc import Iterator

from tablestock.table.errors import Invalid
from tablestock.table.schema.declarations import IDS, Rule, members
from tablestock.table.schema.entities import Entity, key_item
from tablestock.table.schema.fields import Field, Reference
from tablestock.table.schema.indexes import Index
from tablestock.table.schema.keys import ChildKey, IndependentKey

# What is wrong, and what to do about it.
Mistake = tuple[str, str]


def find_mistakes(entity_type: type[Entity]) -> Iterator[Mistake]:
    for name, attribute in entity_type.own_attributes().items():
        if isinstance(attribute, Field):
            yield from _in_attribute(name, attribute)
    declarations: dict[str, Index | Rule] = {
        **members(entity_type, Index),
        **members(entity_type, Rule),
    }
    for name, declaration in declarations.items():
        yield from _in_declaration(entity_type, name, declaration)


def _in_attribute(name: str, attribute: Field[object]) -> Iterator[Mistake]:
    default = attribute.default_for_new
    if isinstance(attribute, Reference) and not _is_independent(attribute.target):
        yield (
            f"{name} refers to {attribute.target.__name__}, whose IDs may repeat.",
            "The target of a reference needs an independent() key. Give it one, and a Reference "
            "to what it belongs to.",
        )
    elif default is not None and not callable(default):
        try:
            attribute.check(default)
        except Invalid as error:
            yield f"The default of {name} cannot be stored.", str(error)


def _is_independent(target: type[Entity]) -> bool:
    return isinstance(getattr(target, "key", None), IndependentKey)


def _in_declaration(
    entity_type: type[Entity], name: str, declaration: Index | Rule
) -> Iterator[Mistake]:
    attributes = entity_type.own_attributes()
    if name in vars(Entity):
        yield f"The index or rule {name} has a name that is taken.", "Give it another name."
    elif unknown := declaration.names - attributes.keys():
        yield (
            f"{name} reads {min(unknown)!r}, which is no attribute.",
            "Name attributes. A function takes them by its parameters' names, "
            "as in lambda price: price > 0.",
        )
    elif isinstance(declaration, Rule) and declaration.on not in {*attributes, *IDS}:
        yield f"{name} is shown on {declaration.on!r}, which is no attribute.", "Name one in on=."
    elif error := _error_without_values(entity_type, declaration):
        yield (
            f"{name} fails for a row that has no values: {error}",
            "A function must allow for None and empty text. A list fits only within= and "
            "searchable().",
        )


def _error_without_values(entity_type: type[Entity], declaration: Index | Rule) -> Exception | None:
    key, attributes = entity_type.key, entity_type.own_attributes()
    ids = ("parent", "id") if isinstance(key, ChildKey) else ("id",)
    empty = entity_type.from_item(key_item(key.address(*ids)))
    try:
        if isinstance(declaration, Index):
            getattr(entity_type, declaration.name).entries(empty)
        # A write that lacks a required value is refused before any rule is asked.
        elif not all(getattr(attributes[name], "required", False) for name in declaration.names):
            declaration.holds(empty)
    except (AttributeError, IndexError, TypeError) as error:
        return error
    return None
