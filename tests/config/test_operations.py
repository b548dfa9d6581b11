"""The health check and the request log."""

import logging
import re
import time
from types import SimpleNamespace

import pytest
from django.core.wsgi import get_wsgi_application
from django.test import RequestFactory

from accounts.operations import open_account
from config.serving.pools import Pools
from tests.support import faults
from tests.support.faulty_wire import faulty_table
from tests.support.visitors import Visitor
from tests.support.walking import PASSWORD

LINE = re.compile(
    r"(?P<request>\S+ \S+ \d{3}) \d+ms calls=(?P<calls>\d+) retries=(?P<retries>\d+) "
    r"capacity=(?P<capacity>[\d.]+) conflict=(?P<conflict>yes|no)"
)


@pytest.fixture
def wire(tmp_path):
    with faulty_table(tmp_path) as wire:
        yield wire


@pytest.fixture
def log(caplog):
    """The request lines since it was last called."""
    caplog.set_level(logging.INFO, "tablestock")

    def take():
        lines = [r.getMessage() for r in caplog.records if r.name == "tablestock.requests"]
        caplog.clear()
        return [LINE.fullmatch(line).groupdict() for line in lines]

    return take


def test_healthz_is_one_read_and_is_never_cached(wire, client):
    wire.calls.clear()
    reply = client.get("/healthz")
    assert (reply.status_code, reply["Cache-Control"]) == (200, "no-store")
    assert [call.operation for call in wire.calls] == ["GetItem"]


def test_healthz_gives_up_before_a_load_balancer_does(wire, client):
    started = wire.clock.now
    with wire.inject(faults.always(faults.timeout)):
        assert client.get("/healthz").status_code == 503
    assert wire.clock.now - started <= 2.001
    assert client.get("/healthz").status_code == 200


def test_healthz_names_a_missing_table(tmp_path, client):
    with faulty_table(tmp_path, create=False):
        reply = client.get("/healthz")
    assert reply.status_code == 503
    assert "create_table" in reply.text


def test_healthz_answers_a_load_balancer_that_asks_by_address_over_http(client, settings):
    settings.SECURE_SSL_REDIRECT = settings.TABLESTOCK_REQUIRE_LOGIN = True
    assert client.get("/healthz", headers={"host": "192.0.2.7"}).status_code == 200
    assert client.get("/", headers={"host": "192.0.2.7"}).status_code == 400


def test_log_line_counts_calls_retries_and_capacity(wire, log):
    with wire.inject(faults.first_tries(faults.throttled)):
        Visitor().open("/healthz")
    assert log() == [
        {
            "request": "GET /healthz 200",
            "calls": "2",
            "retries": "1",
            "capacity": "1",
            "conflict": "no",
        }
    ]


def test_log_line_tells_of_a_conflict(buyer, other_buyer, log):
    late = other_buyer.open("/products/p%234/")
    buyer.open("/products/p%234/").press("Order now")
    assert {line["conflict"] for line in log()} == {"no"}
    late.press("Order now")
    assert [(line["request"], line["conflict"]) for line in log()] == [
        ("POST /checkout/ 409", "yes")
    ]


def test_path_cannot_forge_a_log_line(stranger, log):
    stranger.open("/users/a%0AGET%20b/")
    assert [line["request"] for line in log()] == ["GET /users/a%0AGET%20b/ 404"]


def test_log_holds_no_password_cookie_token_or_query(wire, caplog):
    caplog.set_level(logging.INFO, "tablestock")
    account, visitor = open_account("abel", PASSWORD), Visitor()
    page = visitor.open("/accounts/login/?next=/%3Fprivate-query")
    url, data = page.form("Sign in", username="abel", password=PASSWORD)
    with wire.inject(faults.always(faults.server_error, *faults.WRITES)):
        assert visitor.post(url, data).status == 503
    assert visitor.post(url, data).status == 200

    assert "POST /accounts/login/ 503" in caplog.text
    cookies = [visitor.client.cookies[name].value for name in ("sessionid", "csrftoken")]
    secrets = [PASSWORD, account.password, data["csrfmiddlewaretoken"], "private-query", *cookies]
    assert [secret for secret in secrets if secret in caplog.text] == []


def test_time_in_the_servers_queue_counts_against_the_deadline(wire, client):
    started = wire.clock.now
    with wire.inject(faults.always(faults.timeout)):
        assert client.get("/projects/", **{"tablestock.queued_seconds": 9}).status_code == 503
    assert wire.clock.now - started == pytest.approx(1, abs=0.03)


def test_request_that_queued_past_its_deadline_is_turned_away_with_no_call(wire):
    statuses, pools = [], Pools(get_wsgi_application())
    environ = RequestFactory().get("/projects/").environ
    channel = SimpleNamespace(
        service=lambda: pools.application(environ, lambda status, _: statuses.append(status))
    )
    wire.calls.clear()
    pools._serve(channel, received=time.monotonic() - 11)
    assert (statuses, wire.calls) == (["503 Service Unavailable"], [])


def test_log_holds_no_link_that_resets_a_password(stranger, log):
    stranger.open("/accounts/reset/YWJlbA/secret-token/")
    assert log()[0]["request"].startswith("GET /accounts/reset/YWJlbA/-/ ")
