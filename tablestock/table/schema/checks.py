"""What is wrong with the declarations, alone or beside the real tables. Each names its fix."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pynamodb.indexes import Index as PynamoIndex

from tablestock.table.errors import Invalid
from tablestock.table.schema.declarations import IDS, Rule, members
from tablestock.table.schema.entities import Entity, key_item
from tablestock.table.schema.fields import Field, Text
from tablestock.table.schema.indexes import Index, declared
from tablestock.table.schema.keys import OWN_ROW, ChildKey, IndependentKey, Key
from tablestock.table.schema.tables import OWN, Reachable, Schema
from tablestock.table.schema.template_keys import NativeIndex, TemplateKey

# With an ID of 200 four-byte characters, a sort key still fits in 1,024 bytes.
# A leading “#” marks Tablestock's own rows.
_PREFIX = re.compile(r"#?[^#]{1,50}")
# Names that a type of another table may give to fields of its own.
_FREE_NAMES = {"id", "parent_id", "version"}
# A transaction of five small rows takes this many write units.
LEAST_CAPACITY = 10

# What is wrong, and what to do about it.
_Fault = tuple[str, str]
_Json = dict[str, Any]


class Problem(NamedTuple):
    entity_type: type[Entity]
    message: str
    hint: str


def find_problems(entity_types: Iterable[type[Entity]]) -> Iterator[Problem]:
    earlier: list[type[Entity]] = []
    for entity_type in entity_types:
        if not isinstance(entity_type.key, Key):
            hint = (
                "Use independent(), child_of(), link() or a Table's keyed(), "
                "and name no attribute “key”."
            )
            yield Problem(entity_type, "Its key is not a key declaration.", hint)
            continue
        for message, hint in _faults(entity_type):
            yield Problem(entity_type, message, hint)
        if rival := next((other for other in earlier if overlap(other, entity_type)), None):
            yield Problem(entity_type, *_clash(entity_type, rival))
        earlier.append(entity_type)


def overlap(one: type[Entity], other: type[Entity]) -> bool:
    """Whether a row could be claimed by both."""
    ours, theirs = one.key, other.key
    if ours.table is not theirs.table:
        return False
    if not (isinstance(ours, TemplateKey) and isinstance(theirs, TemplateKey)):
        return bool(_claims(ours) & _claims(theirs))
    if one in theirs.unless or other in ours.unless:
        return False
    if any(theirs.where.get(name, value) != value for name, value in ours.where.items()):
        return False
    return all(ours.templates[key].overlaps(theirs.templates[key]) for key in ours.table.keys)


def _claims(key: Key) -> set[str]:
    if not key.parent:
        return {f"PK {key.prefix}#…, SK {OWN_ROW}#…"}
    listed = key.target.key.prefix if key.target else key.grouped_by and key.prefix
    in_index = [f"GSI1 {listed}#…, SK {key.prefix}#…"] if listed else []
    return {f"PK {key.parent.key.prefix}#…, SK {key.prefix}#…", *in_index}


def _clash(entity_type: type[Entity], rival: type[Entity]) -> _Fault:
    both = f"{entity_type.__name__} and {rival.__name__}"
    if entity_type.key.table.ours:
        claim = max(_claims(entity_type.key) & _claims(rival.key))
        return f"{both} would both store {claim}.", "Give one of them another prefix in its key."
    keys = [" / ".join(filter(None, kind.key.layout)) for kind in (entity_type, rival)]
    return (
        f"{both} overlap: one row could have both the key {keys[0]} and {keys[1]}.",
        'Give each a discriminator, as in keyed(…, where={"Type": "order"}). If their rows have '
        "none, declare the more specific class first and give the other unless=[ThatClass], or "
        "keep the separator out of a part: {id:without #}.",
    )


def _faults(entity_type: type[Entity]) -> Iterator[_Fault]:
    key, attributes = entity_type.key, entity_type.own_attributes()
    yield from _of_pynamodb(entity_type)
    if isinstance(key, TemplateKey):
        taken = {*key.where, key.version}
        yield from _of_another_table(entity_type)
    else:
        taken = {"ID", *(attribute.attr_name for attribute in Entity.get_attributes().values())}
        yield from _of_our_table(entity_type)
    reserved = vars(Entity).keys() - (set() if key.table.ours else _FREE_NAMES)
    for name, attribute in attributes.items():
        if attribute.attr_name in taken or name in {*reserved, "key", "verbatim"}:
            yield (
                f"The attribute {name} has a name that is taken.",
                "Give it another name. A discriminator or a version needs no field.",
            )
        taken.add(attribute.attr_name)
        if isinstance(attribute, Field):
            yield from _in_attribute(name, attribute)
    declarations: dict[str, Index | Rule] = {
        **members(entity_type, Index),
        **members(entity_type, Rule),
    }
    for name, declaration in declarations.items():
        yield from _in_declaration(entity_type, name, declaration)
    for index in declared(entity_type):
        yield from index.mistakes()
    for name, native in members(entity_type, NativeIndex).items():
        if native.table is not key.table:
            yield f"{name} is an index of another table than its key's.", "Use the same Table."


def _of_pynamodb(entity_type: type[Entity]) -> Iterator[_Fault]:
    """What PynamoDB's own calls would obey, and ours would not."""
    meta = getattr(entity_type, "Meta", None)
    if getattr(meta, "table_name", None):
        yield (
            "Meta.table_name is not used.",
            'Remove it. Our own table is named by TABLESTOCK["TABLE"]. For another, declare '
            "table = Table(name, pk=…) and key = table.keyed(…).",
        )
    for name in ("region", "host", "aws_access_key_id"):
        if getattr(meta, name, None):
            yield (
                f"Meta.{name} is not used.",
                "Remove it. All tables are reached through boto3's usual settings, such as "
                "AWS_DEFAULT_REGION, AWS_ENDPOINT_URL_DYNAMODB and AWS_PROFILE.",
            )
    for name in members(entity_type, PynamoIndex):
        yield (
            f"{name} is a PynamoDB index, which is not used.",
            "Replace it: with sorted_by() in our own table, or with a Table's index() in another.",
        )
    for name, attribute in entity_type.own_attributes().items():
        if attribute.is_hash_key or attribute.is_range_key:
            yield f"{name} is marked as a key, which is not used.", "Name it in `key` instead."


def _of_another_table(entity_type: type[Entity]) -> Iterator[_Fault]:
    table = entity_type.key.table
    for index in () if table.sole_writer else declared(entity_type):
        yield (
            f"{index} would be true only if every program that writes {table.name} kept it.",
            "Use one of the table's own indexes, or plain Text for a reference. If all writes go "
            "through Tablestock, declare the Table with sole_writer=True.",
        )


def _of_our_table(entity_type: type[Entity]) -> Iterator[_Fault]:
    key = entity_type.key
    if not _PREFIX.fullmatch(key.prefix):
        yield (
            f"The prefix {key.prefix!r} could be confused with another prefix and an ID.",
            "Use 1 to 50 characters without “#”, such as BOOK.",
        )
    if entity_type._ttl and not entity_type.transient:
        yield (
            f"The table deletes a row once the time in {OWN.ttl} has passed.",
            "Give the attribute another name, or set transient = True if that is meant.",
        )
    if other := next(
        (it for it in (key.parent, key.target) if it and not _is_independent(it)), None
    ):
        yield (
            f"{other.__name__} has no partition of its own, so its IDs may repeat.",
            "A parent or a link's target needs an independent() key. To nest deeper, give it "
            'one, and a Reference(…, on_delete="cascade") to what it belongs to.',
        )
    if isinstance(key, ChildKey) and key.grouped_by:
        group = getattr(entity_type, key.grouped_by, None)
        if not (isinstance(group, Text) and group.required and group.choices and key.shards > 0):
            yield (
                f"It cannot be grouped by {key.grouped_by!r} over {key.shards} shards.",
                "Name a required Text attribute that has choices, and at least one shard.",
            )


def _in_attribute(name: str, attribute: Field[object]) -> Iterator[_Fault]:
    default = attribute.default_for_new
    if default is not None and not callable(default):
        try:
            attribute.check(default)
        except Invalid as error:
            yield f"The default of {name} cannot be stored.", str(error)


def _is_independent(target: type[Entity]) -> bool:
    return isinstance(getattr(target, "key", None), IndependentKey)


def _in_declaration(
    entity_type: type[Entity], name: str, declaration: Index | Rule
) -> Iterator[_Fault]:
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
    if not key.table.ours:
        return None
    empty = entity_type.from_item(key_item(key.address(*key.parts)))
    try:
        if isinstance(declaration, Index):
            getattr(entity_type, declaration.name).entries(empty)
        # A write that lacks a required value is refused before any rule is asked.
        elif not all(getattr(attributes[name], "required", False) for name in declaration.names):
            declaration.holds(empty)
    except (AttributeError, IndexError, TypeError) as error:
        return error
    return None


class Difference(NamedTuple):
    message: str
    # The app cannot use the table at all.
    fatal: bool = False


def find_differences(connection: Reachable, table: Schema = OWN) -> list[Difference]:
    """Reads the real table's description and changes nothing."""
    name = table.name or connection.name
    found = connection.call("DescribeTable", TableName=name)["Table"]
    ttl = connection.call("DescribeTimeToLive", TableName=name)["TimeToLiveDescription"]
    enabled = ttl.get("TimeToLiveStatus") in ("ENABLED", "ENABLING")
    return [
        *_key_differences(table, found),
        *_ttl_differences(table, name, ttl["AttributeName"] if enabled else ""),
        *(_capacity_differences(found) if table.ours else ()),
    ]


def _keys(part: _Json, table: _Json) -> str:
    types = {a["AttributeName"]: a["AttributeType"] for a in table["AttributeDefinitions"]}
    # The order within a key of several attributes matters.
    in_order = sorted(part["KeySchema"], key=lambda key: key["KeyType"])
    keys = [(key["KeyType"], key["AttributeName"]) for key in in_order]
    return " and ".join(f"{name} ({role.lower()}, type {types[name]})" for role, name in keys)


def _indexes(table: _Json) -> dict[str, tuple[str, _Json]]:
    return {
        index["IndexName"]: (scope.lower(), index)
        for scope in ("Global", "Local")
        for index in table.get(f"{scope}SecondaryIndexes") or ()
    }


def _key_differences(table: Schema, found: _Json) -> Iterator[Difference]:
    wanted, real = table.definition(), _indexes(found)
    fix = "Correct its Table declaration, which inspect_table can write for you."
    if table.ours:
        fix = (
            "Leave this table as it is, and give Tablestock a new one in the TABLE setting. "
            "To work on this one's rows, declare it as a Table: inspect_table writes that."
        )
    if (has := _keys(found, found)) != (needs := _keys(wanted, wanted)):
        yield Difference(f"Its keys are {has}, not {needs}. {fix}", True)
    for name, (scope, index) in _indexes(wanted).items():
        needs = _keys(index, wanted)
        if name not in real:
            others = f"Its indexes are: {', '.join(real) or 'none'}. {fix}"
            advice = f"Add one on {needs}, projecting ALL." if table.ours else others
            yield Difference(f"It has no {scope} index {name}. {advice}", True)
            continue
        real_scope, real_index = real[name]
        projection = real_index["Projection"]["ProjectionType"]
        if real_scope != scope:
            yield Difference(f"{name} is a {real_scope} index, not a {scope} one. {fix}", True)
        if (has := _keys(real_index, found)) != needs:
            yield Difference(f"The keys of {name} are {has}, not {needs}. {fix}", True)
        if projection != "ALL" and table.indexes[name].projects is None:
            yield Difference(f"{name} projects {projection}, not ALL. {fix}", True)
        if real_index.get("IndexStatus") == "CREATING":
            yield Difference(f"{name} is still being built. Lists fail until it is active.")


def _ttl_differences(table: Schema, name: str, real: str) -> Iterator[Difference]:
    effect = "so expired sessions and sign-in counters stay in the table"
    if real == table.ttl:
        return
    if not table.ours:
        fix = f"Declare its Table with ttl={real!r}." if real else "Leave ttl= out of its Table."
        yield Difference(f"TTL is {f'on {real}' if real else 'off'}. {fix}", bool(table.ttl))
    elif real:
        yield Difference(
            f"TTL is on {real}, not {table.ttl}, {effect}. "
            "A table has one TTL attribute: run clearsessions daily instead."
        )
    else:
        yield Difference(
            f"TTL is off, {effect}. If no other program stores {table.ttl}, run:\n"
            f"  aws dynamodb update-time-to-live --table-name {name} "
            f"--time-to-live-specification Enabled=true,AttributeName={table.ttl}"
        )


def _capacity_differences(found: _Json) -> Iterator[Difference]:
    if found.get("BillingModeSummary", {}).get("BillingMode") == "PAY_PER_REQUEST":
        return
    small = []
    indexes = [(name, it) for name, (_, it) in _indexes(found).items() if name in OWN.indexes]
    for label, part in (("the table", found), *indexes):
        throughput = part.get("ProvisionedThroughput", {})
        read, write = (throughput.get(f"{kind}CapacityUnits", 0) for kind in ("Read", "Write"))
        if 0 < min(read, write) < LEAST_CAPACITY:
            small.append(f"{label} has {read} read and {write} write units")
    if small:
        yield Difference(
            f"Its capacity is small: {'; '.join(small)}. Once the burst is spent, writes are "
            f"throttled. Raise each to at least {LEAST_CAPACITY}, or run:\n"
            f"  aws dynamodb update-table --table-name {found['TableName']} "
            "--billing-mode PAY_PER_REQUEST"
        )
