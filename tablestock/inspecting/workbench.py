"""The tables of a NoSQL Workbench model."""

from dataclasses import dataclass
from typing import Any

from tablestock.embedded import ItemChecker

Json = dict[str, Any]

TYPE_TAGS = {"S", "N", "B", "BOOL", "NULL", "M", "L", "SS", "NS", "BS"}


@dataclass(frozen=True)
class Facet:
    """The model's name for a kind of row, and for each of the table's keys in it."""

    name: str
    aliases: dict[str, str]
    attributes: list[str]
    items: list[Json]


@dataclass(frozen=True)
class ModelTable:
    """A CreateTable request, and its items as DynamoDB JSON, those of its facets included."""

    definition: Json
    items: list[Json]
    facets: list[Facet]
    # The type that the model gives each attribute.
    types: dict[str, str]


def tables(document: object) -> list[ModelTable]:
    """Raises ValueError, with a sentence for the user, unless DynamoDB would take all of it."""
    if not isinstance(document, dict) or not document.get("DataModel"):
        raise ValueError("This is not a NoSQL Workbench model: it has no tables under DataModel.")
    try:
        return [_table(table) for table in document["DataModel"]]
    except KeyError as error:
        raise ValueError(f"A part of the model has no {error.args[0]}. Export it again.") from None
    except (TypeError, AttributeError):
        raise ValueError("The model is not laid out as Workbench's are. Export it again.") from None


def _table(table: Json) -> ModelTable:
    definition = _definition(table)
    keys = [key["AttributeName"] for key in definition["KeySchema"]]
    try:
        check = ItemChecker(definition)
    except ValueError as error:
        raise ValueError(
            f"DynamoDB would refuse the table {table['TableName']!r}: {error}."
        ) from None
    by_key: dict[str, Json] = {}

    def rows(owner: Json) -> list[Json]:
        found = []
        place = owner.get("FacetName", table["TableName"])
        for number, row in enumerate(owner.get("TableData") or (), 1):
            try:
                item = check({name: unwrapped(value) for name, value in row.items()})
            except ValueError as error:
                raise ValueError(f"Row {number} of {place!r}: {error}.") from None
            # Facets are views, so one row can be in several, each time with some attributes.
            found.append(by_key.setdefault(repr([item[key] for key in keys]), {}))
            if any(found[-1].setdefault(name, value) != value for name, value in item.items()):
                raise ValueError(f"Row {number} of {place!r} has the key of a different row.")
        return found

    rows(table)
    facets = []
    for facet in table.get("TableFacets") or ():
        given = facet.get("KeyAttributeAlias", {})
        aliases = (str(given.get(role, "")) for role in ("PartitionKeyAlias", "SortKeyAlias"))
        named = dict(zip(keys, aliases, strict=False))
        attributes = list(map(str, facet.get("NonKeyAttributes", ())))
        facets.append(Facet(str(facet["FacetName"]), named, attributes, rows(facet)))
    types = _types([*table.get("NonKeyAttributes", ()), *definition["AttributeDefinitions"]])
    return ModelTable(definition, list(by_key.values()), facets, types)


def _definition(table: Json) -> Json:
    types: dict[str, str] = {}

    def key_schema(owner: Json) -> list[Json]:
        keys = owner["KeyAttributes"]
        roles = [(keys["PartitionKey"], "HASH"), (keys.get("SortKey"), "RANGE")]
        types.update(_types([key for key, _ in roles if key]))
        return [
            {"AttributeName": key["AttributeName"], "KeyType": role} for key, role in roles if key
        ]

    definition = {
        "TableName": table["TableName"],
        "KeySchema": key_schema(table),
        "BillingMode": "PAY_PER_REQUEST",
    }
    for group in ("GlobalSecondaryIndexes", "LocalSecondaryIndexes"):
        for index in table.get(group) or ():
            projection = index.get("Projection", {"ProjectionType": "ALL"})
            if projection["ProjectionType"] != "INCLUDE":
                projection = {"ProjectionType": projection["ProjectionType"]}
            entry = {"IndexName": index["IndexName"], "KeySchema": key_schema(index)}
            definition.setdefault(group, []).append(entry | {"Projection": projection})
    definition["AttributeDefinitions"] = [
        {"AttributeName": name, "AttributeType": kind} for name, kind in types.items()
    ]
    return definition


def _types(attributes: list[Json]) -> dict[str, str]:
    return {str(each["AttributeName"]): str(each["AttributeType"]) for each in attributes}


def unwrapped(value: Any) -> Any:
    """Workbench saves some maps wrapped twice. One whose member is truly named M is left alone."""
    match value:
        case {"M": {"M": dict() as inner} as outer} if len(value) == len(outer) == 1:
            return value if len(inner) == 1 and inner.keys() <= TYPE_TAGS else outer
    return value
