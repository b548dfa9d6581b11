"""What drf-spectacular cannot see for itself: attributes, filters, headers and errors."""

import re
from http import HTTPStatus
from typing import Any

from drf_spectacular.extensions import (
    OpenApiAuthenticationExtension,
    OpenApiSerializerFieldExtension,
)
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent, get_doc

from tablestock.rest.fields import AttributeField, Schema
from tablestock.rest.filters import LIST, ORDERING, SEARCH, Filters
from tablestock.rest.idempotency import HEADER, LONGEST_KEY
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes import Searchable, Sorted, declared
from tablestock.web.access import overrides
from tablestock.web.errors import PROBLEM

_TEXT = {"type": "string"}
_PROBLEM = {
    "type": "object",
    "description": "Problem details, as in RFC 9457.",
    "required": ["type", "title", "status", "detail"],
    "properties": {
        "type": _TEXT,
        "title": _TEXT,
        "status": {"type": "integer"},
        "detail": _TEXT,
        "fields": {"type": "object", "additionalProperties": _TEXT},
        "current": {"type": "object", "description": "With 412: the present values."},
    },
}
_CHANGES = ("update", "partial_update", "destroy")


class ApiSchema(AutoSchema):
    view: Any

    def fixed_values(self, entity_type: type[Entity]) -> dict[str, Any]:
        """Stand-ins for what a request's path and tenant would give."""
        attributes, key = entity_type.own_attributes(), entity_type.key
        names = {*re.findall(r"{(\w+?)_?}", self.path), "parent_id"} & {*key.parts, *attributes}
        # Only a request can tell the tenant, but it is what all of the lists are within.
        lists = [{*it.scope} for it in declared(entity_type) if isinstance(it, Sorted | Searchable)]
        if lists and overrides(self.view.access, "scope"):
            names |= set(attributes).intersection(*lists)
        return dict.fromkeys(names, "-")

    def get_operation(self, *args: Any, **kwargs: Any) -> Schema | None:
        if (operation := super().get_operation(*args, **kwargs)) is None:
            return None
        action, statuses = getattr(self.view, "action", ""), [400, 401, 403, 404, 429, 503]
        parameters = operation.setdefault("parameters", [])
        if self.method not in ("GET", "HEAD"):
            statuses += [409, 413, 415]
        if action == "create":
            key = _TEXT | {"minLength": 1, "maxLength": LONGEST_KEY}
            parameters.append({"name": HEADER, "in": "header", "schema": key})
        if action in _CHANGES:
            parameters.append(
                {"name": "If-Match", "in": "header", "required": True, "schema": _TEXT}
            )
        headers = {parameter["name"] for parameter in parameters}
        statuses += [412, 428] if "If-Match" in headers else []
        statuses += [422] if HEADER in headers else []
        if action == "list" and self.view.lists_by_index:
            parameters += _filters(self.view.filters)
        for status, response in operation["responses"].items():
            if action in ("create", "retrieve", *_CHANGES) and status in ("200", "201"):
                response.setdefault("headers", {})["ETag"] = {"schema": _TEXT}
        problem = ResolvedComponent("Problem", ResolvedComponent.SCHEMA, _PROBLEM, "Problem")  # type: ignore[no-untyped-call]
        self.registry.register_on_missing(problem)
        for status in sorted(statuses):
            content = {PROBLEM: {"schema": problem.ref}}
            described = {"description": HTTPStatus(status).phrase, "content": content}
            operation["responses"].setdefault(str(status), described)
        return operation

    def get_description(self) -> str:  # type: ignore[override]
        """Not the docstrings of our base classes, which are for programmers of the server."""
        handler = getattr(self.view, getattr(self.view, "action", self.method.lower()), None)
        return str(get_doc(handler) or type(self.view).__doc__ or "")


def _filters(filters: Filters) -> list[Schema]:
    schemas: dict[str, Schema] = {}
    for way in filters.ways:
        for parameter, name in filters.parameters(way).items():
            if parameter in (ORDERING, LIST):
                values = schemas.setdefault(parameter, _TEXT | {"enum": []})["enum"]
                new = [way.name] if parameter == LIST else [way.order, f"-{way.order}"]
                values += [value for value in new if value not in values]
            else:
                field = None if name == SEARCH else AttributeField(filters.entity_type, name)
                schema = field.schema(limits=False) if field else _TEXT
                schemas[parameter] = _TEXT if schema.get("type") == "array" else schema
    return [{"name": name, "in": "query", "schema": it} for name, it in schemas.items()]


class _Attributes(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = AttributeField

    def map_serializer_field(self, auto_schema: AutoSchema, direction: str) -> Schema:
        schema: Schema = self.target.schema(limits=direction == "request")
        return schema


class _Tokens(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "tablestock.rest.authentication.TokenAuthentication"
    match_subclasses = True
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> Schema:
        return {"type": "http", "scheme": "bearer"}
