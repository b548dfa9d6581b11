import pytest
from django.utils.http import urlsafe_base64_decode

from catalog.models import Membership, User, memberships, users
from catalog.operations import add_member
from tablestock import Invalid
from tests.support.visitors import Visitor

PROJECT = "/projects/P1/"


def menu(page, name):
    return [option.get_text() for option in page.html.select(f"select[name={name}] option")][1:]


def test_a_project_s_page_adds_and_removes_members_without_leaving_it(staff):
    page = staff.open(PROJECT)
    assert "Abel" in menu(page, "parent_id")
    added = [page.press("Add the member", parent_id="U1", role="Lead") for _ in "ab"]
    assert [(each.url, bool(each.links("Abel"))) for each in added] == [(PROJECT, True)] * 2
    removed = [added[0].press("Remove") for _ in "ab"]
    assert [(each.url, each.links("Abel")) for each in removed] == [(PROJECT, [])] * 2
    assert list(memberships.to("P1")) == []


def test_a_mistake_is_shown_on_the_project_s_page_with_what_was_typed(staff):
    page = staff.open(PROJECT).press("Add the member", role="Lead")
    assert (page.status, page.html.h1.get_text(), "required" in page.text) == (
        400,
        "Project 1",
        True,
    )
    page = page.press("Add the member", parent_id="U1")
    again = page.press("Add the member", parent_id="U1", role="Other")
    assert (again.status, "member already" in again.text) == (409, True)
    assert memberships.get("U1", "P1").role == "Lead"


def test_a_user_s_memberships_are_picked_and_shown_by_name(staff):
    form = staff.open("/users/U1/").follow("Add to a project")
    assert menu(form, "id") == ["Project 1", "Project 2", "Project 3"]
    page = form.press("Save", id="P2", role="Lead")
    assert (page.html.h1.get_text(), page.links("Project 2")) == ("Project 2", ["/projects/P2/"])
    assert staff.open("/users/U1/memberships/").follow("Project 2").url == page.url


def test_an_archived_member_is_shown_to_staff_alone(staff, stranger):
    memberships.create(Membership(parent_id="U1", id="P1", role="Lead"))
    assert "Abel" in stranger.open(PROJECT).text
    users.merge(users.get("U1"), archived=True)
    assert "U1" not in str(stranger.open(PROJECT).html)
    for url in ("/users/U1/memberships/", "/users/U1/memberships/P1/", "/users/U1/games/G1/"):
        assert stranger.open(url).status == 404
    assert "Abel Archived" in staff.open(PROJECT).text


def test_a_private_customer_is_not_shown_to_others(staff, stranger):
    stranger.open("/accounts/signup/").press(
        "Sign up", username="zelda", password1="a long password", password2="a long password"
    )
    staff.open(PROJECT).press("Add the member", parent_id="zelda", role="Lead")
    assert "zelda" in staff.open(PROJECT).html.tbody.get_text()
    assert "zelda" not in str(Visitor().open(PROJECT).html)


def test_an_archived_user_cannot_be_added_from_any_form(staff):
    forms = [
        staff.open(PROJECT).form("Add the member", parent_id="U1", role="Lead"),
        staff.open("/users/U1/memberships/-/new/").form("Save", id="P1", role="Lead"),
    ]
    users.merge(users.get("U1"), archived=True)
    assert "Abel" not in menu(staff.open(PROJECT), "parent_id")
    assert [staff.post(*form).status for form in forms] == [400] * 2
    assert list(memberships.of("U1")) == []


def test_archiving_is_checked_in_the_write_itself(shop):
    users.create(User(id="gone", name="Gone", archived=True))
    with pytest.raises(Invalid, match="archived"):
        add_member(Membership(parent_id="gone", id="P1", role="Lead"))


@pytest.mark.parametrize("url", [PROJECT, "/users/", "/users/?q=a"])
def test_a_link_to_the_next_page_does_not_name_a_hidden_user(stranger, url):
    for number in range(60):
        id = f"a{'-secret' * (number > 0)}{number:02}"
        users.create(User(id=id, name=f"A{number}", archived=number > 0))
        memberships.create(Membership(parent_id=id, id="P1", role="Lead"))
    page = stranger.open(url)
    (link,) = page.html.select("a[rel=next]")
    cursor = link["href"].partition("cursor=")[2]
    assert b"secret" not in urlsafe_base64_decode(cursor.removeprefix("w."))
    assert page.follow(link.get_text()).status == 200
    assert stranger.open(f"{url.partition('?')[0]}{link['href']}A").status == 400
