import pytest

from catalog.models import Project, projects
from tests.support.rows import put_own_row, put_row
from tests.support.visitors import Visitor


def names(page):
    return [link.get_text() for link in page.html.select("tbody a")]


def test_a_stranger_can_walk_from_the_home_page_to_a_game(stranger):
    game = stranger.open("/").follow("Users").follow("Abel").follow("Games").follow("Game 2")
    assert game.url == "/users/U1/games/G2/"
    crumbs = [item.get_text() for item in game.html.select(".crumbs li")]
    assert crumbs == ["Home", "Users", "Abel", "Games", "Game 2"]


@pytest.mark.parametrize("url", ["/", "/users/", "/projects/", "/products/"])
def test_an_empty_table_has_empty_states(url):
    assert "There are no" in Visitor().open(url).text


@pytest.mark.parametrize("kind", ["user", "project", "product"])
def test_a_row_with_only_its_keys_shows_properly(stranger, kind):
    put_own_row(kind.upper(), "bare")
    page = stranger.open(f"/{kind}s/").follow("bare")
    assert (page.status, page.html.h1.text.strip(), "None" in page.text) == (200, "bare", False)


def test_a_game_whose_user_another_program_removed_still_shows(stranger):
    put_row("USER#gone", "GAME#G1", Name="Orphan")
    assert stranger.open("/users/gone/games/").follow("Orphan").status == 200


def test_lists_page_both_ways(stranger):
    for number in range(60):
        put_own_row("PROJECT", f"n{number:02}")
    first = stranger.open("/projects/")
    last = first.follow("Next").follow("Next")
    assert (len(names(first)), len(names(last)), last.links("Next")) == (25, 13, [])
    back = last.follow("Previous").follow("Previous")
    assert (names(back), back.links("Previous")) == (names(first), [])


@pytest.mark.parametrize("query", ["STRASSE", "straße", "ÉCOLE", "e\u0301cole", "x-9"])
def test_search_ignores_case_in_any_script(stranger, query):
    projects.create(Project(id="X-9", name="Straße der école"))
    assert names(stranger.open(f"/projects/?q={query}")) == ["Straße der école"]


def test_a_search_that_stops_early_says_so_and_offers_to_go_on(stranger):
    for number in range(510):
        put_own_row("PROJECT", f"n{number:03}")
    put_own_row("PROJECT", "z", Name="Needle")
    page = stranger.open("/projects/?q=needle")
    assert ("stopped early" in page.text, "No projects match" in page.text) == (True, False)
    assert names(page.follow("Continue searching")) == ["Needle"]


def test_jumping_to_an_id_opens_it_or_falls_back_to_a_search(stranger):
    assert stranger.open("/products/?q=p%231&jump=1").url == "/products/p%231/"
    assert "No product has the ID" in stranger.open("/products/?q=nothing&jump=1").text


@pytest.mark.parametrize(
    ("url", "status", "cause"),
    [
        ("/products/nothing/", 404, "That product does not exist"),
        ("/users/nobody/games/", 404, "That user does not exist"),
        ("/nowhere/", 404, "no page at this address"),
        ("/products/?cursor=tampered", 400, "cursor"),
        (f"/products/{'x' * 3000}/", 400, "ID is too long"),
        (f"/users/{'x' * 3000}/games/", 400, "ID is too long"),
        ("/products/%00%FF/", 404, "does not exist"),
    ],
)
def test_a_bad_address_gets_a_whole_page_that_names_the_cause(stranger, url, status, cause):
    page = stranger.open(url)
    assert (page.status, cause in page.text, bool(page.links("Products"))) == (status, True, True)
