"""Update expressions."""

from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from types import SimpleNamespace
from typing import Any

from moto.dynamodb.exceptions import (
    AttributeDoesNotExist,
    InvalidUpdateExpressionInvalidDocumentPath,
)
from moto.dynamodb.models.dynamo_type import DynamoType
from moto.dynamodb.parsing import ast_nodes, expressions, validators
from moto.dynamodb.parsing.executors import UpdateExpressionExecutor

from tablestock.embedded.errors import BadRequest
from tablestock.embedded.expressions.conditions import Names, refuse_overlaps
from tablestock.embedded.items import Path, child
from tablestock.embedded.wire import Json

# These two modules of moto's are not typed.
_nodes: Any = ast_nodes
_grammar: Any = expressions

# Wide enough for 1E+125 + 1E-130, so that a sum is refused for its digits, never rounded.
_EXACT = Context(prec=300)


@dataclass(frozen=True)
class Update:
    """The parsed actions are shared between threads, so running them must not change them."""

    actions: tuple[Any, ...]
    targets: tuple[Path, ...]
    names: dict[str, str]
    mentioned: frozenset[str | int]
    placeholders: frozenset[str]
    # Each action's kind, attribute and value, if all are as simple as that.
    plain: tuple[tuple[type, str, str], ...]

    def apply(self, attributes: Json, values: Json) -> Json:
        return self._apply_plainly(attributes, values) or self._apply_by_moto(attributes, values)

    def _apply_plainly(self, attributes: Json, values: Json) -> Json | None:
        """Nearly every update only sets, removes or counts up whole attributes."""
        if not self.plain:
            return None
        result = dict(attributes)
        for kind, name, placeholder in self.plain:
            if kind is _nodes.UpdateExpressionRemoveAction:
                result.pop(name, None)
            elif kind is _nodes.UpdateExpressionSetAction:
                result[name] = values[placeholder]
            else:
                terms = attributes.get(name, {"N": "0"}), values[placeholder]
                if not ("N" in terms[0] and "N" in terms[1]):
                    return None
                result[name] = {
                    "N": f"{_EXACT.add(Decimal(terms[0]['N']), Decimal(terms[1]['N'])):f}"
                }
        return result

    def _apply_by_moto(self, attributes: Json, values: Json) -> Json:
        for target in self.targets:
            _check_parent(attributes, target)
        # Two copies, since every operand reads the item as it was before the first action.
        before, after = self._item(attributes), self._item(attributes)
        with localcontext(_EXACT):
            for action in self.actions:
                path, *operands = action.children
                operands = [_present(self._evaluate(node, before, values)) for node in operands]
                executor: Any = UpdateExpressionExecutor.execution_map[type(action)]
                executor(SimpleNamespace(children=[path, *operands]), self.names).execute(after)
        result = {
            name: value
            for name, value in attributes.items()
            if name not in self.mentioned or name in after.attrs
        }
        return result | {name: _to_wire(value) for name, value in after.attrs.items()}

    def _item(self, attributes: Json) -> Any:
        """As much of moto's `Item` as the actions look at."""
        mentioned = (name for name in attributes if name in self.mentioned)
        return SimpleNamespace(attrs={name: _from_wire(attributes[name]) for name in mentioned})

    def _evaluate(self, node: Any, item: Any, values: Json) -> Any:
        kind = type(node)
        if kind is _nodes.ExpressionAttributeValue:
            return _nodes.DDBTypedValue(_from_wire(values[node.get_value_name()]))
        if kind is _nodes.UpdateExpressionPath:
            return validators.ExpressionPathResolver(self.names).resolve_expression_path(item, node)
        if kind is _nodes.ExpressionValueOperator:
            return kind(node.get_operator())
        if kind is _nodes.UpdateExpressionFunction:
            name, *arguments = node.children
            first, second = (self._evaluate(argument, item, values) for argument in arguments)
            if name != "if_not_exists":
                _present(second)
            call = kind([name, first, second])
            return validators.UpdateExpressionFunctionEvaluator().process_function(call)
        parts = [_present(self._evaluate(part, item, values)) for part in node.children]
        sum_or_term = _nodes.UpdateExpressionValue(parts)
        return validators.ExecuteOperations().process_update_expression_value(sum_or_term)


def parse_update(text: str, names: Names) -> Update:
    root = _grammar.UpdateExpressionParser.make(" ".join(text.split()))
    validators.ActionCountValidator().verify_action_counts(root)
    root.normalize()
    aliases = dict(names)

    def every(kind: type) -> list[Any]:
        return list(_nodes.NodeDepthLeftTypeFetcher(kind, root))

    targets = tuple(_path(action.children[0], aliases) for action in root.children)
    refuse_overlaps(targets)
    for node in every(_nodes.UpdateExpressionValue):
        if _is_sum(node) and any(map(_is_sum, node.children)):
            raise BadRequest("Invalid UpdateExpression: a value takes at most one + or -")
    placeholders = every(_nodes.ExpressionAttributeName) + every(_nodes.ExpressionAttributeValue)
    return Update(
        actions=tuple(root.children),
        targets=targets,
        names=aliases,
        mentioned=frozenset(_path(node, aliases)[0] for node in every(_nodes.UpdateExpressionPath)),
        placeholders=frozenset(node.children[0] for node in placeholders),
        plain=_plain(root.children, targets),
    )


def _plain(actions: list[Any], targets: tuple[Path, ...]) -> tuple[tuple[type, str, str], ...]:
    plain = []
    for action, target in zip(actions, targets, strict=True):
        if len(target) > 1 or type(action) is _nodes.UpdateExpressionDeleteAction:
            return ()
        placeholder = ""
        for value in action.children[1:]:
            while type(value) is _nodes.UpdateExpressionValue and not _is_sum(value):
                (value,) = value.children
            if type(value) is not _nodes.ExpressionAttributeValue:
                return ()
            placeholder = value.get_value_name()
        plain.append((type(action), str(target[0]), placeholder))
    return tuple(plain)


def _is_sum(node: Any) -> bool:
    return type(node) is _nodes.UpdateExpressionValue and len(node.children) == 3


def _path(node: Any, names: dict[str, str]) -> Path:
    steps = []
    for step in node.children:
        if type(step) is _nodes.ExpressionAttributeName:
            if step.children[0] not in names:
                raise BadRequest(f"The placeholder {step.children[0]} is not defined")
            steps.append(names[step.children[0]])
        elif type(step) is _nodes.ExpressionAttribute:
            validators.ExpressionPathResolver.raise_exception_if_keyword(step.children[0])
            steps.append(step.children[0])
        elif type(step) is _nodes.ExpressionSelector:
            steps.append(step.get_index())
    return tuple(steps)


def _check_parent(attributes: Json, target: Path) -> None:
    """moto would silently skip an action on a member of something that has no members."""
    parent: Json | None = {"M": attributes}
    for step in target[:-1]:
        parent = parent and child(parent, step)
    if not parent or ("M" if isinstance(target[-1], str) else "L") not in parent:
        raise InvalidUpdateExpressionInvalidDocumentPath


def _present(node: Any) -> Any:
    if type(node) is _nodes.NoneExistingPath:
        raise AttributeDoesNotExist
    return node


def _from_wire(value: Json) -> DynamoType:
    typed = DynamoType(value)
    # moto would share a set's members with `value`, and ADD and DELETE change them in place.
    return typed if "S" in value or "N" in value else typed.__deepcopy__({})


def _to_wire(value: DynamoType) -> Json:
    if value.type == "L":
        return {"L": [_to_wire(member) for member in value.value]}
    if value.type == "M":
        return {"M": {name: _to_wire(member) for name, member in value.value.items()}}
    return {value.type: value.value}
