"""Condition, filter, key condition and projection expressions."""

import base64
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from moto.dynamodb.comparisons import (
    ConditionExpressionParser,
    Func,
    FuncBeginsWith,
    FuncBetween,
    Op,
    OpAnd,
    Operand,
    OpNotEqual,
)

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


class KeyTerm(NamedTuple):
    operator: str
    operands: tuple[str, ...]


@dataclass(frozen=True)
class KeyCondition:
    """The term on each attribute, with placeholders for values."""

    terms: dict[str, KeyTerm]
    placeholders: frozenset[str]


def parse_key_condition(text: str, names: Names) -> KeyCondition:
    condition = parse_condition(text, names)
    terms = dict(_key_terms(condition.root))
    if len(terms) < len(condition.paths):
        raise BadRequest("A KeyConditionExpression takes only one condition on each key")
    return KeyCondition(terms, condition.placeholders)


def _key_terms(node: Any) -> list[tuple[str, KeyTerm]]:
    if isinstance(node, _Comparison):
        (node,) = node.arguments
    if isinstance(node, OpAnd):
        return _key_terms(node.lhs) + _key_terms(node.rhs)
    if isinstance(node, _BeginsWith | FuncBetween):
        operator = "BETWEEN" if isinstance(node, FuncBetween) else "begins_with"
        subject, *operands = node.arguments
    elif isinstance(node, Op) and node.OP in ("=", "<", "<=", ">", ">="):
        operator, subject, operands = node.OP, node.lhs, [node.rhs]
    else:
        raise BadRequest(
            "A KeyConditionExpression cannot use this operator. It takes =, <, <=, >, >=, "
            "BETWEEN and begins_with, joined by AND"
        )
    values = tuple(operand.name for operand in operands if isinstance(operand, _Placeholder))
    if not isinstance(subject, _Attribute) or len(subject.path) > 1 or len(values) < len(operands):
        raise BadRequest("A KeyConditionExpression compares each key against a value")
    return [(str(subject.path[0]), KeyTerm(operator, values))]
