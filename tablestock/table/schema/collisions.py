"""Finds entity declarations whose rows could be mistaken for one another's."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tablestock.table.schema.entities import TTL_ATTRIBUTE, Entity
from tablestock.table.schema.fields import Text
from tablestock.table.schema.keys import OWN_ROW, ChildKey, IndependentKey, LinkKey
from tablestock.table.schema.mistakes import Mistake, find_mistakes

# With an ID of 200 four-byte characters, a sort key still fits in 1,024 bytes.
# A leading “#” marks Tablestock's own rows.
_PREFIX = re.compile(r"#?[^#]{1,50}")


class Problem(NamedTuple):
    entity_type: type[Entity]
    message: str
    hint: str


def find_problems(entity_types: Iterable[type[Entity]]) -> Iterator[Problem]:
    owners: dict[str, type[Entity]] = {}
    for entity_type in entity_types:
        if not isinstance(entity_type.key, IndependentKey | ChildKey):
            hint = "Use independent(), child_of() or link(), and name no attribute “key”."
            yield Problem(entity_type, "Its key is not a key declaration.", hint)
            continue
        for message, hint in _faults(entity_type):
            yield Problem(entity_type, message, hint)
        for claim in _claims(entity_type):
            if (owner := owners.setdefault(claim, entity_type)) is not entity_type:
                yield Problem(
                    entity_type,
                    f"{entity_type.__name__} and {owner.__name__} would both store {claim}.",
                    "Give one of them another prefix in its key.",
                )
                break


def _claims(entity_type: type[Entity]) -> Iterator[str]:
    key = entity_type.key
    if isinstance(key, IndependentKey):
        yield f"PK {key.prefix}#…, SK {OWN_ROW}#…"
        return
    yield f"PK {key.parent.key.prefix}#…, SK {key.prefix}#…"
    if isinstance(key, LinkKey):
        yield f"GSI1 {key.target.key.prefix}#…, SK {key.prefix}#…"
    elif key.grouped_by:
        yield f"GSI1 {key.prefix}#…, SK {key.prefix}#…"


def _faults(entity_type: type[Entity]) -> Iterator[Mistake]:
    key = entity_type.key
    if not _PREFIX.fullmatch(key.prefix):
        yield (
            f"The prefix {key.prefix!r} could be confused with another prefix and an ID.",
            "Use 1 to 50 characters without “#”, such as BOOK.",
        )
    taken = {"ID", *(attribute.attr_name for attribute in Entity.get_attributes().values())}
    for name, attribute in entity_type.own_attributes().items():
        if attribute.attr_name in taken or name in vars(Entity):
            yield f"The attribute {name} has a name that is taken.", "Give it another name."
        if attribute.attr_name == TTL_ATTRIBUTE and not entity_type.transient:
            yield (
                f"The table deletes a row once the time in {TTL_ATTRIBUTE} has passed.",
                "Give the attribute another name, or set transient = True if that is meant.",
            )
        taken.add(attribute.attr_name)
    yield from find_mistakes(entity_type)
    if not isinstance(key, ChildKey):
        return
    for other in (key.parent, getattr(key, "target", key.parent)):
        if not isinstance(other.key, IndependentKey):
            yield (
                f"{other.__name__} has no partition of its own, so its IDs may repeat.",
                "A parent or a link's target needs an independent() key. To nest deeper, give it "
                'one, and a Reference(…, on_delete="cascade") to what it belongs to.',
            )
            break
    group = getattr(entity_type, key.grouped_by, None)
    usable = isinstance(group, Text) and group.required and group.choices
    if key.grouped_by and not (usable and key.shards > 0):
        yield (
            f"It cannot be grouped by {key.grouped_by!r} over {key.shards} shards.",
            "Name a required Text attribute that has choices, and at least one shard.",
        )
