"""Who sees and changes what: closed by default, and said once."""

from types import SimpleNamespace

import pytest
from django.core import checks, signing
from django.urls import include, path

from accounts.models import SignedIn
from catalog.models import Product
from tablestock import Entity, Independents, Reference, Text, as_json, independent
from tablestock.web import Access, Pages, access_for, permission_for, table_browser
from tablestock.web.access import declared_access


class Vault(Entity):
    key = independent("WEB_VAULT")

    name: Text = Text()


class Locker(Entity):
    key = independent("WEB_LOCKER")

    name: Text = Text()
    combination: Text = Text("c", secret=True, max_length=12)
    vault: Reference = Reference(Vault)


vaults, lockers = Independents(Vault), Independents(Locker)


class LockerPages(Pages[Locker]):
    repository = lockers
    fields = ["name", "combination", "vault"]


urlpatterns = [
    path("lockers/", LockerPages().urls),
    path("raw/", table_browser),
    path("", include("config.urls")),
]
NEW, EDIT = "/lockers/-/new/", "/lockers/a/edit/"
PAGES = ["/lockers/", "/lockers/a/", NEW, EDIT, "/lockers/a/delete/"]
SECRET = "left-41-9"


@pytest.fixture(autouse=True)
def site(settings, shop):
    settings.ROOT_URLCONF = __name__
    vaults.create(Vault(id="v", name="Bullion room"))
    lockers.create(Locker(id="a", name="Amy’s", combination=SECRET, vault="v"))
    yield
    declared_access.pop(Locker, None)


@pytest.fixture
def anyone_changes(monkeypatch):
    monkeypatch.setattr(LockerPages, "can_change", lambda *_: True, raising=False)


def statuses(visitor):
    return [visitor.open(url).status for url in PAGES]


def test_pages_are_closed_to_all_but_those_who_may_change_them(stranger, buyer, staff):
    assert all(stranger.open(url).url.startswith("/accounts/login/") for url in PAGES)
    assert (statuses(buyer), statuses(staff)) == ([403] * 5, [200] * 5)


def test_whoever_can_change_names_is_who_sees(buyer, staff, monkeypatch):
    only_abel = lambda self, request, parent_id: request.user.get_username() == "abel"  # noqa: E731
    monkeypatch.setattr(LockerPages, "can_change", only_abel, raising=False)
    assert (statuses(buyer), statuses(staff)) == ([200] * 5, [403] * 5)


@pytest.mark.parametrize(
    ("rights", "expected"),
    [
        (["view"], [200, 200, 403, 403, 403]),
        (["change"], [200, 200, 403, 200, 403]),
        (["view", "add"], [200, 200, 200, 403, 403]),
        (["view", "delete"], [200, 200, 403, 403, 200]),
    ],
)
def test_each_permission_opens_its_own_pages(buyer, monkeypatch, rights, expected):
    held = [f"tests.{right}_locker" for right in rights]
    monkeypatch.setattr(SignedIn, "has_perm", lambda self, name, obj=None: name in held)
    assert statuses(buyer) == expected
    assert bool(buyer.open("/lockers/a/").links("Delete")) == ("delete" in rights)


def test_a_permission_is_named_after_the_app_that_declares_the_entity():
    assert permission_for(Product, "view") == "catalog.view_product"


def test_a_type_with_no_pages_is_not_listed_named_or_taken(buyer, anyone_changes):
    pages = [buyer.open(url) for url in PAGES]
    assert [page for page in pages if "Bullion" in str(page.html)] == []
    for typed in ("v", "Bullion room"):
        assert buyer.open(NEW).press("Save", id="b", vault=typed).status == 400
    buyer.open(EDIT).press("Save", name="Renamed")
    assert [(it.name, it.vault) for it in lockers.all()] == [("Renamed", "v")]


def test_reference_is_allowed_opens_a_type_with_no_pages(buyer, anyone_changes, monkeypatch):
    vaults.create(Vault(id="w", name="Wine cellar"))
    only_v = lambda self, request, name, target: target.id == "v"  # noqa: E731
    monkeypatch.setattr(LockerPages, "reference_is_allowed", only_v, raising=False)
    form = buyer.open(NEW)
    assert [option.text for option in form.html.select("option")] == ["None", "Bullion room"]
    assert form.press("Save", id="b", vault="w").status == 400
    assert "Bullion room" in form.press("Save", id="b", vault="v").text


def test_an_access_rules_the_pages_of_its_type(stranger):
    class LockerAccess(Access[Locker]):
        entity_type = Locker

        def can_view(self, request, parent_id):
            return True

        def entity_is_visible(self, request, entity):
            return entity.id != "a"

    lockers.create(Locker(id="b"))
    assert [link.text for link in stranger.open("/lockers/").html.select("tbody a")] == ["b"]
    assert stranger.open("/lockers/a/").status == 404
    assert not access_for(Locker).allows(SimpleNamespace(), "change")


def test_a_rule_that_is_said_twice_is_refused(anyone_changes):
    type("LockerAccess", (Access,), {"entity_type": Locker})
    (error,) = checks.run_checks(tags=["urls"])
    assert error.hint == "Move can_change to LockerAccess."


def test_a_secret_is_on_no_page_and_in_no_json(staff):
    mine = staff.open(EDIT)
    staff.open(EDIT).press("Save", name="Theirs", combination=f"{SECRET}b")
    conflict = mine.press("Save", name="Mine", combination=f"{SECRET}c")
    too_long = staff.open(EDIT).press("Save", combination=SECRET * 2)
    pages = [conflict, too_long, *map(staff.open, [*PAGES, "/raw/?pk=WEB_LOCKER%23a"])]
    assert [page.status for page in pages] == [409, 400, *[200] * 6]
    assert [page for page in pages if SECRET in str(page.html)] == []
    opened = mine.html.select_one("[name=as-opened]")["value"]
    assert "combination" not in signing.loads(opened, salt=f"tablestock:edit:{EDIT}")[1]
    locker = lockers.get("a")
    assert SECRET not in f"{as_json(locker)} {locker!r} {locker}"


def test_a_refused_delete_does_not_name_what_the_visitor_cannot_see(buyer, settings):
    class VaultPages(Pages[Vault]):
        repository, fields = vaults, ["name"]

        def can_change(self, request, parent_id):
            return True

    settings.ROOT_URLCONF = (path("vaults/", VaultPages().urls), *urlpatterns)
    refused = buyer.open("/vaults/v/delete/").press("Delete")
    assert "This vault still has at least one locker. Remove" in refused.text
    assert "Amy" not in refused.text


def test_a_search_cannot_guess_a_secret(staff):
    assert "No lockers match" in staff.open("/lockers/?q=left-4").text


def test_a_secret_is_kept_until_another_is_typed(staff):
    staff.open(EDIT).press("Save", name="Renamed")
    assert lockers.get("a").combination == SECRET
    staff.open(EDIT).press("Save", combination="right-7")
    assert lockers.get("a").combination == "right-7"


def test_a_search_that_is_too_long_is_refused(staff):
    page = staff.open(f"/lockers/?q={'x' * 201}")
    assert (page.status, "at most 200 characters" in page.text) == (400, True)
