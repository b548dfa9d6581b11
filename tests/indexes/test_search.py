import pytest

from tablestock import write_each
from tablestock.testing import count_calls
from tests.support.helpdesk import Case, assert_entries_are_true, cases, ids


def add(names):
    new = (Case(id=f"{number:04}", name=name) for number, name in enumerate(names))
    assert not any(error for _, error in write_each(new, lambda writes, it: writes.create(it)))


def found(query):
    return [case.name for case in cases.through(Case.words, query)]


QUERIES = {
    "Blue Ceramic Mug": ["blue mug", "MUG, blu", "cer"],
    "José's Crème-Brûlée": ["jose", "JOSÉ’S", "brulee creme", "cremebrulee"],
    "Straße l'été T-shirt": ["strasse", "ete", "lete", "tshirt", "t shirt"],
    "Işık Øl Łódź": ["isik", "IŞIK", "ol lodz"],
    "Κούπα καφές": ["κουπα", "ΚΑΦΕΣ κού"],
    "Зелёный чайник": ["зеленый", "ЧАЙ зел"],
    "إِبْرِيق الشاي": ["ابريق", "الشاي إبر"],
    "青い陶器のマグカップ": ["マグ", "陶器 青い", "まぐかっぷ", "ﾏｸﾞ", "プ", "器"],
    "한국 녹차": ["녹차", "녹 한"],
}


def test_a_name_is_found_by_the_starts_of_its_words_however_they_are_typed():
    add(QUERIES)
    for name, queries in QUERIES.items():
        for query in queries:
            assert (query, found(query)) == (query, [name])
            assert Case.words.matches(query, name)
    for query in ("eramic", "blue teapot", "陶カ", "", "!?"):
        assert found(query) == []
        assert not any(Case.words.matches(query, name) for name in QUERIES)


def test_a_name_with_two_matching_words_is_listed_once_across_pages():
    add([f"blue blueberry bluebell {n}" for n in range(30)])
    listing = cases.through(Case.words, "blue")
    first = listing.page(size=20)
    second = listing.page(first.next_cursor, size=20)
    assert ids(first) + ids(second) == [f"{n:04}" for n in range(30)]
    assert ids(listing.page(second.previous_cursor, size=20)) == ids(first)


def test_a_rare_word_is_found_in_four_calls_beside_words_that_are_everywhere():
    add([f"Handmade ceramic {'red' if n % 2 else 'blue'} x{n}" for n in range(300)] + ["red blue"])
    for query, name in {
        "handmade x299": "Handmade ceramic red x299",
        "ceramic handmade red x299": "Handmade ceramic red x299",
        "blue red": "red blue",
    }.items():
        with count_calls() as usage:
            page = cases.through(Case.words, query).page(size=5)
        assert ([case.name for case in page], page.next_cursor) == ([name], None)
        assert len(usage.calls) <= 4


def test_the_first_32_words_count_and_a_name_of_more_can_be_replaced():
    add([" ".join(f"a{n}x" for n in range(45))])
    assert (len(found("a31x")), len(found("a32x"))) == (1, 0)
    cases.update(cases.get("0000"), name=" ".join(f"b{n}x" for n in range(45)))
    assert (len(found("a0x")), len(found("b0x"))) == (0, 1)
    assert_entries_are_true()


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("mugs", ["Mug", "Mugs and a mug"]),
        ("red boxes", ["Red box"]),
        ("berries", ["Berry"]),
        ("knives", ["Knife"]),
        ("glasses", ["Glass"]),
        ("pants", []),
    ],
)
def test_a_plural_finds_its_singular_and_no_other_word_that_starts_so(query, found):
    names = ["Mug", "Mugs and a mug", "Mugger", "Red box", "Berry", "Knife", "Glass", "Pantry"]
    for number, name in enumerate(names):
        cases.create(Case(id=str(number), name=name))
    assert [case.name for case in cases.through(Case.words, query)] == found
    assert [name for name in names if Case.words.matches(query, name)] == found
