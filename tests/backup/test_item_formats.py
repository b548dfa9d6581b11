import gzip
import json
import subprocess
import sys

import pytest

from catalog.models import products
from tests.support.files import figures, refusal, saved, shared, stored_rows

ITEMS = [
    {"PK": {"S": "a"}, "SK": {"S": "1"}, "GSI1": {"S": "g"}, "Name": {"S": "Crème"}},
    {"PK": {"S": "a"}, "SK": {"S": "2"}, "Name": {"S": "007"}},
]
LINES = [json.dumps({"Item": item}) + "\n" for item in ITEMS]
PUTS = [{"PutRequest": {"Item": item}} for item in ITEMS]
FACETS = [{"TableData": ITEMS[:1]}, {"TableData": ITEMS}]
FORMATS = {
    "backup": "".join(LINES),
    "gzip": gzip.compress("".join(LINES).encode()),
    "scan": json.dumps({"Count": 2, "Items": ITEMS, "ConsumedCapacity": None}, indent=4),
    "scan saved by PowerShell": json.dumps({"Items": ITEMS}).encode("utf-16"),
    "scan pages": "\n".join(json.dumps({"Items": [item]}) for item in ITEMS),
    "list": json.dumps(ITEMS),
    "batch write": json.dumps({"Books": PUTS}),
    "whole batch-write request": json.dumps({"RequestItems": {"Books": PUTS}}),
    "workbench": json.dumps({"DataModel": [{"NonKeyAttributes": [{}], "TableData": ITEMS}]}),
    "workbench facets": json.dumps({"DataModel": [{"TableFacets": FACETS}]}),
    "csv": "PK,SK,GSI1,Name\na,1,g,Crème\na,2,,007\n",
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_table(name, tmp_path):
    assert figures("import_items", saved(tmp_path, FORMATS[name]))["items"] == 2
    assert stored_rows() == ITEMS


@pytest.fixture
def s3_export(tmp_path):
    folder = tmp_path / "AWSDynamoDB"
    for number, text in enumerate([LINES[0], "", LINES[1]]):
        saved(folder, gzip.compress(text.encode()), f"0123/data/{number}.json.gz")
    saved(folder, '{"itemCount": 2}', "0123/manifest-summary.json")
    saved(folder, '{"dataFileS3Key": "data/0.json.gz"}', "0123/manifest-files.json")
    saved(folder, "", "0123/_started")
    return folder


def test_an_s3_export_is_read_from_its_folder(s3_export):
    assert figures("import_items", s3_export)["items"] == 2
    assert stored_rows() == ITEMS


def test_an_s3_export_with_a_part_missing_is_refused(s3_export):
    (s3_export / "0123/data/2.json.gz").unlink()
    assert "counts 2 items, but its parts hold 1" in refusal("import_items", s3_export)


def test_a_damaged_part_is_named(s3_export):
    saved(s3_export, b"\x1f\x8bxx", "0123/data/2.json.gz")
    assert "2.json.gz: The gzip file is damaged" in refusal("import_items", s3_export)


def test_a_csv_gives_declared_attributes_their_types(tmp_path):
    text = "PK;SK;quantity;price;archived\nPRODUCT#a;METADATA#a;3;2,50;TRUE\nb;b;3;;\n"
    figures("import_items", saved(tmp_path, text))
    product = products.get("a")
    assert (product.levels.available, str(product.price), product.archived) == (3, "2.50", True)
    assert [row["quantity"] for row in stored_rows() if row["PK"]["S"] == "b"] == [{"S": "3"}]


def test_a_csv_may_spell_declared_attributes_in_any_case(tmp_path):
    figures("import_items", saved(tmp_path, "pk,sk,NAME,Quantity\nPRODUCT#a,METADATA#a,Tea,3\n"))
    assert (products.get("a").name, products.get("a").quantity) == ("Tea", 3)


def test_an_attribute_called_items_is_not_taken_for_a_scan(tmp_path):
    item = ITEMS[0] | {"Items": {"L": [{"M": {}}]}}
    figures("import_items", saved(tmp_path, json.dumps(item)))
    assert stored_rows() == [item]


def test_one_page_of_a_longer_scan_gets_a_warning(tmp_path):
    page = saved(tmp_path, json.dumps({"Items": ITEMS, "NextToken": "x"}))
    assert "may be missing" in figures("import_items", page)["warning_messages"][0]


def test_a_map_that_workbench_wrapped_twice_is_unwrapped_but_a_member_named_m_is_not(tmp_path):
    proper = {"M": {"M": {"N": "1"}}}
    item = ITEMS[1] | {"twice": {"M": {"M": {"HP": {"N": "5"}}}}, "proper": proper}
    done = figures("import_items", saved(tmp_path, json.dumps([item])))
    (stored,) = stored_rows()
    assert (stored["twice"], stored["proper"]) == ({"M": {"HP": {"N": "5"}}}, proper)
    assert "unwrapped" in done["warning_messages"][0]


def nested(depth):
    return {"L": [nested(depth - 1)]} if depth else {"S": ""}


BAD_ITEMS = {
    "has no PK and SK": {"id": {"S": "1"}},
    "plain JSON": {"PK": "a", "SK": "3"},
    "deletion": {"DeleteRequest": {"Key": {}}},
    "Two different items": ITEMS[0] | {"Name": {"S": "other"}},
    "GSI1": {"PK": {"S": "b"}, "SK": {"S": "b"}, "GSI1": {"S": ""}},
    "400 KB": {"PK": {"S": "b"}, "SK": {"S": "b"}, "x": {"S": "é" * 250_000}},
    "38": {"PK": {"S": "b"}, "SK": {"S": "b"}, "x": {"N": "1" * 39}},
    "base64": {"PK": {"S": "b"}, "SK": {"S": "b"}, "x": {"B": "?"}},
    "Nesting": {"PK": {"S": "b"}, "SK": {"S": "b"}, "x": nested(33)},
    "not an item": 7,
}


@pytest.mark.parametrize("cause", BAD_ITEMS)
def test_one_bad_item_stops_the_import_before_any_write(cause, tmp_path):
    many = [{"PK": {"S": "many"}, "SK": {"S": str(n)}} for n in range(150)]
    path = saved(tmp_path, json.dumps([*ITEMS, *many, BAD_ITEMS[cause]]))
    assert cause in refusal("import_items", path)


def test_the_public_online_shop_model_is_stored_as_it_is():
    path = shared("AnOnlineShop_14.json")
    assert figures("import_items", path)["items"] == 19
    stored = stored_rows()
    assert all(item in stored for item in json.loads(path.read_text())["DataModel"][0]["TableData"])


def test_the_public_model_with_facets_gives_14_items():
    assert figures("import_items", shared("GamePlayerProfilesSchema.json"))["items"] == 14
    assert len(stored_rows()) == 14


def test_the_public_batch_write_request_is_refused_for_its_keys():
    assert "no PK and SK" in refusal("import_items", shared("product_en.json"))


@pytest.mark.slow
def test_checking_items_does_not_import_moto(tmp_path):
    program = (
        "import sys, pathlib; from tablestock.backup.item_files import read_items; "
        "print(len(list(read_items(pathlib.Path(sys.argv[1]), []))), 'moto' in sys.modules)"
    )
    command = [sys.executable, "-c", program, saved(tmp_path, FORMATS["backup"])]
    assert subprocess.check_output(command, text=True).split() == ["2", "False"]
