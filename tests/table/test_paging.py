import base64

import pytest
from django.template import Context, Template
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.models import Project, games, projects, users
from orders.models import Order, orders
from tablestock import Invalid, NotFound
from tablestock.testing import count_calls
from tests.support.rows import pages_of, put_own_row, put_row


def add_projects(count, **attributes):
    ids = [f"{number:04}" for number in range(count)]
    for id in ids:
        put_own_row("PROJECT", id, **attributes)
    return ids


def walk(listing, size):
    """The IDs on each page going forwards, then on each page coming back."""
    return [[[it.id for it in page] for page in way] for way in pages_of(listing, size)]


def test_a_listing_is_true_only_if_it_has_a_row():
    assert not projects.all()
    *_, last = add_projects(30)
    assert projects.all().where(lambda project: project.id == last)
    assert not projects.all().where(lambda project: False)
    with pytest.raises(Invalid, match="at least 1 row"):
        projects.all().page(size=0)


@pytest.mark.parametrize("count", [0, 1, 3, 4, 6, 7])
def test_pages_are_the_same_in_both_directions_and_none_is_empty(count):
    ids = add_projects(count)
    expected = [ids[start : start + 3] for start in range(0, count, 3)] or [[]]
    assert walk(projects.all(), 3) == [expected, expected]


def test_each_access_pattern_is_one_call(shop):
    with count_calls() as usage:
        users.get("U1")
        users.all().page()
        games.of("U1").page()
    assert usage.calls == ["GetItem", "Query", "Query"]


def test_a_cursor_outlives_the_row_it_points_at():
    add_projects(4)
    page = projects.all().page(size=2)
    projects.delete(page.items[-1])
    assert [it.id for it in projects.all().page(page.next_cursor)] == ["0002", "0003"]


def test_a_page_of_large_rows_is_short_rather_than_more_calls():
    ids = add_projects(20, Description="x" * 100_000)
    with count_calls() as usage:
        page = projects.all().page()
    assert (len(usage.calls), len(page) < 20) == (1, True)
    assert [it.id for it in projects.all()] == ids


def test_shards_merge_into_one_order_even_when_some_pages_are_cut_short(shop):
    ids = [f"{number:03}" for number in range(60)]
    for id in ids:
        orders.create(Order(id=id, parent_id="U1", status="placed"))
    placed = orders.in_group("placed")
    expected = [ids[start : start + 7] for start in range(0, 60, 7)]
    assert walk(placed, 7) == [expected, expected]
    sparse = placed.reversed().where(lambda order: int(order.id) % 5 == 0)
    forwards, _ = walk(sparse, 2)
    assert [id for page in forwards for id in page] == ids[::5][::-1]


def test_a_grouped_child_is_found_without_its_parent_and_follows_its_group(shop):
    order = orders.create(Order(id="A", parent_id="U2", status="placed"))
    orders.update(order, status="shipped")
    assert orders.find("A").parent_id == "U2"
    assert [len(orders.in_group(status).page()) for status in ("placed", "shipped")] == [0, 1]
    with pytest.raises(NotFound):
        orders.find("B")


def test_a_search_reads_a_bounded_amount_and_can_go_on():
    add_projects(520)
    projects.create(Project(id="last", name="Needle"))
    search = projects.all().search(lambda project: project.name == "Needle")
    with count_calls() as usage:
        first = search.page()
    assert (first.items, first.stopped_early, len(usage.calls)) == ([], True, 5)
    second = search.page(first.next_cursor)
    assert ([it.id for it in second], second.stopped_early) == (["last"], False)


def test_a_cursor_from_another_list_is_refused(shop):
    put_row("USER#U2", "GAME#secret")
    cursor = games.of("U1").page(size=1).next_cursor
    with pytest.raises(Invalid, match="cursor"):
        games.of("U2").page(cursor)


@settings(max_examples=60)
@given(st.integers(0, 50), st.text(min_size=1, max_size=3))
def test_an_altered_cursor_is_refused(shop, position, inserted):
    cursor = users.all().page(size=1).next_cursor
    with pytest.raises(Invalid, match="cursor"):
        users.all().page(cursor[:position] + inserted + cursor[position:])


def test_a_cursor_tells_nothing_of_the_row_that_a_page_left_out():
    for id in ("a", "hidden-" + "x" * 5):
        put_own_row("PROJECT", id)
    put_own_row("PROJECT", "z")
    cursor = projects.all().where(lambda it: it.id == "a").page(size=1).next_cursor
    assert b"hidden" not in base64.urlsafe_b64decode(cursor + "==")


def test_a_cursor_outlives_a_new_secret_key_only_while_the_old_one_is_a_fallback(settings):
    add_projects(2)
    cursor = projects.all().page(size=1).next_cursor
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "new", [settings.SECRET_KEY]
    assert [it.id for it in projects.all().page(cursor)] == ["0001"]
    settings.SECRET_KEY_FALLBACKS = []
    with pytest.raises(Invalid, match="cursor"):
        projects.all().page(cursor)


def test_a_count_fetches_no_rows_unless_some_may_be_left_out(monkeypatch):
    add_projects(60)
    odd = projects.all().where(lambda project: int(project.id) % 2)
    assert (odd.count(), odd.reversed().first().id) == (30, "0059")
    monkeypatch.setattr(Project, "from_item", None)
    with count_calls() as usage:
        assert projects.all().between("0010", None).count() == 50
    assert usage.calls == ["Query"]


def test_a_listing_taken_for_a_queryset_says_so_and_still_works_in_a_template():
    with pytest.raises(NotImplementedError, match="no QuerySet"):
        projects.all().get(pk="P1")
    with pytest.raises(TypeError, match="no QuerySet"):
        projects.all()[:10]
    add_projects(2)
    assert Template("{{ all.count }}").render(Context({"all": projects.all()})) == "2"
