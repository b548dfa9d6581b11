"""The same random requests go to the embedded engine and to ministack, which shares no code."""

import json
import random
import uuid
from contextlib import closing
from decimal import Decimal
from http.client import HTTPConnection

import pytest

from tablestock.embedded import Engine
from tests.contract.random_requests import RandomRequests
from tests.support.wire import Answer, Wire, definition

STEPS = 300


class Remote:
    """An endpoint with the `handle` method of an `Engine`."""

    def __init__(self, url):
        self.connection = HTTPConnection(url.removeprefix("http://"), timeout=30)

    def handle(self, operation, body):
        headers = {
            "Content-Type": "application/x-amz-json-1.0",
            "X-Amz-Target": f"DynamoDB_20120810.{operation}",
        }
        self.connection.request("POST", "/", body, headers)
        response = self.connection.getresponse()
        return response.status, response.read()

    def close(self):
        self.connection.close()


def comparable(value):
    """Without what DynamoDB leaves open: the order of a set and the spelling of a number."""
    if isinstance(value, list):
        return [comparable(member) for member in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"N"}:
        return Decimal(value["N"])
    if value.keys() == {"SS"}:
        return set(value["SS"])
    return {name: comparable(member) for name, member in value.items()}


def unordered(items):
    return sorted(items, key=lambda item: (item["PK"]["S"], item["SK"]["S"]))


def outcome(wire, operation, request):
    try:
        if operation in ("Query", "Scan"):
            pages = list(wire.pages(operation, **request))
            found = [item for page in pages for item in page["Items"]]
            # Nor is the order of a scan defined, or that of equal index keys.
            order = [item["SK"] for item in found] if operation == "Query" else None
            scanned = sum(page["ScannedCount"] for page in pages)
            return comparable([unordered(found), order, scanned])
        reply = wire.send(operation, **request)
    except Answer as error:
        reasons = error.reply.get("CancellationReasons", [error.reply])
        return comparable([error.code, error.reasons, [reason.get("Item") for reason in reasons]])
    if operation == "BatchGetItem":
        return comparable([unordered(items) for items in reply["Responses"].values()])
    return comparable([reply.get(name) or None for name in ("Item", "Attributes", "Responses")])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_embedded_engine_answers_as_ministack_does(ministack_url, tmp_path, seed):
    table = f"differential-{uuid.uuid4()}"
    requests = RandomRequests(random.Random(seed), table)
    with closing(Engine(tmp_path / "table")) as engine, closing(Remote(ministack_url)) as remote:
        ours, theirs = Wire(engine), Wire(remote)
        for wire in (ours, theirs):
            wire.send("CreateTable", **definition(table))
        for step in range(STEPS):
            for operation, request in (requests.next(), ("Scan", {"TableName": table})):
                assert outcome(ours, operation, request) == outcome(theirs, operation, request), (
                    f"step {step}: {operation} {json.dumps(request)}"
                )
