import io

import pytest
from django.core.management import CommandError, call_command

from tablestock.table.schema import tables
from tablestock.table.schema.foreign import Table
from tablestock.table.schema.tables import definition
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import using
from tablestock.table.transport.usage import count_calls
from tests.support.engines import client_for, point_at, serve_embedded


@pytest.fixture
def client(tmp_path, table_name, monkeypatch):
    declared = list(tables.declared_tables)
    with serve_embedded(tmp_path / "remote.sqlite3") as url:
        point_at(url, monkeypatch)
        with using(TableSettings(backend="aws", table=table_name)):
            yield client_for(url)
    tables.declared_tables[:] = declared


def create_table(*args):
    out, err = io.StringIO(), io.StringIO()
    call_command("create_table", *args, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def other_keys(table):
    table["KeySchema"].pop()


def numeric_key(table):
    next(a for a in table["AttributeDefinitions"] if a["AttributeName"] == "PK").update(
        AttributeType="N"
    )


def no_index(table):
    del table["GlobalSecondaryIndexes"]
    kept = [a for a in table["AttributeDefinitions"] if a["AttributeName"] != "GSI1"]
    table["AttributeDefinitions"] = kept


def other_index_keys(table):
    table["GlobalSecondaryIndexes"][0]["KeySchema"][1]["AttributeName"] = "PK"


def keys_only(table):
    table["GlobalSecondaryIndexes"][0]["Projection"] = {"ProjectionType": "KEYS_ONLY"}


def test_new_table_passes_its_own_check():
    assert create_table()[0].startswith("Created the table “tablestock”")
    out, err = create_table()
    assert "exists, and was not changed" in out
    assert err == ""


@pytest.mark.slow
def test_provisioned_applies_to_the_table_and_its_index(client, table_name):
    create_table("--provisioned", "30", "20")
    table = client.describe_table(TableName=table_name)["Table"]
    for part in (table, *table["GlobalSecondaryIndexes"]):
        units = part["ProvisionedThroughput"]
        assert (units["ReadCapacityUnits"], units["WriteCapacityUnits"]) == (30, 20)
    assert create_table()[1] == ""


def test_capacity_of_zero_is_refused():
    with pytest.raises(CommandError, match="whole number from 1"):
        create_table("--provisioned", "0", "5")


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ([other_keys], ["Its keys are PK (hash, type S), not"]),
        ([numeric_key], ["Its keys are PK (hash, type N)"]),
        ([no_index], ["no global index GSI1"]),
        ([other_index_keys, keys_only], ["and PK (range, type S), not", "projects KEYS_ONLY"]),
    ],
)
@pytest.mark.slow
def test_each_fatal_difference_is_named_and_nothing_is_changed(client, table_name, changes, named):
    table = definition(table_name)
    for change in changes:
        change(table)
    client.create_table(**table)
    with count_calls() as usage, pytest.raises(CommandError) as refusal:
        create_table()
    assert [part for part in named if part not in str(refusal.value)] == []
    assert "delete" not in str(refusal.value).lower()
    assert set(usage.calls) == {"DescribeTable", "DescribeTimeToLive"}


@pytest.mark.slow
def test_missing_ttl_and_tiny_capacity_warn_with_fixes_that_work(
    client, table_name, shell, ministack_url, monkeypatch
):
    point_at(ministack_url, monkeypatch)
    client = client_for(ministack_url)
    client.create_table(**definition(table_name, (1, 1)))
    with count_calls() as usage:
        out, err = create_table("--provisioned", "50", "50")
    assert set(usage.calls) == {"DescribeTable", "DescribeTimeToLive"}
    assert "--provisioned applies only to a new table" in out
    assert "TTL is off" in err
    assert "the table has 1 read and 1 write units" in err

    shell("\n".join(line for line in err.splitlines() if line.startswith("  aws ")), needs="aws")
    assert create_table()[1] == ""


@pytest.mark.slow
def test_ttl_on_another_attribute_points_to_clearsessions(client, table_name):
    client.create_table(**definition(table_name))
    ttl = {"Enabled": True, "AttributeName": "theirs"}
    client.update_time_to_live(TableName=table_name, TimeToLiveSpecification=ttl)
    assert "run clearsessions" in create_table()[1]


@pytest.mark.parametrize(
    ("declared", "named"),
    [
        ({"name": "Misspelt"}, "There is no table “Misspelt”"),
        ({"pk": "pk"}, "Its keys are id (hash, type S), not pk"),
        ({"indexes": {"ByMail": ["Email"]}}, "no global index ByMail. Its indexes are: ByEmail"),
        ({"indexes": {"ByEmail": ["Email"]}}, "ByEmail projects KEYS_ONLY"),
        ({"ttl": "ends"}, "TTL is off"),
    ],
)
def test_their_table_is_compared_with_its_declaration_and_never_made(client, declared, named):
    real = {"ByEmail": tables.GlobalIndex("Email", projects=[])}
    client.create_table(**tables.Schema("Theirs", pk="id", indexes=real).definition())
    before = client.describe_table(TableName="Theirs")["Table"]
    Table(**{"name": "Theirs", "pk": "id"} | declared)
    with pytest.raises(CommandError) as refusal:
        create_table()
    assert named in str(refusal.value)
    assert client.describe_table(TableName="Theirs")["Table"] == before
    assert "Misspelt" not in client.list_tables()["TableNames"]


def test_an_embedded_table_of_theirs_follows_its_declaration():
    Table("Theirs", pk="id")
    try:
        assert "Created the embedded table “Theirs”" in create_table()[0]
        tables.declared_tables.pop()
        Table("Theirs", pk="id", indexes={"ByEmail": ["Email"]})
        assert "“Theirs” is as it is declared" in create_table()[0]
    finally:
        tables.declared_tables.pop()


@pytest.mark.parametrize("api", [False, True])
def test_a_project_on_its_own_table_gets_ours_only_for_the_api(api, settings, monkeypatch):
    command = "tablestock.management.commands.create_table"
    monkeypatch.setattr(f"{command}.kept_types", list)
    monkeypatch.setattr(f"{command}.apps.is_installed", lambda _: api)
    settings.SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"
    Table("Theirs", pk="id")
    try:
        assert ("Created the table" in create_table()[0]) == api
    finally:
        tables.declared_tables.pop()
