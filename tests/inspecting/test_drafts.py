"""An unedited draft passes the checks, claims each row once, and writes each back as it was."""

import ast
import random
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tablestock.inspecting import draft_of, draft_of_model
from tests.inspecting.designs import DESIGNS, PK_SK, model
from tests.inspecting.support import GAME, SHOP, fill, published, running, stored, try_draft

PUBLISHED = {
    SHOP: {"Customer": 3, "Product": 2, "Warehouse": 2, "WarehouseItem": 3, "Order": 1}
    | {"OrderItem": 2, "Invoice": 1, "Shipment": 2, "ShipmentItem": 3},
    GAME: {"Metadata": 1, "Friends": 1, "Item": 3, "Equipment": 3, "Task": 3, "Activity": 3},
}


@pytest.mark.parametrize("design", [*DESIGNS, *PUBLISHED])
@pytest.mark.parametrize("source", ["model", "table"])
def test_draft_has_a_class_for_each_kind_and_keeps_every_row(design, source):
    document, classes = DESIGNS.get(design) or (published(design), PUBLISHED[design])
    name = fill(document)
    draft = draft_of_model(document) if source == "model" else draft_of(name)
    assert try_draft(draft, name) == classes


@pytest.mark.parametrize(
    ("design", "line"),
    [
        ("other separators", 'keyed(pk="board:{board_id}", sk="post|{timestamp}|{post_id}")'),
        ("other separators", 'timestamp: Timestamp = Timestamp(format="%Y-%m-%dT%H:%M:%S.%3fZ")'),
        ("hyphens and suffixes", 'keyed(pk="u#{user_id}#follower", sk="u#{follower_id}")'),
        ("nested labels", 'sk="ORDER#{order_id:without #}#LINE#{line:03}"'),
        ("nested labels", 'total: Amount = Amount("total")'),
        ("no prefixes", 'keyed(pk="{album_id}", sk="{track_id}", unless=[Album])'),
        ("adjacency list", 'by_team = table.index("inverted")'),
        ("composite key names", 'keyed(pk="s#{sensor_id}", sk="{level}#{date}")'),
        ("composite key names", 'format="%Y-%m-%dT%H:%M:%S")  # Guess: in UTC.'),
        ("numeric keys", '"by_genre": GlobalIndex("genre", "score", projects=["title"])'),
        ("numeric keys", '"by_title": LocalIndex("title", projects=[])'),
        ("binary key and no sort key", 'keyed(version="version")'),
        ("prefixes and no sort key", 'total: Amount = Amount("total", stored_as="S")  # Guess'),
        ("sparse index", 'pk="QUEUE", sk="{opened}", when=lambda status: status == "open"'),
        ("ElectroDB", 'sk="$floor#stall_1#hall_{hall:lower}#stallid_{stall_id:lower}"'),
        ("ElectroDB", 'pk="$fair#trade_{trade:lower}", sk="$stall_1#rent_{rent:06}"'),
        ("names in keys", 'keyed(pk="REPO#{owner}#{name}", sk="STAR#{star}")'),
        ("places", 'phone: Text = Text("phone")'),
    ],
)
def test_draft_says_what_the_designer_would(design, line):
    assert line in draft_of_model(DESIGNS[design][0])


def test_equal_ids_of_different_things_are_not_taken_for_one():
    rows = [("ORDER#1001", "CUSTOMER#1001", {"points": 1001})]
    assert 'sk="CUSTOMER#{customer_id}"' in draft_of_model(model("shop", PK_SK, rows))


def test_attribute_named_type_is_no_discriminator_where_its_rows_are_alike():
    rows = [(f"POST#{n}", "META", {"type": it, "title": "x"}) for n, it in enumerate(["a", "b"])]
    assert 'type: Text = Text("type")' in draft_of_model(model("blog", PK_SK, rows))


def test_all_six_facets_of_the_game_are_served_by_its_draft():
    document = published(GAME)
    fill(document)
    with running(draft_of_model(document)) as game:
        player = game.metadata.get("player001")
        assert (player.nickname, player.currency) == ("John", 500)
        assert player.created_at == datetime(2021, 4, 15, 15, 20, tzinfo=UTC)
        friends = game.friends.get("player001").friend_list
        assert [friend["FriendName"] for friend in friends] == ["Alice", "Bob"]
        assert [item.item_count for item in game.items.of("player001")] == [5, 1, 1]
        odd = game.equipments.get("player001", "001EQUIPMENTS#002")
        assert odd.equipment_attributes == {"DEF": 100}
        statuses = [task.task_status for task in game.tasks.of("player001")]
        assert statuses == ["InProgress", "Completed", "Available"]
        assert [it.activity_reward["Gold"] for it in game.activities.of("player001")][-1] == 2000
        assert len(list(game.metadata.partition("player001"))) == 14
        game.items.update(game.items.get("player001", "001"), item_count=4)
    assert ("S", "4") in [row.get("ItemCount") for row in stored("game-player-profiles")]


def test_facets_name_the_classes_their_keys_and_attributes_that_no_row_has():
    document = model("game", PK_SK, [("a1", "Q#1", {"goal": "x"}), ("b2", "R#1", {"with": "a1"})])
    (table,) = document["DataModel"]
    table["NonKeyAttributes"] = [{"AttributeName": "Prize", "AttributeType": "M"}]
    table["TableFacets"] = [
        {"FacetName": name, "TableData": [row], "NonKeyAttributes": ["Prize"]}
        | {"KeyAttributeAlias": {"PartitionKeyAlias": "heroID", "SortKeyAlias": "SK"}}
        for name, row in zip(["Quests", "Rivalries"], table.pop("TableData"), strict=True)
    ]
    draft = draft_of_model(document)
    assert try_draft(draft, fill(document)) == {"Quest": 1, "Rivalry": 1}
    assert 'keyed(pk="{hero_id}", sk="Q#{quest_id}")' in draft
    assert 'prize: Map = Map("Prize")' in draft


AWKWARD = ['"', "'", "\\", "{x}", "}{", '"""', "a\nb = 1", "\r", "\0", "\u2028", "\x1b[2J", "名前"]
AWKWARD += ["class", "None", "key", "table", "__class__", "Entity", "Text", "1st", "a.b", "a[0]"]
AWKWARD += ["self", "get_attributes", "ids", "serialize", "Meta", "id", "version", "%s", " "]


def test_text_from_a_table_becomes_no_code():
    rows = [
        (f"{text}#{n}", f"S#{text}", {"EntityType": text, text: text, f"{text}_id": str(n)})
        for n, text in enumerate(AWKWARD)
    ]
    document = model("odd", ("P'K", 'S"\nK'), rows, [("by_text", ('"', "\r"))])
    draft = draft_of_model(document)
    assert list(try_draft(draft, fill(document)).values()) == [1] * len(AWKWARD)
    assert draft.replace("\n", "").isprintable()
    called = {it.func for it in ast.walk(ast.parse(draft)) if isinstance(it, ast.Call)}
    assert set(map(ast.unparse, called)) <= {
        *("Table", "table.keyed", "table.index", "Rows", "Text", "Integer")
    }


def test_keys_full_of_separators_and_of_no_pattern_still_give_a_draft():
    pick = random.Random(1)

    def key(most):
        return "#".join(pick.choices(["B", "CD", "FG", "HK"], k=pick.randint(1, most)))

    document = model("noise", PK_SK, [(f"{key(200)}{n}", key(200), {}) for n in range(150)])
    assert "Rows that no class claims: 0." in draft_of_model(document)


PIECES = ["USER", "ORDER", "META", "a", "kim", "Kim", "1", "007", "12", "x-1", "", "{", "é"]
PIECES += ["2024-01-02", "2024-01-02T03:04:05Z", "2024-13-45", "$app", "id_1"]
VALUES = [*PIECES, 0, 7, Decimal("1.5"), 1700000000, True, False, None, [], {}, {"a"}, b"x"]


def random_design(pick):
    separator = pick.choice(["#", "#", ":", "|", "/", "_", "-", ""])
    keys = pick.choice([PK_SK, PK_SK, ("id",), ("owner", "State#Date")])
    names = ["Type", "status", "name", "user_id", "version", "created_at", "price", "id"]
    names = [name for name in names if name not in keys]

    def pattern():
        return [pick.sample(PIECES, pick.choice([1, 1, 3])) for _ in range(pick.randint(1, 3))]

    def key(places):
        return separator.join(map(pick.choice, places)) or "empty"

    rows = {}
    for _ in range(pick.randint(1, 4)):
        patterns = [pattern() for _ in keys]
        indexed = {name: pattern() for name in ("GSI1PK", "GSI1SK", "email")}
        choices = {name: pick.sample(VALUES, pick.randint(1, 2)) for name in pick.sample(names, 3)}
        for _ in range(pick.randint(1, 4)):
            values = {name: pick.choice(among) for name, among in choices.items()}
            values |= {name: key(places) for name, places in indexed.items()}
            rows[tuple(map(key, patterns))] = {
                name: value for name, value in values.items() if pick.random() < 0.85
            }
    indexes = [("GSI1", ("GSI1PK", "GSI1SK")), ("by_email", ("email", keys[0]), [])]
    return model("random", keys, [(*key, values) for key, values in rows.items()], indexes)


@pytest.mark.parametrize("seed", range(40))
def test_rows_in_no_design_at_all_are_still_claimed_once_and_kept(seed):
    document = random_design(random.Random(seed))
    claims = try_draft(draft_of_model(document), fill(document))
    assert sum(claims.values()) == len(document["DataModel"][0]["TableData"])
