"""What entities and repositories cost: `place_order` against its own calls, sent ready-made."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import boto3
from botocore import UNSIGNED, xform_name
from botocore.awsrequest import AWSResponse
from botocore.config import Config

from benchmarks.support import shop
from benchmarks.support.results import Result, milliseconds, ratio
from benchmarks.support.timing import timed
from catalog.models import products
from orders.operations import place_order
from orders.wants import Seen, Want
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import Connection

Request = tuple[str, dict[str, Any]]


def measure(folder: Path, rounds: int = 21, count: int = 25) -> Iterator[Result]:
    ours, by_boto3, directly = (folder / name for name in ("ours", "boto3", "direct"))
    with shop.table_in(ours):
        shop.add_buyer()
        shop.stock_product("tea")
    with (
        closing(_copy(ours, by_boto3)) as second,
        closing(_copy(ours, directly)) as third,
        shop.table_in(ours) as table,
    ):
        client = _boto3_client(second)
        senders: list[Callable[[str, dict[str, Any]], object]] = [
            lambda operation, request: getattr(client, xform_name(operation))(**request),
            lambda operation, request: third.transport.send(operation, request, 10),
        ]
        samples = []
        # The first round warms up.
        for _ in range(rounds + 1):
            seconds, requests = _place(table, count)
            replays = [timed(partial(_replay, send, requests))[0] for send in senders]
            samples.append([each / count for each in (seconds, *replays)])
    for side in (ours, by_boto3, directly):
        with shop.table_in(side):
            shop.check_sold("tea", (rounds + 1) * count)
    placing, stock, bare = zip(*samples[1:], strict=True)
    yield Result("place_order", milliseconds(placing))
    yield Result("The same calls on a boto3 client", milliseconds(stock))
    yield Result("The same calls, straight to the engine", milliseconds(bare))
    yield ratio("Time of place_order to boto3's", placing, stock, at_most=1.25)
    yield ratio("Time of place_order to the engine's alone", placing, bare)


def _copy(source: Path, target: Path) -> Connection:
    return Connection(TableSettings(data_dir=shutil.copytree(source, target)))


def _place(table: Connection, count: int) -> tuple[float, list[Request]]:
    """The seconds that the orders took, and the requests that they made."""
    seconds, requests, send = 0.0, [], table.transport.send

    def noting(operation: str, request: dict[str, Any], timeout: float) -> object:
        requests.append((operation, request))
        return send(operation, request, timeout)

    for _ in range(count):
        wants = [Want("tea", 1, Seen.of(products.get("tea")))]
        with patch.object(table.transport, "send", noting):
            seconds += timed(partial(place_order, shop.BUYER, wants))[0]
    return seconds, requests


def _replay(send: Callable[[str, dict[str, Any]], object], requests: list[Request]) -> None:
    for operation, request in requests:
        send(operation, request)


def _boto3_client(table: Connection) -> Any:
    """With boto3's defaults, except that it is spared signing and the network."""

    def send(request: Any, event_name: str, **_: Any) -> AWSResponse:
        assert table.engine
        status, body = table.engine.handle(event_name.rpartition(".")[2], request.body)
        return AWSResponse(request.url, status, {}, SimpleNamespace(stream=lambda: [body]))

    client = boto3.Session("testing", "testing", region_name="us-east-1").client(
        "dynamodb", endpoint_url="http://127.0.0.1", config=Config(signature_version=UNSIGNED)
    )
    client.meta.events.register("before-send.dynamodb", send)
    return client
