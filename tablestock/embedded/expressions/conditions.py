"""Condition, filter, key condition and projection expressions."""

import base64
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from moto.dynamodb.comparisons import (
    ConditionExpressionParser,
    Func,
    FuncBeginsWith,
    Op,
    Operand,
    OpNotEqual,
)
from moto.dynamodb.parsing.key_condition_expression import parse_expression

from tablestock.embedded.errors import BadRequest
from tablestock.embedded.items import Path, child
from tablestock.embedded.wire import Json

CACHE_SIZE = 512
MAX_IN_OPERANDS = 100

# ExpressionAttributeNames, in a form that can key a cache.
Names = tuple[tuple[str, str], ...]


class _Subject(NamedTuple):
    """What moto's operators hand to their operands in place of an item."""

    attributes: Json
    values: Json


def _comparable(value: Json) -> Any:
    """A Python value that equals another only where DynamoDB's would: true is not 1."""
    ((kind, content),) = value.items()
    if kind == "S":
        return content
    if kind == "N":
        return Decimal(content)
    if kind == "B":
        return base64.b64decode(content)
    if kind == "L":
        return [_comparable(member) for member in content]
    if kind == "M":
        return {name: _comparable(member) for name, member in content.items()}
    if kind in ("SS", "NS", "BS"):
        return {_comparable({kind[0]: member}) for member in content}
    return _Unordered(kind, content)


@dataclass(frozen=True)
class _Unordered:
    kind: str
    content: bool


class _Lookup(Operand):
    def find(self, subject: _Subject) -> Json | None:
        raise NotImplementedError

    def expr(self, item: Any) -> Any:
        value = self.find(item)
        # A missing attribute equals nothing, not even another missing one.
        return object() if value is None else _comparable(value)

    def get_type(self, item: Any) -> str | None:
        # BETWEEN asks while it is being parsed, when there is no subject yet.
        value = None if item is None else self.find(item)
        return None if value is None else next(iter(value))


@dataclass
class _Attribute(_Lookup):
    path: Path

    def find(self, subject: _Subject) -> Json | None:
        value: Json | None = {"M": subject.attributes}
        for step in self.path:
            value = value and child(value, step)
        return value


@dataclass
class _Placeholder(_Lookup):
    name: str

    def find(self, subject: _Subject) -> Json | None:
        return subject.values.get(self.name)


class _Comparison(Func):
    """moto raises for unlike types, or the size of nothing. On DynamoDB they are just unequal."""

    def expr(self, item: Any) -> bool:
        (operator,) = self.arguments
        try:
            return bool(operator.expr(item))
        except (TypeError, ValueError):
            return isinstance(operator, OpNotEqual)


class _BeginsWith(Func):
    """moto's own takes strings only, and DynamoDB's takes binary too."""

    def expr(self, item: Any) -> bool:
        whole, prefix = (operand.expr(item) for operand in self.arguments)
        comparable = isinstance(whole, str | bytes) and type(prefix) is type(whole)
        return comparable and bool(whole.startswith(prefix))


class _Parser(ConditionExpressionParser):
    def __init__(self, text: str, names: Names) -> None:
        # moto's lexer knows no white space but the blank.
        super().__init__(" ".join(text.split()), dict(names), None)
        self.paths: list[Path] = []

    def _lookup_expression_attribute_value(self, name: str) -> Any:
        return name

    def _make_operand(self, node: Any) -> Any:
        if node.kind == self.Kind.PATH:
            self.paths.append(tuple(step.value for step in node.children))
            return _Attribute(self.paths[-1])
        if node.kind == self.Kind.EXPRESSION_ATTRIBUTE_VALUE:
            return _Placeholder(node.text)
        return super()._make_operand(node)

    def _make_op_condition(self, node: Any) -> Func | Op:
        if node.kind == self.Kind.IN and len(node.children) - 1 > MAX_IN_OPERANDS:
            raise BadRequest(f"The IN operator takes at most {MAX_IN_OPERANDS} operands")
        operator = super()._make_op_condition(node)
        if node.kind in (self.Kind.COMPARISON, self.Kind.BETWEEN, self.Kind.IN):
            return _Comparison(operator)
        if isinstance(operator, FuncBeginsWith):
            return _BeginsWith(*operator.arguments)
        return operator


@dataclass(frozen=True)
class ParsedCondition:
    root: Func | Op
    paths: tuple[Path, ...]
    placeholders: frozenset[str]

    def holds(self, attributes: Json, values: Json) -> bool:
        subject: Any = _Subject(attributes, values)
        return self.root.expr(subject)


def parse_condition(text: str, names: Names) -> ParsedCondition:
    parser = _Parser(text, names)
    root = parser.parse()
    used = [name for name in parser.expr_attr_names_found if name.startswith("#")]
    return ParsedCondition(
        root, tuple(parser.paths), frozenset(used + parser.expr_attr_values_found)
    )


@dataclass(frozen=True)
class Projection:
    paths: tuple[Path, ...]
    placeholders: frozenset[str]


def parse_projection(text: str, names: Names) -> Projection:
    if "(" in text or ")" in text or ":" in text:
        raise BadRequest("Invalid ProjectionExpression: expected document paths")
    # The condition parser reads list indexes; moto's projection parser does not.
    parts = [parse_condition(f"attribute_exists({part})", names) for part in text.split(",")]
    paths = tuple(part.paths[0] for part in parts)
    refuse_overlaps(paths)
    return Projection(paths, frozenset().union(*(part.placeholders for part in parts)))


def refuse_overlaps(paths: tuple[Path, ...]) -> None:
    parents = {path[:length] for path in paths for length in range(1, len(path))}
    if len(set(paths)) < len(paths) or not parents.isdisjoint(paths):
        raise BadRequest("Two document paths overlap with each other")


@dataclass(frozen=True)
class KeyCondition:
    """With placeholders for values. `operator` is empty when any sort key will do."""

    partition: str
    operator: str
    operands: tuple[str, ...]
    placeholders: frozenset[str]


def parse_key_condition(text: str, names: Names, partition_key: str) -> KeyCondition:
    # The key condition parser lets bad syntax through, so the strict one reads the text first.
    condition = parse_condition(text, names)
    schema = [
        {"AttributeName": partition_key, "KeyType": "HASH"},
        {"AttributeName": "SK", "KeyType": "RANGE"},
    ]
    stand_ins = {name: {"S": name} for name in condition.placeholders}
    hashes, ranges, _ = parse_expression(" ".join(text.split()), stand_ins, dict(names), schema)
    _, operator, operands = ranges[0] if ranges else ("SK", "", [])
    parsed = KeyCondition(
        hashes[0][1]["S"], operator, tuple(value["S"] for value in operands), condition.placeholders
    )
    only_values = all(name.startswith(":") for name in (parsed.partition, *parsed.operands))
    if len(condition.paths) != 1 + len(ranges) or not only_values:
        raise BadRequest(
            "A KeyConditionExpression takes one condition on each key, against a value"
        )
    return parsed
