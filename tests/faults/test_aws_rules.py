"""What botocore's own retry logic would do for us, and what AWS documents beyond it."""

from decimal import Decimal

import pytest
from botocore.exceptions import CredentialRetrievalError, EndpointConnectionError

from tablestock import Busy, TooLarge, Unavailable, current_table, transaction
from tests.contract.harbour import Ship, new_ship, ships, ticket
from tests.support import faults
from tests.support.faulty_wire import faulty_table
from tests.support.visitors import Visitor

ACCOUNT = "111122223333"


def answering(code, status=400, **more):
    return lambda call: faults.error(code, status, **more)


def in_turn(*kinds):
    """The next transactions suffer these faults, one each."""
    left = iter(kinds)
    return lambda call: next(left, None) if call.operation == faults.TRANSACTION else None


def book(ship, **options):
    with transaction(**options) as writes:
        writes.create(ticket("t1"))
        writes.adjust(ship, Ship.berths.add(-1))


def bookings(wire):
    sent = [call for call in wire.calls if call.operation == faults.TRANSACTION]
    return [call for call in sent if "TICKET#t1" in str(call.request)]


def test_reply_that_fails_its_checksum_is_not_believed(wire):
    new_ship(fare=Decimal(95))
    with wire.inject(faults.first_tries(faults.damaged_reply)):
        assert ships.get("s1").fare == 95
    with wire.inject(faults.always(faults.damaged_reply)), pytest.raises(Unavailable):
        ships.get("s1")


@pytest.mark.parametrize("body", [b"", b" \n", b'{"Item": {"PK'])
def test_empty_or_cut_short_200_is_neither_a_stored_write_nor_a_missing_row(wire, body):
    with wire.inject(faults.always(lambda call: (200, body, {}))), pytest.raises(Unavailable):
        new_ship()
    with wire.inject(faults.first_tries(lambda call: (200, body, {}))):
        new_ship(name="Stored")
        assert ships.get("s1").name == "Stored"


def test_some_other_servers_page_is_named_at_once(wire):
    page = wire.inject(faults.always(lambda call: (200, b"<html>", {})))
    with page as hit, pytest.raises(Unavailable, match="not DynamoDB"):
        ships.get("s1")
    assert len(hit) == 1


def unreachable(call):
    raise EndpointConnectionError(endpoint_url=f"https://{ACCOUNT}.ddb.us-east-1.amazonaws.com/")


def no_role(call):
    raise CredentialRetrievalError(provider="x", error_msg=f"arn:aws:iam::{ACCOUNT}:role/shop")


@pytest.mark.parametrize(
    "fault",
    [
        unreachable,
        no_role,
        answering("AccessDeniedException", message=f"arn:aws:sts::{ACCOUNT}:assumed-role/shop"),
        answering("ValidationException", message=f"arn:aws:dynamodb:us-east-1:{ACCOUNT}:table/t"),
    ],
)
@pytest.mark.parametrize(("url", "operation"), [("/healthz", "GetItem"), ("/projects/", "Query")])
def test_account_id_reaches_no_page(wire, client, fault, url, operation):
    with wire.inject(faults.always(fault, operation)):
        reply = client.get(url)
    assert reply.status_code in (400, 503)
    assert ACCOUNT not in reply.text


def test_backfilling_index_is_a_503(wire):
    message = "Cannot read from backfilling global secondary index: GSI1"
    with wire.inject(faults.always(answering("ValidationException", message=message), "Query")):
        page = Visitor().open("/projects/")
    assert page.status == 503
    assert "still being built" in page.text


@pytest.mark.parametrize("operation", ["CreateTable", "UpdateTimeToLive"])
def test_lost_reply_while_creating_the_table_still_leaves_ttl_on(tmp_path, operation):
    with faulty_table(tmp_path / "new", create=False) as wire:
        lost = faults.first_tries(faults.strikes(operation)(lambda call: faults.lost_reply(call)))
        with wire.inject(lost) as hit:
            assert current_table().create()
        ttl = wire.carry_out("DescribeTimeToLive", {"TableName": "tablestock"})[1]
    assert (len(hit), ttl["TimeToLiveDescription"]["TimeToLiveStatus"]) == (1, "ENABLED")


def test_token_is_new_after_a_definite_cancellation_and_kept_once_a_try_is_in_doubt(wire):
    ship = new_ship()
    with wire.inject(
        in_turn(faults.conflict, faults.throttled, faults.lost_reply, faults.conflict)
    ):
        book(ship)
    tokens = [call.request["ClientRequestToken"] for call in bookings(wire)]
    assert [tokens.index(token) for token in tokens] == [0, 1, 2, 2, 2]
    assert ships.get("s1").berths == 2


def test_retry_after_in_progress_comes_five_seconds_after_the_first_try(wire):
    ship = new_ship()
    with wire.inject(in_turn(faults.timeout, faults.in_progress)):
        book(ship)
    first, _, last = bookings(wire)
    assert 5 <= last.sent_at - first.sent_at < 5.2
    assert ships.get("s1").berths == 2


def test_write_that_will_not_wait_is_not_called_busy_while_a_try_is_in_doubt(wire):
    ship = new_ship()
    with wire.inject(in_turn(faults.conflict)), pytest.raises(Busy):
        book(ship, wait=False)
    with wire.inject(in_turn(faults.throttled, faults.lost_reply, faults.conflict)):
        book(ship, wait=False)
    assert ships.get("s1").berths == 2


def test_expired_credentials_are_fetched_again_once(wire):
    new_ship()
    expired = answering("ExpiredTokenException")
    with wire.inject(faults.first_tries(expired)):
        assert ships.get("s1").berths == 3
    assert wire.clients_made == 2
    with (
        wire.inject(faults.always(expired)) as hit,
        pytest.raises(Unavailable, match="credentials"),
    ):
        ships.get("s1")
    assert len(hit) == 2


@pytest.mark.parametrize(
    "fault",
    [
        lambda call: (429, b"Too Many Requests", {}),
        lambda call: (502, b"<html>Bad Gateway</html>", {}),
        answering("RequestTimeoutException", 408),
        answering("RequestTimeout"),
    ],
)
def test_too_many_requests_and_a_request_timeout_are_retried(wire, fault):
    with wire.inject(faults.first_tries(fault)) as hit:
        new_ship()
        assert ships.get("s1").berths == 3
    assert len(hit) == 2


def test_unprocessed_keys_are_asked_for_again_after_a_pause(wire):
    ids = [new_ship(f"s{number}").id for number in range(3)]
    with wire.inject(faults.first_tries(faults.unprocessed)):
        assert sorted(ships.get_many(ids)) == ids
    assert wire.calls[-1].sent_at > wire.calls[-2].sent_at


@pytest.mark.parametrize("size", ["4 MB", "4MB"])
def test_transaction_over_4_mb_is_too_large(wire, size):
    ship, message = new_ship(), f"Transaction request cannot be larger than {size}"
    with wire.inject(in_turn(answering("ValidationException", message=message))):
        with pytest.raises(TooLarge):
            book(ship)
        assert ships.get("s1").berths == 3
