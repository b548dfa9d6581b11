"""Retries are bounded, jittered, and inside one deadline for the request."""

import socket

import pytest

from catalog.models import products, projects
from orders.conflicts import OrderConflict
from orders.models import orders
from orders.operations import place_order
from orders.wants import Want
from tablestock import Conflict, Unavailable, current_table
from tablestock.table.schema import tables
from tablestock.table.settings import TableSettings
from tablestock.table.transport import aws, calls, retries
from tablestock.table.transport.aws import new_client
from tablestock.table.transport.connection import using
from tests.support import faults
from tests.support.engines import point_at
from tests.support.visitors import Visitor


def test_conflicts_are_retried_until_the_deadline(wire, shop):
    end = wire.clock.now + 9.7
    held = faults.always(faults.conflict)
    with wire.inject(lambda call: wire.clock.now < end and held(call)):
        place_order("U1", [Want("p#0", 1)])
    assert wire.clock.now >= end
    assert products.get("p#0").quantity == 9


def test_retries_end_at_the_deadline(wire):
    started = wire.clock.now
    with wire.inject(faults.always(faults.throttled)), pytest.raises(Unavailable):
        products.get("p#0")
    assert 9.9 < wire.clock.now - started <= 10


def test_the_pool_is_large_and_botocore_does_not_retry_behind_our_back(wire):
    config = current_table().transport.open().meta.config
    assert config.max_pool_connections == aws.POOL_SIZE > 2 * 64
    assert config.retries["total_max_attempts"] == 1


def test_pauses_are_jittered_and_capped(wire):
    with wire.inject(faults.always(faults.throttled)), pytest.raises(Unavailable):
        products.get("p#0")
    pauses = wire.clock.pauses
    assert len(set(pauses)) == len(pauses) > 10
    assert max(pauses) <= retries.LONGEST_PAUSE


@pytest.mark.parametrize("choose", [faults.always, faults.first_tries])
def test_all_calls_of_a_request_share_one_deadline(wire, buyer, choose, monkeypatch):
    """Were each call to have its own, one timeout for each would let the order through."""
    url, data = buyer.open("/products/p%230/").form("Order now")
    monkeypatch.setattr(calls, "LONGEST_TRY", 6)
    started = wire.clock.now
    with wire.inject(choose(faults.timeout)):
        page = buyer.post(url, data)
    assert page.status == 503
    assert wire.clock.now - started <= 10.001


@pytest.mark.parametrize(
    ("backend", "module", "step"),
    [("aws", aws, "new_client"), ("embedded", tables, "create_table")],
)
def test_slow_set_up_does_not_fail_the_first_request(
    wire, monkeypatch, tmp_path, backend, module, step
):
    set_up = getattr(module, step)

    def slowly(*arguments):
        wire.clock.now += 60
        return set_up(*arguments)

    with monkeypatch.context() as patch, using(TableSettings(backend, data_dir=tmp_path / "new")):
        patch.setattr(module, step, slowly)
        assert Visitor().open("/healthz").status == 200


def test_every_try_of_a_transaction_carries_the_same_token(wire, shop):
    with wire.inject(faults.first_tries(faults.lost_reply)):
        place_order("U1", [Want("p#0", 1)])
    first, second = wire.calls[-2:]
    assert first.request["ClientRequestToken"] == second.request["ClientRequestToken"]
    assert products.get("p#0").quantity == 9


def test_lost_reply_for_the_last_unit_is_an_order_though_the_next_buyer_finds_none(wire, shop):
    def next_buyer():
        with pytest.raises(OrderConflict, match="sold out"):
            place_order("U2", [Want("p#4", 1)])

    with wire.inject(faults.meanwhile(faults.lost_reply, next_buyer)):
        placed = place_order("U1", [Want("p#4", 1)])
    assert [order.id for order in orders.of("U1")] == [placed.order.id]


def test_unit_sold_to_another_during_a_timeout_is_sold_out(wire, shop):
    race = faults.meanwhile(faults.timeout, lambda: place_order("U2", [Want("p#4", 1)]))
    with wire.inject(race), pytest.raises(OrderConflict, match="sold out"):
        place_order("U1", [Want("p#4", 1)])
    assert (len(list(orders.of("U1"))), products.get("p#4").quantity) == (0, 0)


def test_real_conflict_is_still_reported_after_a_throttled_try(wire, shop):
    race = faults.meanwhile(
        faults.throttled, lambda: projects.update(projects.get("P1"), name="Theirs")
    )
    with wire.inject(race), pytest.raises(Conflict):
        projects.update(projects.get("P1"), name="Mine")


@pytest.mark.parametrize(("seconds", "tries"), [(0.2, 1), (0.5, 2)])
def test_endpoint_that_accepts_and_never_answers_is_a_503_at_the_deadline(
    wire, monkeypatch, seconds, tries
):
    """The socket is real, but only its waits move the clock, so a slow machine changes nothing."""
    waits, receive = [], socket.socket.recv_into

    def waiting(connection, *arguments):
        waits.append(connection.gettimeout())
        wire.clock.now += waits[-1]
        return receive(connection, *arguments)

    with socket.create_server(("127.0.0.1", 0)) as stalled, monkeypatch.context() as patch:
        patch.setattr(socket.socket, "recv_into", waiting)
        patch.setattr(aws, "new_client", new_client)
        patch.setattr(calls, "LONGEST_TRY", 0.3)
        point_at(f"http://127.0.0.1:{stalled.getsockname()[1]}", patch)
        with using(TableSettings("aws", deadline=seconds)):
            page = Visitor().open("/products/")
    assert page.status == 503
    assert "safe to try again" in page.text
    assert (len(waits), waits[0]) == (tries, pytest.approx(min(seconds, 0.3)))
    assert sum(waits + wire.clock.pauses) == pytest.approx(seconds)
