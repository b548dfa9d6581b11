"""The same random requests go to the embedded engine and to engines that share no code with it."""

import json
import random
import uuid
from contextlib import closing
from decimal import Decimal
from http.client import HTTPConnection

import pytest

from tablestock.embedded import Engine
from tests.contract.random_requests import RandomRequests, RandomTable
from tests.support.engines import DYNAMODB_LOCAL
from tests.support.wire import Answer, Wire, definition

STEPS = 300
PEERS = ["ministack", *(["dynamodb_local"] if DYNAMODB_LOCAL else [])]


class Remote:
    """An endpoint with the `handle` method of an `Engine`."""

    def __init__(self, url):
        self.connection = HTTPConnection(url.removeprefix("http://"), timeout=30)

    def handle(self, operation, body):
        headers = {
            "Content-Type": "application/x-amz-json-1.0",
            "X-Amz-Target": f"DynamoDB_20120810.{operation}",
            # DynamoDB Local wants a signature, and does not check it.
            "Authorization": "AWS4-HMAC-SHA256 Credential=testing/20200101/us-east-1/dynamodb/"
            "aws4_request, SignedHeaders=host, Signature=0",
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
    return sorted(items, key=lambda item: str([item.get(key) for key in ("PK", "SK")]))


def outcome(wire, operation, request, sort_key):
    try:
        if operation in ("Query", "Scan"):
            pages = list(wire.pages(operation, **request))
            found = [item for page in pages for item in page["Items"]]
            # Nor is the order of a scan defined, or that of equal index keys.
            order = [item.get(sort_key) for item in found] if operation == "Query" else None
            scanned = sum(page["ScannedCount"] for page in pages)
            return comparable([unordered(found), order, scanned])
        reply = wire.send(operation, **request)
    except Answer as error:
        # AWS documents this as a reason for cancelling. DynamoDB Local refuses the request instead.
        if "ValidationError" in error.reasons or error.code == "ValidationException":
            return "invalid"
        reasons = error.reply.get("CancellationReasons", [error.reply])
        return comparable([error.code, error.reasons, [reason.get("Item") for reason in reasons]])
    if operation == "BatchGetItem":
        return comparable([unordered(items) for items in reply["Responses"].values()])
    return comparable([reply.get(name) or None for name in ("Item", "Attributes", "Responses")])


@pytest.fixture(params=PEERS)
def compare(request, tmp_path):
    """Sends a request to both engines."""
    url = request.getfixturevalue(f"{request.param}_url")
    with closing(Engine(tmp_path / "table")) as engine, closing(Remote(url)) as remote:

        def compare(operation, request, sort_key="SK"):
            ours, theirs = (
                outcome(Wire(e), operation, request, sort_key) for e in (engine, remote)
            )
            assert ours == theirs, f"{operation} {json.dumps(request)}"

        yield compare


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_expressions_and_transactions_have_the_same_outcome(compare, seed):
    table = f"differential-{uuid.uuid4()}"
    requests = RandomRequests(random.Random(seed), table)
    compare("CreateTable", definition(table))
    for _ in range(STEPS):
        compare(*requests.next())
        compare("Scan", {"TableName": table})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_keys_and_indexes_of_any_type_select_the_same_items(compare, seed):
    table = RandomTable(random.Random(seed), f"differential-{uuid.uuid4()}")
    compare("CreateTable", table.definition())
    for _ in range(STEPS // 5):
        compare(*table.write())
        compare("Query", *table.query())
