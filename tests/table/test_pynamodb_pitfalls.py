"""Each way in which plain PynamoDB loses data is closed here. tests/faults has the lost replies."""

from decimal import Decimal

import pytest

from catalog.models import Game, Product, Project, User, games, products, projects, users
from tablestock import AlreadyExists, Conflict, Invalid, NotFound, transaction
from tests.support.rows import put_own_row, put_row, stored

pytestmark = pytest.mark.usefixtures("shop")


def test_an_object_that_was_never_read_cannot_reset_the_version():
    products.update(products.get("p#0"), name="Second")
    with pytest.raises(TypeError, match="was not read"):
        products.update(Product(id="p#0"), name="Blind")
    assert (products.get("p#0").version, products.get("p#0").name) == (2, "Second")


def test_a_write_without_the_version_condition_still_adds_one():
    stale = products.get("p#0")
    products.update(stale, name="Second")
    with transaction() as writes:
        writes.adjust(stale, Product.quantity.add(-1))
    assert products.get("p#0").version == 3


def test_an_object_used_in_a_transaction_cannot_undo_it():
    product = products.get("p#0")
    with transaction() as writes:
        writes.update(product, Product.quantity.add(-1))
        writes.create(Project(id="P9", name="Nine"))
    with pytest.raises(Conflict):
        products.update(product, quantity=product.quantity)
    assert products.get("p#0").quantity == 9


def test_each_refusal_names_its_own_entity_whatever_the_order_of_the_writes():
    stale, fine, game = products.get("p#0"), products.get("p#1"), games.get("U1", "G1")
    products.update(stale, name="Moved on")
    games.delete(game)

    def attempt():
        with transaction() as writes:
            writes.update(stale, name="Mine")
            writes.update(fine, name="Fine")
            writes.create(Project(id="P1", name="Again"))
            writes.delete(game)
            writes.require(User, "nobody")

    with pytest.raises(Conflict) as refused:
        attempt()
    assert [(type(f), f.ids, f.current and f.current.name) for f in refused.value.failures] == [
        (Conflict, ("p#0",), "Moved on"),
        (AlreadyExists, ("P1",), "Project 1"),
        (NotFound, ("U1", "G1"), None),
        (NotFound, ("nobody",), None),
    ]
    assert products.get("p#1").name == "Product 1"


def test_creating_does_not_overwrite_a_row_that_has_no_version():
    put_own_row("PROJECT", "old", Name="Theirs")
    with pytest.raises(AlreadyExists):
        projects.create(Project(id="old", name="Ours"))
    assert projects.get("old").name == "Theirs"


@pytest.mark.parametrize("write", [projects.update, projects.merge])
def test_changing_a_deleted_row_neither_revives_it_nor_leaves_part_of_one(write):
    project = projects.get("P1")
    projects.delete(project)
    with pytest.raises(NotFound):
        write(project, name="Back")
    assert stored(*project.row_key) is None


@pytest.mark.parametrize("write", [projects.update, projects.merge])
def test_a_recreated_row_is_not_mistaken_for_the_old_one(write):
    old = projects.get("P1")
    projects.delete(old)
    new = projects.create(old)
    assert new.version == old.version
    with pytest.raises(Conflict):
        write(old, name="From an old form")
    with pytest.raises(Conflict):
        projects.delete(old)


def test_attributes_that_we_do_not_know_are_kept():
    put_own_row("PROJECT", "old", Name="Old", tags={"a", "b"}, logo=b"\x00")
    projects.update(projects.get("old"), name="New")
    row = stored("PROJECT#old", "METADATA#old")
    assert (row["Name"], row["tags"], row["logo"], row["version"]) == ("New", {"a", "b"}, b"\0", 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda product: product.save(),
        lambda product: product.update([Product.quantity.set(99)]),
        lambda product: product.delete(),
        lambda product: list(Product.query(product.pk)),
    ],
)
def test_pynamodb_s_own_calls_are_refused(call):
    with pytest.raises(TypeError, match="through a repository"):
        call(products.get("p#0"))


def test_batch_write_is_refused():
    batch = Product.batch_write()
    batch.save(products.get("p#0"))
    with pytest.raises(TypeError, match="through a repository"):
        batch.commit()


def test_a_transaction_whose_block_raises_stores_nothing():
    def attempt():
        with transaction() as writes:
            writes.create(Project(id="P9", name="Nine"))
            raise KeyError

    with pytest.raises(KeyError):
        attempt()
    assert not projects.get_many(["P9"])


def test_rows_with_only_their_keys_are_listed():
    put_own_row("USER", "bare")
    assert [(user.id, user.name, user.version) for user in users.all()][-1] == ("bare", "", 0)


def test_a_list_holds_only_its_own_type():
    put_row("USER#U1", "GAMER#1")
    put_row("USER#U1", "GAME")
    put_row("USER#U1", "METADATA#other", GSI1="USER")
    assert [game.id for game in games.of("U1")] == ["G1", "G2"]
    assert [user.id for user in users.all()] == ["U1", "U2"]


def test_money_is_exact_and_floats_are_refused():
    product = products.update(products.get("p#0"), price=Decimal("1.1") * 3)
    assert stored(*product.row_key)["price"] == Decimal("3.3")
    assert str(products.get("p#0").price) == "3.30"
    with pytest.raises(Invalid, match="takes Decimal"):
        products.update(product, price=1.1 * 3)


def test_a_list_of_actions_can_be_used_again():
    actions = [Product.quantity.add(1)]
    for _ in range(2):
        with transaction() as writes:
            writes.update(products.get("p#0"), *actions)
    assert (len(actions), products.get("p#0").quantity, products.get("p#0").version) == (1, 12, 3)


def test_keywords_and_their_types_are_checked():
    with pytest.raises(TypeError, match="nmae"):
        Game(nmae="Chess")
    with pytest.raises(TypeError, match="version"):
        games.update(games.get("U1", "G1"), version=1)
    with pytest.raises(TypeError, match="as keywords"):
        products.update(products.get("p#0"), Product.quantity.add(5))
    with pytest.raises(Invalid, match="Name takes str"):
        Game(name=7)
