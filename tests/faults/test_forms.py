"""Every form under every fault: the right result, or a 503 after which it can be sent again."""

from contextlib import contextmanager
from itertools import chain, count

import pytest

from catalog.samples import populate
from orders.audit import audit_stock
from tablestock.table.transport import rows
from tests.support import faults
from tests.support.drop_journeys import DROP_JOURNEYS
from tests.support.journeys import JOURNEYS, finish
from tests.support.walking import People

JOURNEYS_BY_NAME = {journey.__name__: journey for journey in JOURNEYS + DROP_JOURNEYS}
# One journey for each shape of write. The others go the same ways, and are left to the slow tests.
SHAPES = {
    "order_the_last_unit": "a transaction",
    "start_a_session": "a plain create",
    "change_the_cart": "a plain merge",
    "edit": "an indexed merge",
    "create_project": "an indexed create",
    "add_member": "a link",
    "delete_user_with_children": "a delete in several steps",
    "receive_stock": "a blind change",
}
each_journey = pytest.mark.parametrize(
    "journey",
    [
        pytest.param(each, id=name, marks=[] if name in SHAPES else pytest.mark.slow)
        for name, each in JOURNEYS_BY_NAME.items()
    ],
)
# Each of these ends a try just as another of the faults does.
ALIKE = (faults.over_capacity, faults.damaged_reply, faults.empty_reply, faults.server_error)


@pytest.fixture
def attempt(wire):
    """Runs a journey from the samples, as often as a test needs to."""
    populate()
    samples = list(rows.scan())

    @contextmanager
    def run(journey):
        wire.replace_rows(samples)
        steps = journey(People())
        yield next(steps), lambda page: finish(steps, page)
        assert audit_stock().mismatches == []

    return run


def assert_safe_to_retry(page):
    assert page.status == 503, page
    assert "safe to try again" in page.text or "again to finish" in page.text
    assert page.response["Retry-After"]


def send_again(form, refusal):
    """What a visitor does with a 503: its button, its link, or for a password, the form again."""
    if refusal.html.select("main form"):
        return refusal.press("Send it again")
    return (
        form.send()
        if refusal.response.request["REQUEST_METHOD"] == "POST"
        else refusal.follow("Try again")
    )


@each_journey
def test_passing_faults_are_not_noticed(wire, attempt, journey):
    struck = []
    for fault in (fault for fault in faults.FAULTS if fault not in ALIKE):
        # `throttled` comes early and strikes every call, so it shows which faults can apply.
        narrow = fault in (faults.in_progress, faults.unprocessed, faults.empty_page)
        if narrow and not any(faults.can_strike(fault, call) for call in struck):
            continue
        # More waits of 3 or 5 seconds than this could use up the request's deadline.
        limit = {faults.timeout: 2, faults.in_progress: 1}.get(fault)
        with attempt(journey) as (form, verify):
            with wire.inject(faults.first_tries(fault, limit)) as hit:
                page = form.send()
            verify(page)
        assert hit, fault.__name__
        struck += hit


@each_journey
def test_outage_at_any_call_is_a_503_and_sending_again_finishes_the_job(wire, attempt, journey):
    """The call at which the outage starts is carried out, and only its reply is lost."""
    # Only a walk over lanes takes more calls than the first range, and its steps are all alike.
    for start in chain(range(20), count(20, 13)):
        calls = count()

        def outage(call, start=start, calls=calls):
            number = next(calls)
            if number >= start:
                return faults.lost_reply if number == start else faults.timeout
            return None

        with attempt(journey) as (form, verify):
            with wire.inject(outage) as hit:
                page = form.send()
            if page.status != 200:
                assert_safe_to_retry(page)
                page = send_again(form, page)
            verify(page)
        if not hit:
            break
    assert start > 1


@each_journey
def test_page_after_a_write_shows_it_while_the_index_lags(wire, attempt, journey):
    with attempt(journey) as (form, verify), wire.lagging():
        verify(form.send())


@pytest.mark.parametrize("policy", ["resolve", "strict"])
@pytest.mark.parametrize("fault", [faults.conflict, faults.throttled, faults.over_capacity])
def test_busy_product_is_never_called_sold_out(wire, buyer, settings, fault, policy):
    settings.TABLESTOCK_ORDER_POLICY = policy
    product = buyer.open("/products/p%234/")
    with wire.inject(faults.always(fault, faults.TRANSACTION)):
        page = product.press("Order now")
    assert_safe_to_retry(page)
    assert "sold out" not in page.text.lower()
    assert "Your order is placed" in page.press("Send it again").text
