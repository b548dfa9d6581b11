from decimal import Decimal

import pytest

from tablestock import Invalid
from tablestock.sheets import Findings, Numbers
from tablestock.sheets.cells import Figure


def settled(decimal="", **columns):
    numbers, findings = Numbers(decimal), Findings()
    for column, cells in columns.items():
        for row, cell in enumerate(cells, 2):
            numbers.see(column, row, cell)
    numbers.settle(findings)
    return numbers, findings


def read(*cells, decimal=""):
    numbers, findings = settled(decimal, Amount=cells)
    assert findings.doubts == []
    return [numbers.read("Amount", cell) for cell in cells]


@pytest.mark.parametrize(
    "cell",
    [
        *("1234.5", "1234,50", "1,234.50", "1.234,5", "1 234,50", "1\u202f234,5", "1'234.50"),
        *("+1234.5", "1.2345e3", "1,2345E+03", "１２３４．５"),
    ],
)
def test_a_number_means_the_same_however_it_is_written(cell):
    assert read(cell) == [Decimal("1234.5")]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *(("-3", "-3"), ("−3", "-3"), ("(3)", "-3"), ("12,-", "12")),
        *((".5", "0.5"), ("0,125", "0.125"), ("1,23,456", "123456"), ("1.234.567", "1234567")),
    ],
)
def test_signs_and_regional_forms_are_understood(cell, value):
    assert read(cell) == [Decimal(value)]


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "$2",
            "NaN",
            "inf",
            "-",
            ".",
            "about 3",
            "3 kg",
            "10²",
            "½",
            "50¢",
            "5%",
            "1-2",
            "1_000",
        ),
        *("1.2.3", "12 34", "1e999999", "3k", "e5", ",e5", "9" * 60),
    ],
)
def test_what_is_not_plainly_a_number_is_never_guessed(cell):
    with pytest.raises(Invalid, match="not a number"):
        read(cell)


def test_other_cells_of_the_column_settle_a_doubtful_one():
    assert read("1,234", "2.5")[0] == 1234
    assert read("1,234", "2,5")[0] == Decimal("1.234")


def test_doubt_that_nothing_settles_names_the_row_and_the_value():
    (doubt,) = settled(Amount=["7", "1,234"])[1].doubts
    assert str(doubt) == 'Row 3, column "Amount": "1,234" could be 1.234 or 1234.'
    assert read("1,234", decimal="point") == [1234]
    assert read("1,234", decimal="comma") == [Decimal("1.234")]


def test_a_column_with_no_evidence_follows_its_neighbour_and_says_so():
    numbers, findings = settled(Amount=["2,50"], Count=["1.200"])
    assert "read with a decimal comma" in findings.warnings()[0]
    assert numbers.read("Count", "1.200") == 1200


def test_a_column_that_mixes_notations_is_in_doubt():
    (doubt,) = settled(Amount=["2.5", "3,5"])[1].doubts
    assert ('"2.5" in row 2 and "3,5" in row 3' in str(doubt), doubt.ask) == (True, "decimal")


def test_a_cell_against_the_stated_notation_is_an_error():
    with pytest.raises(Invalid, match="decimal point"):
        read("3,5", decimal="point")


def test_a_typed_number_is_neither_in_doubt_nor_evidence():
    assert read(Figure("1.234"), "2,5") == [Decimal("1.234"), Decimal("2.5")]
