"""The records of a JSON or JSON Lines file, one at a time, wherever the file keeps them."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from importlib import import_module
from typing import Any, TextIO

from tablestock.sheets import limits
from tablestock.sheets.cells import Lines, Unreadable, figure
from tablestock.sheets.inputs import InputFile
from tablestock.sheets.problems import BadFile, printable
from tablestock.sheets.spool import Spool

TOP, EACH_LINE = "", "\n"  # places of records, beside ijson's prefixes
WORKBENCH = ["DataModel.item.TableData.item", "DataModel.item.TableFacets.item.TableData.item"]
TYPE_TAGS = frozenset({"S", "N", "B", "BOOL", "NULL", "L", "M", "SS", "NS", "BS"})
NOT_A_NUMBER = re.compile(r'(?<=[^\\]": )NaN\b')  # no JSON, but Python writes it
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]{1,3})?")
MAX_LISTS = 20


def _ijson() -> Any:
    """Imported late, since it is in an extra. The parser in C alters half a surrogate pair."""
    return import_module("ijson.backends.python")


class _Feed:
    """Hands out lines, to know where a fault lies and when a record has grown too long."""

    def __init__(self, text: TextIO) -> None:
        self._text, self._at_line_start = text, True
        self.line = self.taken = 0

    def read(self, size: int) -> bytes:
        if piece := self._text.readline(size):
            self.line += self._at_line_start
            self._at_line_start = piece.endswith("\n")
        self.taken += len(piece)
        if self.taken > limits.ROW_SIZE:
            raise ValueError("a record is longer than the limit of 4 MB")
        return NOT_A_NUMBER.sub('"NaN"', piece).encode()

    def events(self, place: str | None = None) -> Iterator[tuple[str, str, Any]]:
        keys: dict[str, list[tuple[str, None]]] = {}
        for prefix, event, value in _ijson().parse(self, multiple_values=True, buf_size=4096):
            if place is None or not prefix.startswith(place):
                self.taken = 0
            if prefix.count(".") > 2 * limits.NESTING + 10:  # a type tag doubles each level
                raise ValueError(f"it nests deeper than the limit of {limits.NESTING} levels")
            if event == "map_key" and place is not None:
                keys.setdefault(prefix, []).append((value, None))
            elif event == "end_map":
                _members(keys.pop(prefix, []))
            if place == "item" and not prefix and not event.endswith("array"):
                raise ValueError("something follows the list of records")
            yield prefix, event, value


@contextmanager
def _feed(source: InputFile) -> Iterator[_Feed]:
    with source.text() as text:
        try:
            yield (feed := _Feed(text))
        except (UnicodeError, BadFile):
            raise
        except (_ijson().common.JSONError, ValueError, ArithmeticError, RecursionError) as error:
            fault = f"Line {feed.line} cannot be read as JSON: {printable(str(error)[:80])}"
            raise BadFile(f"{fault}. Mend it, or export the file again.") from error


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a record has the same key twice")
    return members


def record_lists(source: InputFile) -> dict[str, list[str]]:
    """The places that may hold the file's records, by name. Most files have just one."""
    if source.start.lstrip().startswith("["):
        return {"": ["item"]}
    lists: dict[str, list[str]] = {}
    keys, arrays, lines = set[str](), list[str](), list[int]()
    with _feed(source) as feed:
        for prefix, event, value in feed.events():
            if event == "start_array":
                arrays.append(prefix)
            elif event == "end_array":
                keys |= {arrays.pop()} & {"DataModel", "Items"}
            elif not prefix and value in ("LastEvaluatedKey", "NextToken"):
                keys.add("more pages")
            elif not prefix and event != "map_key":
                lines.append(feed.line)  # of the first value's start and end, and the next's start
                if len(lines) == 3:
                    break
            elif event == "start_map" and len(arrays) == 1 and len(lists) < MAX_LISTS:
                lists.setdefault(arrays[0], [prefix])
    # A list under a type tag belongs to one item.
    lists = {name: lists[name] for name in lists if TYPE_TAGS.isdisjoint(name.split(".")[1:])}
    if "DataModel" in keys:
        return {"": WORKBENCH}
    if "Items" in keys:
        if len(lines) == 2 and "more pages" in keys:
            source.findings.warn("The file is one page of a longer scan, so items may be missing")
        return {"": ["Items.item"]}
    if len(lines) == 3 or not lists:
        return {"": [EACH_LINE if lines[0] == lines[1] < lines[-1] else TOP]}
    return lists | ({"(top level)": [TOP]} if source.size < limits.ROW_SIZE else {})


def records(source: InputFile, places: list[str]) -> Iterator[Any]:
    """Each record, out of the wrapper that DynamoDB's formats put around it."""
    for place in places:
        with _feed(source) as feed:
            if place == EACH_LINE:  # as backups are, for which this is ten times as fast
                lines = filter(bytes.strip, iter(lambda: feed.read(limits.ROW_SIZE + 1), b""))
                decoder = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_members)
                found = (decoder.decode(line.decode()) for line in lines)
            else:
                found = _ijson().items(feed.events(place), place)
            for record in found:
                feed.taken = 0
                for wrapper in ("PutRequest", "Item"):
                    if isinstance(record, dict) and len(record) == 1 and wrapper in record:
                        record = record[wrapper] if isinstance(record[wrapper], dict) else record
                yield record


class JsonTable:
    """Records as rows, under a header made of every key that any of them has."""

    def __init__(self, source: InputFile, places: list[str], most_rows: int) -> None:
        self._found, self._most_rows = records(source, places), most_rows
        self._records, self._keys = Spool[dict[str, Any]](), dict[str, None]()

    def rows(self) -> Lines:
        for number, record in enumerate(self._found, 1):  # only the first time
            if not isinstance(record, dict):
                raise BadFile(f"Record {number} is not a JSON object with named values.")
            self._keys |= dict.fromkeys(record)
            if len(self._keys) > limits.COLUMNS:
                break  # which the header's check then refuses
            limits.check_rows(number, self._most_rows)
            self._records.append(record)
        yield 0, list(self._keys)
        for number, record in enumerate(self._records, 1):
            yield number, [_cell(record.get(key)) for key in self._keys]


def _cell(value: Any) -> str:
    match value:
        case str():
            return value
        case None | {"NULL": True}:
            return ""
        case bool():
            return str(value).upper()
        case int() | Decimal():
            return figure(Decimal(value))
        case {"N": str(number)} if len(value) == 1 and NUMBER.fullmatch(number):
            return figure(Decimal(number))
        case {"S": inner} | {"BOOL": inner} | {"N": inner} if len(value) == 1:
            return _cell(inner)
    return Unreadable("a list or other structure")
