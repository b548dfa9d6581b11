"""Every page that only reads, under every fault."""

import pytest

from catalog.models import Membership, Project, memberships, projects
from orders.models import orders
from orders.operations import cancel_order, place_order, ship_order
from orders.wants import Want
from tablestock import InUse
from tests.support import faults
from tests.support.walking import PAGES, fill_cart


@pytest.fixture
def urls(staff):
    """The pages of a shop in which no list is empty."""
    for user in ("U1", "U2"):
        for project in ("P1", "P2"):
            memberships.create(Membership(parent_id=user, id=project, role="cook"))
    placed = [place_order("U1", [Want("p#0", 1)]).order for _ in range(8)]
    ship_order(placed[0], by="admin")
    ship_order(placed[1], by="admin")
    cancel_order(placed[2], by="admin")
    fill_cart(staff)
    return [*PAGES, f"/orders/{placed[1].id}/"]


def texts(visitor, urls):
    pages = [visitor.open(url) for url in urls]
    assert [page for page in pages if page.status != 200] == []
    return {page.url: page.text for page in pages}


def test_passing_faults_change_no_page(wire, staff, urls):
    expected = texts(staff, urls)
    for fault in (
        faults.throttled,
        faults.server_error,
        faults.lost_reply,
        faults.unprocessed,
        faults.empty_page,
    ):
        with wire.inject(faults.first_tries(fault)) as hit:
            assert texts(staff, urls) == expected, fault.__name__
        assert hit


def test_outage_after_the_sign_in_is_read_is_a_503_on_every_page(wire, staff, urls):
    def all_but_the_sign_in(call):
        partition = call.request.get("Key", {}).get("PK", {}).get("S", "")
        return None if partition.startswith(("WEB_SESSION#", "ACCOUNT#")) else faults.timeout

    for url in urls:
        with wire.inject(all_but_the_sign_in) as hit:
            page = staff.open(url)
        assert page.status == (503 if hit else 200), page
        assert bool(hit) == ("safe to try again" in page.text)
    assert hit


def test_batch_that_stays_unprocessed_is_a_503_not_a_missing_product(wire, buyer):
    fill_cart(buyer)
    with wire.inject(faults.always(faults.unprocessed)):
        page = buyer.open("/cart/")
    assert page.status == 503
    assert "no longer" not in page.text


def test_list_of_only_empty_pages_offers_to_go_on_rather_than_claim_to_be_empty(wire, stranger):
    with wire.inject(faults.always(faults.empty_page)):
        page = stranger.open("/projects/")
    assert "There are no projects" not in page.text
    assert "Project 3" in stranger.open("/projects/" + page.html.find(rel="next")["href"]).text


def test_paging_through_empty_pages_gives_each_row_once(wire):
    ids = [projects.create(Project(id=f"P{n:02}", name="x")).id for n in range(12)]
    found, cursor = [], None
    with wire.inject(faults.first_tries(faults.empty_page)):
        while cursor or not found:
            page = projects.all().page(cursor, size=5)
            found, cursor = found + [project.id for project in page], page.next_cursor
    assert found == ids


def test_lists_from_a_lagging_index_survive_rows_that_are_gone(wire, staff, urls):
    with wire.lagging():
        staff.open("/users/U2/delete/").press("Delete")
        staff.open("/products/p%235/delete/").press("Delete")
        assert "Nestor" in staff.open("/users/").text
        assert staff.open("/users/U2/").status == 404
        for url in ("/", "/products/", "/projects/P1/", "/queue/"):
            assert staff.open(url).status == 200


def test_order_that_the_lagging_index_calls_placed_opens_as_shipped(wire, staff):
    order = place_order("U1", [Want("p#0", 1)]).order
    with wire.lagging():
        ship_order(order, by="admin")
        assert [each.id for each in orders.in_group("placed")] == [order.id]
        assert "shipped" in staff.open(f"/orders/{order.id}/").html.h1.text.lower()


def test_project_with_a_member_that_the_index_lacks_is_not_deleted(wire, shop):
    with wire.lagging():
        memberships.create(Membership(parent_id="U1", id="P1", role="cook"))
        with pytest.raises(InUse):
            projects.delete(projects.get("P1"))


def test_project_whose_last_member_is_still_in_the_index_is_deleted(wire, shop):
    membership = memberships.create(Membership(parent_id="U1", id="P1", role="cook"))
    with wire.lagging():
        memberships.delete(membership)
        projects.delete(projects.get("P1"))
    assert projects.get_many(["P1"]) == {}


def test_empty_page_does_not_hide_a_member_that_another_program_added(wire, shop):
    row = {"PK": {"S": "USER#U1"}, "SK": {"S": "MEMBERSHIP#P1"}, "GSI1": {"S": "PROJECT#P1"}}
    wire.carry_out("PutItem", {"TableName": "tablestock", "Item": row})
    with wire.inject(faults.first_tries(faults.empty_page)), pytest.raises(InUse):
        projects.delete(projects.get("P1"))
