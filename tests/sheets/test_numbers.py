from decimal import Decimal

import pytest

from tablestock.sheets.cells import Figure
from tablestock.sheets.numbers import NumberColumn, settle
from tablestock.sheets.problems import BadCell, BadFile


def column(*cells, money=True):
    numbers = NumberColumn("Amount", money=money)
    for row, cell in enumerate(cells, 2):
        numbers.see(row, cell)
    return numbers


def read(*cells, decimal=None, money=True):
    numbers = column(*cells, money=money)
    settle([numbers], decimal)
    return [numbers.read(cell) for cell in cells]


@pytest.mark.parametrize(
    "cell",
    [
        *("1234.5", "1234,50", "1,234.50", "1.234,5", "1 234,50", "1\u202f234,5", "1'234.50"),
        *("$1,234.50", "US$ 1234.5", "1.234,50 €", "EUR 1234,5", "1234,50 zł", "+1234.5"),
        *("1.2345e3", "1,2345E+03", "１２３４．５"),
    ],
)
def test_a_number_means_the_same_however_it_is_written(cell):
    assert read(cell) == [Decimal("1234.5")]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *(("-3", "-3"), ("−3", "-3"), ("(3)", "-3"), ("-$3", "-3"), ("$-3", "-3"), ("12,-", "12")),
        *((".5", "0.5"), ("0,125", "0.125"), ("1,23,456", "123456"), ("1.234.567", "1234567")),
    ],
)
def test_signs_and_regional_forms_are_understood(cell, value):
    assert read(cell) == [Decimal(value)]


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "n/a",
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
    with pytest.raises(BadCell, match="not a number"):
        read(cell)


def test_other_cells_of_the_column_settle_a_doubtful_one():
    assert read("1,234", "2.5")[0] == 1234
    assert read("1,234", "2,5")[0] == Decimal("1.234")


def test_doubt_that_nothing_settles_names_the_row_the_value_and_the_flag():
    with pytest.raises(BadFile, match=r'Row 3.*"1,234" could be 1.234 or 1234.*--decimal'):
        read("7", "1,234")
    assert read("1,234", decimal="point") == [1234]
    assert read("1,234", decimal="comma") == [Decimal("1.234")]


def test_a_column_with_no_evidence_follows_its_neighbour_and_says_so():
    counts = column("1.200")
    (warning,) = settle([column("2,50"), counts], None)
    assert "read with a decimal comma" in warning
    assert counts.read("1.200") == 1200


def test_a_column_that_mixes_notations_is_refused():
    with pytest.raises(BadFile, match=r'"2.5" in row 2 and "3,5" in row 3.*--decimal'):
        read("2.5", "3,5")


def test_a_cell_against_the_stated_notation_is_an_error():
    with pytest.raises(BadCell, match="decimal point"):
        read("3,5", decimal="point")


def test_a_column_that_mixes_currencies_is_refused():
    with pytest.raises(BadFile, match="mixes currencies"):
        read("$2", "3 €")


def test_an_amount_of_money_is_no_count():
    with pytest.raises(BadCell):
        read("$2", money=False)


def test_a_typed_number_is_neither_in_doubt_nor_evidence():
    assert read(Figure("1.234"), "2,5") == [Decimal("1.234"), Decimal("2.5")]
