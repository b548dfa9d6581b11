"""A template parses back whatever it formats, and a mistake in one names its fix."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablestock import Date, Entity, Integer, Invalid, Text, Timestamp
from tablestock.table.schema.foreign import Table
from tablestock.table.schema.templates import Template
from tablestock.table.writing.writes import creation

moments = st.datetimes(datetime(1990, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC))
# The format of a part, its field, and values for it.
TYPED = [
    ("", Integer, st.integers(-(10**6), 10**6)),
    (":06", Integer, st.integers(0, 999_999)),
    ("", Date, st.dates()),
    ("", Timestamp, moments),
    (":lower", Timestamp, moments),
    ("", lambda: Timestamp(format="seconds"), moments.map(lambda it: it.replace(microsecond=0))),
]
SEPARATORS = ["#", "|", ":", "-", "_", "::", "#item_", "{", "/", " "]


@st.composite
def keys(draw, texts):
    """A class with a random template, and a value for each of its parts."""
    kinds = draw(st.lists(st.sampled_from([("", Text, texts), *TYPED]), min_size=1, max_size=4))
    constants = st.sampled_from(SEPARATORS).map(lambda it: it.replace("{", "{{"))
    source = draw(st.sampled_from(["", "$app#", "O-"]))
    for at, (spec, _, _) in enumerate(kinds):
        source += f"{draw(constants) if at else ''}{{p{at}{spec}}}"
    fields = {f"p{at}": field() for at, (_, field, _) in enumerate(kinds)}
    key = Table("Random", pk="PK").keyed(source + draw(st.sampled_from(["", "#end"])))
    values = {name: draw(kind[2]) for name, kind in zip(fields, kinds, strict=True)}
    return type("Thing", (Entity,), {"key": key, **fields}), values


def read_back(kind, values):
    entity = kind.from_item(creation(kind(**values), "").item)
    assert kind.key.address(*entity.ids) == kind.key.address(*values.values()) == entity.row_key
    return {name: getattr(entity, name) for name in values}


@settings(max_examples=120)
@given(keys(st.text("abcXYé🦊", min_size=1)))
def test_values_without_separators_always_parse_back(key):
    assert read_back(*key) == key[1]


@settings(max_examples=120)
@given(keys(st.text("a1#|:-_{/ ", min_size=1)))
def test_any_other_value_parses_back_or_is_refused(key):
    with suppress(Invalid):
        assert read_back(*key) == key[1]


def test_a_key_that_is_all_separators_is_judged_without_trying_every_split():
    fields = {name: Text() for name in "abcde"} | {"n": Integer()}
    assert Template("{a}#{b}#{c}#{d}#{e}#{n}", fields).parse("#" * 150) is None


@pytest.mark.parametrize("number", [-1, 1000])
def test_a_number_that_its_padding_would_put_out_of_order_is_refused(number):
    kind = type("Line", (Entity,), {"key": Table("Lines", pk="PK").keyed("{n:03}"), "n": Integer()})
    with pytest.raises(Invalid, match="room for 3 digits"):
        creation(kind(n=number), "")


@pytest.mark.parametrize(
    ("pk", "sk", "advice"),
    [
        ("o#{id", "{n}", "do not pair up"),
        ("o#{ID}", "{n}", "Declare it"),
        ("o#{}", "{n}", "Declare it"),
        ("{id}{n}", "{n}", "Put the separator"),
        ("{id:05}", "{n}", "Make id an Integer"),
        ("{id:>5}", "{n}", "Use {id:05}"),
        ("{id}", "n#{n}", "key of type N"),
        ("{id}", None, "Nothing says what SK holds"),
        ("{pin}", "{n}", "cannot be secret"),
        ("", "{n}", "never empty"),
    ],
)
def test_a_bad_template_says_what_to_write(pk, sk, advice):
    table = Table("Things", pk="PK", sk="SK", types={"SK": "N"})
    fields = {"id": Text(), "n": Integer(), "pin": Text(secret=True)}
    with pytest.raises(TypeError, match=advice):
        type("Thing", (Entity,), {"key": table.keyed(pk, sk), **fields})
