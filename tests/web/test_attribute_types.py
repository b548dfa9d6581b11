"""The generic pages on a site of their own, with the attributes that the shop does not edit."""

from datetime import UTC, datetime

import pytest
from django.urls import include, path
from pynamodb.attributes import NumberAttribute, UnicodeAttribute

from catalog.shop import change_shop
from tablestock import Entity, Flag, Independents, Integer, Text, Timestamp, independent
from tablestock.web import Pages
from tests.support.rows import put_own_row, stored


class Gallery(Entity):
    key = independent("GALLERY")

    motto = UnicodeAttribute(null=True)
    state: Text = Text(required=True, choices=["draft", "live"])
    rooms: Integer = Integer()
    free: Flag = Flag()
    opened: Timestamp = Timestamp()
    rating = NumberAttribute(null=True)


galleries = Independents(Gallery)


class GalleryPages(Pages[Gallery]):
    repository = galleries
    fields = ["motto", "state", "rooms", "free", "opened"]
    plural = "galleries"

    def can_view(self, request, parent_id):
        return request.user.is_authenticated


urlpatterns = [path("galleries/", GalleryPages().urls), path("", include("config.urls"))]
EDIT = "/galleries/g/edit/"


@pytest.fixture(autouse=True)
def site(settings):
    settings.ROOT_URLCONF = __name__
    change_shop(time_zone="America/Chicago")


@pytest.mark.parametrize("use_tz", [True, False])
def test_every_type_goes_through_the_form_and_the_conflict_page(staff, settings, use_tz):
    settings.USE_TZ = use_tz
    staff.open("/galleries/").follow("New gallery").press("Save", id="g", opened="2030-01-01 06:00")
    assert galleries.get("g").opened == datetime(2030, 1, 1, 12, tzinfo=UTC)
    mine = staff.open(EDIT)
    staff.open(EDIT).press("Save", rooms=2, state="live", opened="2031-01-01")
    conflict = mine.press("Save", rooms=3, free="on", motto="Look", opened="2032-01-01 06:00")
    assert len(conflict.html.select("fieldset")) == 2
    conflict.press("Save these choices", rooms=2)
    gallery = galleries.get("g")
    assert (gallery.rooms, gallery.state, gallery.free, gallery.motto) == (2, "live", True, "Look")
    assert gallery.opened == datetime(2032, 1, 1, 12, tzinfo=UTC)
    staff.open(EDIT).press("Save", free=None)
    assert not galleries.get("g").free


@pytest.mark.parametrize("theirs", [{"state": "retired"}, {"opened": "0001-01-01T00:00+05:00"}])
def test_values_that_the_form_cannot_offer_survive_an_edit(staff, theirs):
    put_own_row("GALLERY", "g", **theirs)
    assert staff.open("/galleries/").status == 200
    staff.open(EDIT).press("Save", rooms=1)
    row = stored("GALLERY#g", "METADATA#g")
    assert (row["rooms"], row.get("state"), row.get("opened")) == (
        1,
        theirs.get("state"),
        theirs.get("opened"),
    )


def test_a_moment_at_the_end_of_time_is_refused_on_the_form(staff):
    page = staff.open("/galleries/-/new/").press("Save", id="g", opened="9999-12-31 23:59")
    assert (page.status, "years 100 to 9000" in page.text) == (400, True)


def test_can_view_guards_every_page(stranger):
    put_own_row("GALLERY", "g")
    for url in ("/galleries/", "/galleries/g/"):
        assert stranger.open(url).url.startswith("/accounts/login/")


@pytest.mark.parametrize("name", ["nmae", "rating"])
def test_a_field_that_no_form_can_hold_is_refused_at_start(name):
    with pytest.raises(TypeError, match=r"nmae|NumberAttribute"):
        path("", type("Broken", (GalleryPages,), {"fields": [name]})().urls)
