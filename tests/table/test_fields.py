"""Values as other programs store them: each field reads, writes and converts its own."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum, IntEnum

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestock import (
    Amount,
    AnyValue,
    Binary,
    BinarySet,
    Choice,
    Date,
    Float,
    Integer,
    Invalid,
    List,
    Map,
    Number,
    NumberSet,
    Text,
    TextSet,
    Timestamp,
)

NOON = datetime(2020, 6, 21, 12, 0, 5, tzinfo=UTC)
AND_A_BIT = NOON.replace(microsecond=120_000)
PI = "3.1415926535897932384626433832795028841"


class Size(Enum):
    SMALL = "s"


class Level(IntEnum):
    HIGH = 2


@pytest.mark.parametrize(
    ("field", "value", "stored"),
    [
        (Integer(stored_as="S"), -50, {"S": "-50"}),
        (Amount(stored_as="S"), Decimal("19.90"), {"S": "19.90"}),
        (Amount(stored_as="S"), Decimal(100), {"S": "100"}),
        (Number(), Decimal(PI), {"N": PI}),
        (Float(), 0.1, {"N": "0.1"}),
        (Float(), 1e-7, {"N": "0.0000001"}),
        (Timestamp(format="seconds"), NOON, {"N": "1592740805"}),
        (Timestamp(format="seconds", stored_as="S"), NOON, {"S": "1592740805"}),
        (Timestamp(format="milliseconds"), AND_A_BIT, {"N": "1592740805120"}),
        (Timestamp(format="%Y-%m-%dT%H:%M:%S"), NOON, {"S": "2020-06-21T12:00:05"}),
        (Timestamp(format="%Y-%m-%dT%H:%M:%S.%3fZ"), AND_A_BIT, {"S": "2020-06-21T12:00:05.120Z"}),
        (Timestamp(format="%Y-%m-%d %H:%M:%S%:z"), NOON, {"S": "2020-06-21 12:00:05+00:00"}),
        (Timestamp(format="%d/%m/%Y %H%M%S", zone="Asia/Tokyo"), NOON, {"S": "21/06/2020 210005"}),
        (Date(format="%Y%d%m"), date(987, 1, 2), {"S": "09870201"}),
        (Choice(Level, stored_as="N"), Level.HIGH, {"N": "2"}),
        (Binary(), b"\xff\x00", {"B": b"\xff\x00"}),
        (TextSet(), {"b", "a"}, {"SS": ["a", "b"]}),
        (NumberSet(), {Decimal(1), Decimal(PI)}, {"NS": ["1", PI]}),
        (BinarySet(), {b"\x01"}, {"BS": [b"\x01"]}),
        (Map(), {"M": {"HP": Decimal(5)}}, {"M": {"M": {"M": {"HP": {"N": "5"}}}}}),
        (List(), [None, False, ""], {"L": [{"NULL": True}, {"BOOL": False}, {"S": ""}]}),
        (AnyValue(), "5", {"S": "5"}),
        (AnyValue(), False, {"BOOL": False}),
    ],
)
def test_a_value_is_stored_as_declared_and_comes_back_from_the_row_and_from_json(
    field, value, stored
):
    field.validate(value)
    assert (field.stored(value), field.read(stored)) == (stored, value)
    assert field.stored(field.from_json(json.loads(json.dumps(field.to_json(value))))) == stored


scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.text(max_size=3),
    st.binary(max_size=3),
    numbers := st.integers(-(10**30), 10**30).map(lambda n: Decimal(f"{n}e-{n % 12}")),
    *(st.sets(it, min_size=1, max_size=3) for it in (st.text(max_size=2), numbers, st.binary())),
)
names = st.sampled_from(["$N", "$M", "$SS", "$B", "S", "M", "a"])


@given(st.recursive(scalars, lambda it: st.lists(it) | st.dictionaries(names, it), max_leaves=6))
def test_json_keeps_every_type_inside_a_nested_value(value):
    field = List()
    stored = field.stored([value])
    data = json.loads(json.dumps(field.to_json(field.read(stored))))
    assert field.stored(field.from_json(data)) == stored


def test_a_number_reads_the_same_however_it_is_stored():
    assert [Integer().read({kind: "50"}) for kind in "SN"] == [50, 50]


@pytest.mark.parametrize("text", ["many", "", "2.5", "NaN", "1_0", "1e999999999"])
def test_an_integer_knows_what_it_cannot_read(text):
    assert not Integer().readable({"S": text})


def test_a_number_stored_as_text_is_never_compared_as_text():
    quantity = Integer("Quantity", stored_as="S")
    for misuse in (lambda: quantity >= 9, lambda: quantity.between(1, 9), lambda: quantity.add(1)):
        with pytest.raises(TypeError, match="stored as text"):
            misuse()


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        (Number(), Decimal(f"{PI}9"), "38 digits"),
        (Float(), float("inf"), "is a number"),
        (Float(), 1e200, "38 digits"),
        (TextSet(), {1}, "do not fit"),
        (TextSet(), "ab", "takes frozenset"),
        (Map(), {"a": set()}, "not none"),
        (Map(), {1: 2}, "no type"),
        (List(), json.loads("[" * 40 + "]" * 40), "32 deep"),
        (Choice(Size), "xl", "is one of s"),
    ],
)
def test_what_dynamodb_cannot_hold_is_refused_with_its_cause(field, value, cause):
    with pytest.raises(Invalid, match=cause):
        field.validate(value)


@pytest.mark.parametrize(("field", "text"), [(Choice(Size), "s"), (Choice(Level), "2")])
def test_a_choice_takes_its_own_values_as_text(field, text):
    field.validate(text)
    assert field.stored(text) == {"S": text}


def test_a_format_that_cannot_be_read_back_is_refused():
    with pytest.raises(TypeError, match="cannot be read back"):
        Timestamp(format="epoch")


def test_a_refusal_does_not_quote_a_secret():
    with pytest.raises(Invalid) as refused:
        Text("pin", secret=True, choices=["0000"]).validate("4711")
    assert str(refused.value) == "pin cannot take that value."


def test_a_validator_s_own_fault_is_not_taken_for_a_refusal():
    class Broken(Exception):
        messages = ("A bug.",)

    def validator(value):
        raise Broken

    with pytest.raises(Broken):
        Text(validators=[validator]).validate("a")
