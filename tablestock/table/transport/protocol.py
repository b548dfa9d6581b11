"""DynamoDB's JSON, as both transports carry it. Binary values are `bytes` on our side."""

import base64
import json
import re
from typing import Any, NamedTuple, Protocol

import orjson

from tablestock.table.errors import Invalid

Json = dict[str, Any]

_BINARY = re.compile(rb'"BS?"')


class Reply(NamedTuple):
    status: int
    body: Json


class Transport(Protocol):
    def open(self) -> None:
        """Do any one-off set-up, which no deadline should have to cover."""

    def whereabouts(self) -> str: ...

    def send(self, operation: str, request: Json, timeout: float) -> Reply:
        """One try. Raises `Transient` if no sound reply came, and `Misconfigured` if none can."""

    def close(self) -> None: ...


def tables_of(request: Json) -> list[str]:
    """The names of the tables that a request is about."""
    parts = (part for action in request.get("TransactItems", ()) for part in action.values())
    names = (part["TableName"] for part in (request, *parts) if "TableName" in part)
    return list(dict.fromkeys([*names, *request.get("RequestItems", ())]))


def encode(request: Json) -> bytes:
    try:
        return orjson.dumps(request, default=lambda raw: base64.b64encode(raw).decode())
    except orjson.JSONEncodeError as error:
        raise Invalid(f"That cannot be sent to DynamoDB: {error}") from error


def decode(body: bytes) -> Json:
    # Looking at every object would cost more than the parsing, and few rows hold binary.
    binary = _BINARY.search(body)
    reply: Json = json.loads(body, object_hook=_with_bytes) if binary else orjson.loads(body)
    return reply


def _with_bytes(value: Json) -> Json:
    # An attribute may be named "B" too, but its value is then an object.
    if isinstance(value.get("B"), str):
        return {"B": base64.b64decode(value["B"])}
    if isinstance(value.get("BS"), list):
        return {"BS": [base64.b64decode(member) for member in value["BS"]]}
    return value
