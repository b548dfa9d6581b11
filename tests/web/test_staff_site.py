"""Pages for another program's rows, and the staff site over any table."""

import pytest
from django.urls import include, path

from accounts.models import SignedIn
from tablestock.testing import count_calls
from tablestock.web import staff_site
from tablestock.web.access import PermissionsOnly, declared_access
from tests.support.complaints import Complaint, Photo, PhotoPages, complaints, operators, photos
from tests.web.depot import FULL, ROWS, Pallet, pallets, put, put_pallet, row_of

PALLET = "/staff/pallet/york/1/a/"
EDIT = f"{PALLET}edit/"


@pytest.fixture(autouse=True)
def site(settings, depot):
    settings.ROOT_URLCONF = "tests.web.depot"


def stored(slot="a"):
    return row_of(pallets.get("york", 1, slot))


def names(page):
    return [link.text for link in page.html.select("tbody td:first-child a")]


@pytest.mark.parametrize("kind", ROWS)
@pytest.mark.parametrize("url", [EDIT, "/pallets/york/1/a/edit/"])
def test_an_edit_changes_what_was_typed_and_nothing_else(staff, kind, url):
    item = put_pallet("a", Theirs={"S": "kept"}, **ROWS[kind])
    assert "nothing new to save" in staff.open(url).press("Save").text
    assert stored() == item
    staff.open(url).press("Save", label="Coffee")
    assert stored() == item | {"Label": {"S": "Coffee"}}


def test_every_type_of_value_can_be_typed_on_a_form(staff):
    item = put_pallet("a", **FULL)
    _, typed = staff.open(EDIT).form("Save")
    typed = {name: it for name, it in typed.items() if name not in ("as-opened", "label")}
    staff.open("/staff/pallet/").follow("New pallet").press(
        "Save", site="york", bay=1, slot="b", **typed
    )
    del item["Label"]
    assert stored("b") == item | {"Bay#Slot": {"S": "P|001|b"}}


def test_a_new_row_has_no_attribute_for_an_empty_box_and_is_made_once(staff):
    form = staff.open("/pallets/-/new/")
    assert [form.press("Save", site="york", bay=1, slot="a").status for _ in "ab"] == [200, 200]
    assert stored().keys() == {"Site", "Bay#Slot"}
    assert form.press("Save", site="york", bay=1, slot="a", cases=1).status == 409


@pytest.mark.parametrize("typed", ["{", "[]", '{"a": {"$SS": []}}', "[" * 5000, '{"a": NaN}'])
def test_bad_json_is_refused_on_its_field(staff, typed):
    item = put_pallet("a", **FULL)
    page = staff.open(EDIT).press("Save", detail=typed)
    assert (page.status, bool(page.html.select("#id_detail_error")), stored()) == (400, True, item)


def test_an_unreadable_value_is_shown_as_stored_and_can_be_corrected(staff):
    put_pallet("a", Cases={"S": "many"})
    assert "Cases many" in staff.open(PALLET).text
    staff.open(EDIT).press("Save", cases=0)
    assert stored()["Cases"] == {"S": "0"}


def test_a_program_that_keeps_no_version_is_merged_with_or_asked_about(staff):
    put_pallet("a", Cases={"S": "1"})
    mine = staff.open(EDIT)
    put_pallet("a", Cases={"S": "2"}, Label={"S": "Theirs"})
    conflict = mine.press("Save", cases=3)
    assert (conflict.status, "When opened 1 Yours 3 Theirs 2" in conflict.text) == (409, True)
    conflict.press("Save these choices")
    assert (stored()["Cases"], stored()["Label"]) == ({"S": "3"}, {"S": "Theirs"})


def test_a_delete_is_refused_after_their_change_and_an_edit_outlives_a_delete(staff):
    put_pallet("a", Cases={"S": "1"})
    edit, delete = staff.open(EDIT), staff.open(f"{PALLET}delete/")
    put_pallet("a", Cases={"S": "2"})
    changed = delete.press("Delete")
    assert (changed.status, changed.press("Delete").url) == (409, "/staff/pallet/")
    edit.press("Save", cases=5).press("Create it again")
    assert stored()["Cases"] == {"S": "5"}


def test_a_form_shows_their_values_with_their_own_digits(staff):
    put_pallet("a", Price={"S": "400"}, Arrived={"S": "2030-01-31T14:00:00.120Z"})
    _, shown = staff.open(EDIT).form("Save")
    assert (shown["price"], shown["arrived"]) == ("400", "2030-01-31 14:00:00.120000")


def test_a_partly_projected_index_lists_whole_rows_without_a_scan(staff):
    for slot, day in [("a", 30), ("b", 31), ("c", 29)]:
        put_pallet(slot, **FULL | {"Arrived": {"S": f"2030-01-{day}T14:00:00Z"}})
    with count_calls() as usage:
        page = staff.open("/staff/pallet/?by=by_client&-client=acme&from=2030-01-30&to=2030-01-31")
    assert names(page) == ["york / 1 / a", "york / 1 / b"]
    assert ("19.90" in page.text, "Scan" in usage.calls, "scans" in page.text) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize("query", ["-site=york&from=x", "-site=", f"-site={'x' * 3000}"])
def test_a_lookup_that_cannot_be_made_says_why(staff, query):
    assert staff.open(f"/staff/pallet/?by=key&{query}").html.select(".errorlist, .error")


def test_a_scan_reads_a_bounded_page_and_says_so(staff):
    for number in range(520):
        put(f"other{number}", "ROW")
    put_pallet("a")
    first = staff.open("/staff/pallet/")
    assert "scans the table" in first.text
    assert "further on" in first.text
    assert names(first) + names(first.follow("Next")) == ["york / 1 / a"]


def test_a_row_leads_to_the_rows_of_its_partition_and_of_indexes_under_its_key(staff):
    put("Y|york", "INFO", Name={"S": "York"})
    put("C|acme", "INFO", Pin={"S": "4711"})
    put_pallet("a", **FULL)
    put_pallet("b")
    assert names(staff.open("/staff/yard/york/")) == ["york / 1 / a", "york / 1 / b"]
    client = staff.open("/staff/client/acme/")
    assert names(client) == names(client.follow("Open this list")) == ["york / 1 / a"]
    assert "4711" not in str(client.html)


def test_a_permission_opens_one_type_and_no_other(stranger, buyer, monkeypatch):
    put("Y|york", "INFO", Theirs={"S": "undeclared"})
    put_pallet("a")
    assert stranger.open("/staff/").url.startswith("/accounts/login/")
    assert buyer.open("/staff/").status == 403
    monkeypatch.setattr(SignedIn, "has_perm", lambda _, name, obj=None: name == "tests.view_yard")
    assert [it.text for it in buyer.open("/staff/").html.select("main h2")] == ["Yards"]
    yard = buyer.open("/staff/yard/york/")
    assert (yard.status, names(yard), "undeclared" in yard.text) == (200, [], False)
    assert [buyer.open(url).status for url in (PALLET, "/staff/yard/york/edit/")] == [403, 403]


def test_a_tenant_s_scope_holds_in_every_list_and_form(staff, monkeypatch):
    only_york = PermissionsOnly(Pallet)
    only_york.scope = lambda request: {"site": "york"}
    monkeypatch.setitem(declared_access, Pallet, only_york)
    put("C|acme", "INFO")
    put("Y|hull", "P|001|theirs", **FULL)
    put_pallet("a", **FULL)
    lists = ["", "?q=tea", "?by=key&-site=hull", "?by=by_client&-client=acme"]
    for url in ["/pallets/", "/staff/client/acme/", *(f"/staff/pallet/{it}" for it in lists)]:
        assert names(staff.open(url)) == ["york / 1 / a"]
    assert staff.open("/staff/pallet/hull/1/theirs/").status == 404
    url, data = staff.open("/staff/pallet/-/new/").form("Save", bay=1, slot="b")
    assert staff.post(url, data | {"site": "hull"}).url == "/staff/pallet/york/1/b/"


def test_a_scope_of_one_parent_hides_the_other_parents(desk, monkeypatch):
    monkeypatch.setattr(PhotoPages, "scope", lambda *_: {"parent_id": "mine"}, raising=False)
    for id in ("mine", "theirs"):
        complaints.create(Complaint(id=id, name=id))
    statuses = [desk.open(f"/complaints/{id}/photos/").status for id in ("mine", "theirs")]
    assert statuses == [200, 404]


@pytest.fixture
def own_site(desk, settings):
    rest = path("", include("tests.support.complaints"))
    settings.ROOT_URLCONF = (path("staff/", staff_site()), rest)
    complaints.create(Complaint(id="c", name="Leak", operator="amy"))
    photos.create(Photo(parent_id="c", id="p", name="Puddle"))


def test_our_own_types_lead_to_their_children_and_referrers(own_site, staff):
    complaint = staff.open("/staff/operator/amy/").follow("Leak")
    saved = complaint.follow("p").follow("Edit").press("Save", name="Pond")
    assert (saved.url, photos.get("c", "p").name) == ("/staff/photo/c/p/", "Pond")
    assert names(saved.follow("Photos")) == names(staff.open("/staff/photo/")) == ["p"]


def test_public_pages_open_no_staff_site_and_their_rules_hold_in_it(own_site, staff, buyer):
    assert (buyer.open("/complaints/c/").status, buyer.open("/staff/complaint/c/").status) == (
        200,
        403,
    )
    operators.merge(operators.get("zed"), retired=True)
    assert names(staff.open("/staff/operator/")) == ["amy"]
    assert staff.open("/staff/operator/zed/").status == 404


def test_every_page_of_every_declared_type_opens(own_site, staff):
    index = staff.open("/staff/")
    assert not index.html.find(string="Accounts")
    for card in index.html.select("main a.card"):
        page = staff.open(card["href"])
        links = page.html.select(".tabs a, a.primary, tbody tr:first-child td:first-child a")
        urls = [it["href"] if it["href"][0] == "/" else page.url + it["href"] for it in links]
        assert {url: staff.open(url).status for url in urls} == dict.fromkeys(urls, 200)
