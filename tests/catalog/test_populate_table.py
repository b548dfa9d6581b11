import pytest

from catalog.models import games, products


def test_it_adds_what_is_missing_and_overwrites_nothing(manage):
    assert manage.json("populate_table") == {"created": 13, "existing": 0}
    assert [product.quantity for product in products.all()] == [10, 4, 2, 6, 1, 0]
    products.update(products.get("p#0"), name="Mine")
    games.delete(games.get("U1", "G2"))
    assert manage.json("populate_table") == {"created": 1, "existing": 12}
    assert (products.get("p#0").name, games.get("U1", "G2").name) == ("Mine", "Game 2")


@pytest.mark.slow
def test_a_finished_command_leaves_the_table_in_one_file(manage, table):
    manage.process.json("populate_table")
    assert list(table.settings.data_dir.glob("*.sqlite3*")) == [table.settings.file]
