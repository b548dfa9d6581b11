import json
import re

import pytest

from tablestock import current_table
from tablestock.inspecting import draft_of
from tablestock.table.schema.tables import declared_tables
from tablestock.testing import count_calls
from tests.inspecting.designs import DESIGNS, PK_SK, model
from tests.inspecting.support import fill, running, stored, try_draft

FORUM = DESIGNS["other separators"][0]


def saved(tmp_path, document, encoding="utf-8"):
    (path := tmp_path / "model.json").write_text(json.dumps(document), encoding)
    return path


def test_table_is_only_read_and_no_other_is_created_or_declared(manage):
    fill(FORUM)
    declared = list(declared_tables)
    with count_calls() as usage:
        draft = manage("inspect_table", "forum").stdout
    assert set(usage.calls) <= {"DescribeTable", "DescribeTimeToLive", "Scan", "Query"}
    assert current_table().call("ListTables")["TableNames"] == ["forum"]
    assert declared_tables == declared
    assert "# From all 6 rows. Rows that no class claims: 0." in draft


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_model_gives_a_draft_for_each_of_its_tables(manage, tmp_path, encoding):
    both = {"DataModel": FORUM["DataModel"] + DESIGNS["nested labels"][0]["DataModel"]}
    draft = manage("inspect_table", "--model", saved(tmp_path, both, encoding)).stdout
    with running(draft) as models:
        assert models.Board.key.table is models.forum_table
        assert models.OrderLine.key.table is models.shop_table


def test_sample_is_bounded_and_reaches_the_end_of_a_long_partition():
    rows = [("USER#1", f"CLICK#{n:04}", {"page": "/"}) for n in range(300)]
    fill(model("clicks", PK_SK, [*rows, ("USER#1", "PROFILE", {"name": "Kim"})]))
    draft = draft_of("clicks", 100)
    assert "From a sample of 100 rows" in draft
    assert "class UserProfile" in draft


def test_ttl_attribute_is_declared_as_a_time():
    fill(model("codes", ("code",), [("a", {"purge": 4_000_000_000})]))
    ttl = {"AttributeName": "purge", "Enabled": True}
    current_table().call("UpdateTimeToLive", TableName="codes", TimeToLiveSpecification=ttl)
    draft = draft_of("codes")
    assert 'ttl="purge"' in draft
    assert 'Timestamp("purge", format="seconds")' in draft


def test_index_with_a_key_of_several_attributes_is_declared_and_can_be_read():
    call, keys = current_table().call, {"GSI1PK": "HASH", "b": "HASH", "c": "RANGE"}
    fill(model("matches", ("id",), [("m", {"GSI1PK": "x", "b": "y", "c": "z"})]))
    index = {"IndexName": "compound", "Projection": {"ProjectionType": "ALL"}}
    index["KeySchema"] = [{"AttributeName": key, "KeyType": role} for key, role in keys.items()]
    call(
        "UpdateTable",
        TableName="matches",
        AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"} for key in keys],
        GlobalSecondaryIndexUpdates=[{"Create": index}],
    )
    draft = draft_of("matches")
    assert 'GlobalIndex(("GSI1PK", "b"), "c")' in draft
    assert try_draft(draft, "matches") == {"Match": 1}
    with running(draft) as models:
        (index,) = models.Match.key.indexes.values()
        assert [it.ids for it in models.matches.through(index, "x", "y")] == [("m",)]
        assert not models.matches.through(index, "x", "z")


def test_row_with_hundreds_of_attributes_can_still_be_locked_and_loses_none():
    draft = draft_of(fill(model("wide", ("id",), [("a", {f"day{n}": n for n in range(300)})])))
    assert "181 rarer attributes" in draft
    with running(draft) as models:
        models.wides.update(models.wides.get("a"), day1=0)
    assert len(stored("wide")[0]) == 301


def test_missing_table_is_named_with_where_it_was_sought(manage):
    assert "no table “absent” in " in manage.refusal("inspect_table", "absent")


def with_row(row):
    return {"DataModel": [FORUM["DataModel"][0] | {"TableData": [row]}]}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "not a NoSQL Workbench model"),
        ({"DataModel": [{"TableName": "abc"}]}, "has no KeyAttributes"),
        ({"DataModel": [1]}, "not laid out"),
        (model("a b", PK_SK, []), "would refuse the table 'a b'"),
        (with_row({"pk": {"S": "a"}}), "Row 1 of 'forum': Missing the key sk"),
        (model("abc", PK_SK, [("a", "b", {"n": 1}), ("a", "b", {"n": 2})]), "Row 2 .* different"),
    ],
)
def test_bad_model_is_refused_with_its_cause(manage, tmp_path, document, cause):
    assert re.search(cause, manage.refusal("inspect_table", "--model", saved(tmp_path, document)))


def test_cut_or_missing_file_is_refused_with_its_cause(manage, tmp_path):
    path = tmp_path / "model.json"
    assert "Cannot read" in manage.refusal("inspect_table", "--model", path)
    path.write_text(json.dumps(FORUM)[:200])
    assert "not a model's JSON" in manage.refusal("inspect_table", "--model", path)
