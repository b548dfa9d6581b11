"""A table that another program made and filled, here the plain AWS CLI."""

import json
import re
import shlex

import pytest

from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import using
from tablestock.table.transport.usage import count_calls
from tests.support.engines import point_at
from tests.support.visitors import Visitor

CREATE = """
aws dynamodb create-table --table-name {name} \
  --attribute-definitions AttributeName=PK,AttributeType=S AttributeName=SK,AttributeType=S \
    AttributeName=GSI1,AttributeType=S \
  --key-schema AttributeName=PK,KeyType=HASH AttributeName=SK,KeyType=RANGE \
  --provisioned-throughput ReadCapacityUnits=1,WriteCapacityUnits=1 \
  --global-secondary-indexes 'IndexName=GSI1,Projection={{ProjectionType=ALL}},\
KeySchema=[{{AttributeName=GSI1,KeyType=HASH}},{{AttributeName=SK,KeyType=RANGE}}],\
ProvisionedThroughput={{ReadCapacityUnits=1,WriteCapacityUnits=1}}'
"""


def row(pk, sk, name, **more):
    values = {"PK": pk, "SK": sk, "ID": sk.partition("#")[2], "Name": name, **more}
    return {attribute: {"S": value} for attribute, value in values.items()}


ROWS = [
    row("USER#U1", "METADATA#U1", "Abel", GSI1="USER"),
    row("USER#U2", "METADATA#U2", "Nestor", GSI1="USER"),
    *(row("USER#U1", f"GAME#G{n}", f"Game {n}") for n in (1, 2)),
    *(
        row(
            f"PROJECT#P{n}",
            f"METADATA#P{n}",
            f"Project {n}",
            GSI1="PROJECT",
            Description=f"desc project {n}",
        )
        for n in (1, 2, 3)
    ),
]


def listed(page):
    return re.findall(r"Abel|Nestor|(?:Project|Game) \d", page.html.select_one("main tbody").text)


@pytest.mark.slow
def test_table_made_by_the_cli_is_browsed_without_a_scan(
    shell, ministack_url, table_name, monkeypatch
):
    puts = [
        f"aws dynamodb put-item --table-name {table_name} --item {shlex.quote(json.dumps(item))}"
        for item in ROWS
    ]
    shell("\n".join([CREATE.format(name=table_name), *puts]), needs="aws")
    point_at(ministack_url, monkeypatch)

    with using(TableSettings(backend="aws", table=table_name)), count_calls() as usage:
        visitor = Visitor()
        users, projects = visitor.open("/users/"), visitor.open("/projects/")
        games = visitor.open("/users/U1/games/")
        assert listed(users) == ["Abel", "Nestor"]
        assert listed(projects) == ["Project 1", "Project 2", "Project 3"]
        assert listed(games) == ["Game 1", "Game 2"]
        assert "Game 2" in visitor.open("/users/U1/").text
        assert "Game 2" not in visitor.open("/users/U2/").text
        assert "desc project 3" in visitor.open("/projects/P3/").text
        assert visitor.open("/users/U1/games/G1/").html.h1.get_text() == "Game 1"
        assert [visitor.open(url).status for url in ("/", "/products/", "/healthz")] == [200] * 3

    assert set(usage.calls) == {"GetItem", "Query"}
