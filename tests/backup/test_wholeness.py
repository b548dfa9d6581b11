"""A backup that is cut, changed or made on the move, and a restore that is killed."""

import json
from pathlib import Path

import pytest

from catalog.models import products
from orders.audit import audit_stock
from tablestock import NeedsUpgrade, check_table, current_table, is_upgraded
from tablestock.testing import temporary_table
from tests.support.faulty_wire import faulty_table
from tests.support.files import figures, refusal, run, saved, shared, stored_rows
from tests.support.rows import put_row

LAYOUT_1 = Path(__file__).parents[1] / "stored" / "layout-1.jsonl"


@pytest.fixture
def lines(tmp_path):
    with temporary_table():
        for number in range(4):
            put_row("a", str(number), size=number, tags={"x", "y"})
        run("export_items", tmp_path / "backup")
    return (tmp_path / "backup").read_text().splitlines(keepends=True)


def test_a_backup_that_is_cut_at_any_line_is_refused(lines, tmp_path):
    assert all(json.loads(line).keys() == {"Item"} for line in lines)
    for end in range(len(lines)):
        message = refusal("import_items", saved(tmp_path, "".join(lines[:end])))
        assert ("cut short" if end else "holds no items") in message


def test_a_backup_that_lost_or_changed_a_line_is_refused(lines, tmp_path):
    for text, cause in (
        ("".join(lines[2:]), "holds 3 items, but was made with 4"),
        ("".join(lines).replace('"size":{"N":"3"}', '"size":{"N":"8"}'), "has been changed"),
        ("".join(lines).replace('"layout":{"N":"3"}', '"layout":{"N":"4"}'), "newer Tablestock"),
    ):
        assert cause in refusal("import_items", saved(tmp_path, text))


def test_a_backup_that_was_saved_again_or_edited_on_purpose_loads(lines, tmp_path):
    spaced = [json.dumps(json.loads(line), sort_keys=True) for line in sorted(lines)]
    resaved = saved(tmp_path, "\r\n".join(spaced).encode("utf-16"))
    assert figures("import_items", resaved)["created"] == 4
    assert figures("import_items", saved(tmp_path, "".join(lines[1:3])))["unchanged"] == 2


@pytest.mark.parametrize(("writes", "succeeds"), [(1, True), (9, False)])
def test_a_backup_on_aws_succeeds_only_if_the_table_stood_still(writes, succeeds, tmp_path):
    left = iter(range(writes))

    def write_after_each_scan(call):
        def fault(call):
            reply = call.carry_out()
            item = {"PK": {"S": "a"}, "SK": {"S": f"new{number}"}}
            call.wire.carry_out("PutItem", {"TableName": "tablestock", "Item": item})
            return reply

        return (
            fault if call.operation == "Scan" and (number := next(left, None)) is not None else None
        )

    path = saved(tmp_path, "the last good one")
    with faulty_table(tmp_path) as wire, wire.inject(write_after_each_scan):
        if succeeds:
            assert figures("export_items", path)["items"] == 1
        else:
            with pytest.raises(Exception, match="kept changing"):
                run("export_items", path)
            assert path.read_text() == "the last good one"


class Killed(BaseException):
    pass


def restore_until(text):
    """Dies just after its first write that holds the text."""
    table = current_table()
    call = table.call

    def call_then_die(operation, **params):
        reply = call(operation, **params)
        if operation in ("TransactWriteItems", "UpdateItem") and text in repr(params):
            raise Killed
        return reply

    table.call = call_then_die
    with pytest.raises(Killed):
        run("import_items", LAYOUT_1)
    del table.call


@pytest.mark.parametrize("text", ["loading", "PRODUCT#p#0", "upgrading", "'number'"])
def test_nothing_uses_a_half_restored_table_until_the_same_file_finishes_it(text, tmp_path):
    restore_until(text)
    for use in (check_table, is_upgraded, products.all().page, lambda: products.get("p#0")):
        with pytest.raises(NeedsUpgrade, match="run import_items again"):
            use()
    for command in (["upgrade_table"], ["export_items", tmp_path / "backup"]):
        with pytest.raises(Exception, match="has not finished"):
            run(*command)
    with pytest.raises(Exception, match="another file"):
        run("import_items", saved(tmp_path, "PK,SK\na,b\n"))
    assert figures("import_items", LAYOUT_1)["items"] == 25
    assert (is_upgraded(), audit_stock().mismatches) == (True, [])


def model(name="Scores", rows=({"Player": {"S": "a"}, "Score": {"N": "1"}},), kind="N"):
    keys = {
        "PartitionKey": {"AttributeName": "Player", "AttributeType": "S"},
        "SortKey": {"AttributeName": "Score", "AttributeType": kind},
    }
    return json.dumps(
        {"DataModel": [{"TableName": name, "KeyAttributes": keys, "TableData": rows}]}
    )


def scanned(name, **more):
    return current_table().call("Scan", TableName=name, **more)["Items"]


def test_a_model_loads_as_its_own_table_only_on_request(tmp_path):
    path = saved(tmp_path, model())
    assert "--as-table" in refusal("import_items", path)
    assert figures("import_items", path, "--as-table", "--dry-run")["created"] == 1
    assert figures("import_items", path, "--as-table")["created"] == 1
    assert figures("import_items", path, "--as-table")["unchanged"] == 1
    assert (scanned("Scores"), stored_rows()) == ([{"Player": {"S": "a"}, "Score": {"N": "1"}}], [])


def test_a_model_replaces_nothing_unasked(tmp_path):
    run("import_items", saved(tmp_path, model()), "--as-table")
    other = {"Player": {"S": "a"}, "Score": {"N": "1"}, "Note": {"S": "new"}}
    for text, cause in (
        (model(rows=[], kind="S"), "other keys"),
        (model("tablestock"), "like your own"),
        ("PK,SK", "not JSON"),
        (model(rows=[other]), "--overwrite"),
    ):
        assert cause in refusal("import_items", saved(tmp_path, text), "--as-table")
    run("import_items", tmp_path / "file", "--as-table", "--overwrite")
    assert scanned("Scores") == [other]


def test_the_public_online_shop_gets_its_own_indexes():
    assert figures("import_items", shared("AnOnlineShop_14.json"), "--as-table")["items"] == 19
    assert 0 < len(scanned("OnlineShop", IndexName="GSI2")) < len(scanned("OnlineShop")) == 19
