"""The records of a JSON or JSON Lines file, one at a time, wherever the file keeps them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from tablestock.sheets import limits
from tablestock.sheets.cells import Grid, Unreadable, figure
from tablestock.sheets.json_stream import JsonStream, Place
from tablestock.sheets.problems import BadFile, quoted
from tablestock.sheets.source import Source

TOP: Place = ()
WORKBENCH: list[Place] = [
    ("DataModel", None, "TableData", None),
    ("DataModel", None, "TableFacets", None, "TableData", None),
]
TYPE_TAGS = frozenset({"S", "N", "B", "BOOL", "NULL", "L", "M", "SS", "NS", "BS"})
TELLING_KEYS = frozenset({"DataModel", "Items", "LastEvaluatedKey", "NextToken"})
MAX_LISTS = 20


def record_lists(source: Source) -> dict[str, list[Place]]:
    """The places that may hold the file's records, by name. Most files have just one."""
    stream = JsonStream(source.text())
    if stream.peek() == "[":
        return {"": [(None,)]}
    keys: set[str | None] = set()
    lists: dict[str, list[Place]] = {}
    for place, value in stream.walk(lambda place: None in place):
        # An attribute that happens to be called Items holds a typed value, not a list.
        if place[:1] != ("Items",) or place[1:] in ((), (None,)):
            keys.update(TELLING_KEYS.intersection(place[:1]))
        # A list under a type tag belongs to one item.
        is_list = None in place and not TYPE_TAGS.intersection(place[1:])
        if is_list and isinstance(value, dict) and len(lists) < MAX_LISTS:
            lists[".".join(map(str, place[:-1]))] = [place]
    more_values = bool(stream.peek())
    if "DataModel" in keys:
        return {"": WORKBENCH}
    if "Items" in keys:
        if not more_values and keys & {"LastEvaluatedKey", "NextToken"}:
            source.notes.append("The file is one page of a longer scan, so items may be missing")
        return {"": [("Items", None)]}
    if more_values or not lists:
        return {"": [TOP]}
    return lists | ({"(top level)": [TOP]} if source.size < limits.ROW_SIZE else {})


def records(source: Source, places: list[Place]) -> Iterator[tuple[int, Any]]:
    """Each record with its number, out of the wrapper that DynamoDB's formats put around it."""
    stream, count = JsonStream(source.text()), 0
    opener = stream.peek()
    while mark := stream.peek():
        if mark != opener:
            raise BadFile(f"After record {count} comes {quoted(mark)}, which starts no record.")
        for place, record in stream.walk(places.__contains__):
            if place in places:
                count += 1
                yield count, _unwrapped(record)


def _unwrapped(record: Any) -> Any:
    for wrapper in ("PutRequest", "Item"):
        if isinstance(record, dict) and len(record) == 1 and isinstance(record.get(wrapper), dict):
            record = record[wrapper]
    return record


def json_grids(source: Source) -> list[Grid]:
    lists = record_lists(source)
    return [Grid(_Table(source, places).rows, name) for name, places in lists.items()]


@dataclass
class _Table:
    """Records as rows, under a header made of every key that any of them has."""

    source: Source
    places: list[Place]
    keys: dict[str, None] = field(default_factory=dict)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        if not self.keys:
            self.keys = self._all_keys()
        yield 0, list(self.keys)
        for number, record in records(self.source, self.places):
            yield number, [_cell(record.get(key)) for key in self.keys]

    def _all_keys(self) -> dict[str, None]:
        keys: dict[str, None] = {}
        for number, record in records(self.source, self.places):
            if not isinstance(record, dict):
                raise BadFile(f"Record {number} is not a JSON object with named values.")
            keys.update(dict.fromkeys(key for key in record if len(key) < 1000))
            if len(keys) > limits.COLUMNS:
                raise BadFile(f"The records have over {limits.COLUMNS:,} keys, the limit.")
        return keys


def _cell(value: Any) -> str:
    match value:
        case None | {"NULL": True}:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case str() if len(value) > limits.CELL_CHARACTERS:
            return Unreadable(f"text past the limit of {limits.CELL_CHARACTERS:,} characters")
        case str():
            return value
        case Decimal():
            return figure(value)
        case {"S": inner} | {"BOOL": inner} if len(value) == 1:
            return _cell(inner)
        case {"N": str() | Decimal() as number} if len(value) == 1:
            try:
                return figure(Decimal(number))
            except (ArithmeticError, ValueError):
                return str(number)
    return Unreadable("a list or other structure")
