from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestock import Invalid, transaction, write_each
from tablestock.table.schema.indexes.ordering import END, sort_key
from tablestock.testing import count_calls
from tests.support.helpdesk import (
    Agent,
    Case,
    Note,
    Urgency,
    Watch,
    agents,
    assert_entries_are_true,
    cases,
    ids,
    notes,
    watches,
)
from tests.support.rows import erase, tamper


def add(**values_by_id):
    new = (Case(id=id, **values) for id, values in values_by_id.items())
    assert not any(error for _, error in write_each(new, lambda writes, it: writes.create(it)))


ZONES = st.sampled_from([UTC, timezone(timedelta(hours=9)), timezone(timedelta(hours=-5))])


@pytest.mark.parametrize(
    "values",
    [
        st.decimals(-(10**20), 10**20, places=6) | st.integers(-200, 200),
        st.dates(),
        st.datetimes(datetime(100, 1, 2), datetime(9000, 1, 1), timezones=ZONES),
    ],
    ids=["numbers", "dates", "times"],
)
@given(data=st.data())
def test_keys_sort_as_their_values_do(values, data):
    one, other = data.draw(values), data.draw(values)
    keys = sort_key(one) + END + "z", sort_key(other) + END + "z"
    assert (keys[0] < keys[1], keys[0] == keys[1]) == (one < other, one == other)


def test_text_sorts_without_case_or_accents_and_shorter_first():
    names = ["", "apple", "Apple pie", "applet", "Éclair", "egg", "Zebra"]
    add(**{f"c{9 - n}": {"name": name} for n, name in enumerate(names)})
    by_name = cases.through(Case.by_name)
    assert [case.name for case in by_name] == names
    assert [case.name for case in by_name.starting_with("APPLE")] == names[1:4]
    assert [case.name for case in by_name.between("Apple pie", "eclair")] == names[2:5]


def test_a_sorted_page_is_two_calls():
    add(**{f"c{n}": {"name": f"Case {n}"} for n in range(60)})
    with count_calls() as usage:
        assert len(cases.through(Case.by_name).page()) == 25
    assert usage.calls == ["Query", "BatchGetItem"]


@pytest.mark.parametrize("descending", [False, True])
def test_a_sharded_range_pages_both_ways(descending):
    add(**{f"c{n}": {"cost": Decimal(n - 20) / 4} for n in range(40)}, free={})
    listing = cases.through(Case.by_cost).between(Decimal("-2.5"), 3)
    listing = listing.reversed() if descending else listing
    pages = [listing.page(size=5)]
    while pages[-1].next_cursor:
        pages.append(listing.page(pages[-1].next_cursor, size=5))
    expected = [f"c{n}" for n in range(10, 33)][:: -1 if descending else 1]
    assert [id for page in pages for id in ids(page)] == expected
    for earlier, later in zip(pages, pages[1:], strict=False):  # noqa: RUF007
        assert ids(listing.page(later.previous_cursor, size=5)) == ids(earlier)
    with pytest.raises(Invalid, match="another list"):
        cases.through(Case.by_cost).page(pages[0].next_cursor)


def test_a_list_within_a_value_follows_its_condition():
    for id in ("zed", "ann"):
        agents.create(Agent(id=id))
    monday, friday = date(2030, 1, 7), date(2030, 1, 11)
    add(
        late={"agent": "zed", "due": date(2030, 1, 12)},
        urgent={"agent": "zed", "due": friday, "urgency": Urgency.VERY_HIGH},
        usual={"agent": "zed", "due": friday, "urgency": Urgency.LOW},
        first={"agent": "zed", "due": monday},
        undated={"agent": "zed"},
        hers={"agent": "ann", "due": monday},
    )
    week = cases.through(Case.by_due, "zed").between(monday, friday)
    assert ids(week) == ["first", "usual", "urgent"]
    assert ids(cases.through(Case.by_due, "zed").between(None, monday)) == ["first"]
    assert ids(cases.through(Case.by_due, "zed").between(friday, monday)) == []
    cases.merge(cases.get("usual"), closed=True)
    cases.merge(cases.get("hers"), agent="zed")
    assert ids(week) == ["first", "hers", "urgent"]
    assert_entries_are_true()


def test_each_text_of_a_list_has_a_list_and_a_day_takes_in_its_times():
    noon = datetime(2030, 1, 7, 12, tzinfo=UTC)
    add(
        a={"tags": ["red", "big"], "created": noon},
        b={"tags": ["red"], "created": noon + timedelta(days=1)},
    )
    assert ids(cases.through(Case.by_tag, "big")) == ["a"]
    assert ids(cases.through(Case.by_tag, "red").between(noon.date(), noon.date())) == ["a"]
    assert ids(cases.through(Case.by_tag, "red").between(noon, None)) == ["a", "b"]
    cases.merge(cases.get("a"), tags=())
    assert cases.merge(cases.get("b"), tags=("big",)).tags == ("big",)
    assert [ids(cases.through(Case.by_tag, tag)) for tag in ("red", "big", "")] == [
        [],
        ["b"],
        ["a"],
    ]


def test_the_longest_ids_and_values_fit_in_a_key():
    long = ["𠀀" * 199 + end for end in "ab"]
    add(**{id: {"name": "𠀀" * 250, "tags": ["𠀀" * 250]} for id in long})
    assert sorted(ids(cases.through(Case.by_name))) == long
    assert sorted(ids(cases.through(Case.by_tag, "𠀀" * 250))) == long


def test_a_hit_whose_row_no_longer_matches_is_dropped():
    add(a={"name": "A"}, b={"name": "B"}, c={"name": "C"})
    tamper(cases.get("a"), name="Z")
    erase(cases.get("b"))
    assert ids(cases.through(Case.by_name)) == ["c"]


def test_a_merge_from_a_stale_read_derives_entries_from_the_row_as_it_is():
    agents.create(Agent(id="zed"))
    add(a={"agent": "zed", "due": date(2030, 1, 1)})
    stale = cases.get("a")
    cases.merge(stale, urgency=Urgency.LOW)
    merged = cases.merge(stale, due=date(2030, 2, 2))
    assert (merged.urgency, merged.due, merged.version) == (Urgency.LOW, date(2030, 2, 2), 3)
    assert_entries_are_true()


def test_an_action_on_an_indexed_attribute_is_refused_and_on_another_touches_one_row():
    add(a={"cost": Decimal(1)})
    case = cases.get("a")
    with transaction() as writes:
        with pytest.raises(TypeError, match="cost as a keyword"):
            writes.adjust(case, Case.cost.add(1))
        writes.adjust(case, Case.views.add(1))
        assert len(writes) == 1


def test_lists_in_id_order_take_a_range_and_a_prefix():
    agents.create(Agent(id="zed"))
    add(**{id: {"agent": "zed"} for id in ("a", "ab", "b", "c")})
    for id in ("a", "ab", "b", "c"):
        notes.create(Note(parent_id="a", id=id))
        watches.create(Watch(parent_id=id, id="zed"))
    for listing in (cases.all(), notes.of("a"), cases.through(Case.agent, "zed")):
        assert ids(listing.between("ab", "b")) == ["ab", "b"]
        assert ids(listing.between(None, "a")) == ["a"]
        assert ids(listing.starting_with("a").reversed()) == ["ab", "a"]
    assert {it.parent_id for it in watches.to("zed").between("ab", "b")} == {"ab", "b"}


def test_one_call_reads_children_of_every_type():
    agents.create(Agent(id="zed"))
    add(a={})
    notes.create(Note(parent_id="a", id="n"))
    watches.create(Watch(parent_id="a", id="zed"))
    with count_calls() as usage:
        assert [type(child) for child in cases.children("a")] == [Note, Watch]
    assert usage.calls == ["Query"]


def test_a_call_that_does_not_fit_its_index_is_refused():
    for arguments in ((Case.by_due,), (Case.by_name, "x"), (Case.words,), (Agent.one_email,)):
        with pytest.raises(TypeError):
            cases.through(*arguments)


def test_a_bound_that_would_sort_apart_from_the_values_is_refused():
    with pytest.raises(TypeError, match="a number"):
        cases.through(Case.by_cost).between("5", None)
    with pytest.raises(TypeError, match="no time"):
        cases.through(Case.by_due, "zed").between(None, datetime.now(UTC))
