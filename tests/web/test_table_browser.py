from urllib.parse import quote

import pytest

from tablestock.table.schema.entities import address_of
from tablestock.testing import count_calls
from tests.support.rows import all_rows, put_row


def test_an_index_key_leads_to_a_partition_and_on_to_an_entity_s_page(staff):
    with count_calls() as usage:
        partition = staff.open("/table/").follow("USER").follow("USER#U1")
    assert "GAME#G1" in partition.text
    assert "METADATA#U1" in partition.text
    assert partition.follow("Game").url == "/users/U1/games/G1/"
    assert "Scan" not in usage.calls


def test_no_partition_shows_a_password_hash_or_a_session(staff, stranger):
    stranger.open("/accounts/login/").press("Sign in", username="admin", password="wrong")
    put_row("THEIRS#1", "ROW", PasswordHash="their-hash", photo=b"\x00\x01")
    secrets = {"their-hash"}
    for row in all_rows():
        secrets |= {row[name]["S"] for name in ("password", "data") if name in row}
    assert len(secrets) >= 3
    for pk in {address_of(row).pk for row in all_rows()}:
        page = staff.open(f"/table/?pk={quote(pk)}")
        assert page.status == 200
        assert not [secret for secret in secrets if secret[:20] in page.text]
        assert bool(page.html.tbody) != pk.startswith(("ACCOUNT#", "WEB_SESSION#", "ATTEMPTS#"))


def test_an_overlong_key_is_named(staff):
    page = staff.open(f"/table/?pk={'x' * 3000}")
    assert (page.status, "too long" in page.text) == (400, True)


@pytest.mark.parametrize(
    "theirs",
    [
        {"api_key": "s3cr3t"},
        {"pwd_hash": "s3cr3t"},
        {"stripeAPIKey": "s3cr3t"},
        {"PRIVATE-KEY": "s3cr3t"},
        {"settings": {"mail": [{"host": "example", "pass": "s3cr3t"}]}},
        {"settings": '{"mail": {"accessToken": "s3cr3t", "odd": "\\ud800"}}'},
        {"database": "postgres://shop:s3cr3t@db.example/shop"},
    ],
)
def test_other_programs_secrets_are_hidden_at_any_depth(staff, theirs):
    put_row("THEIRS#1", "ROW", keyboard={"author": "Austen"}, **theirs)
    page = staff.open("/table/?pk=THEIRS%231")
    assert ("s3cr3t" in page.text, "(hidden)" in page.text) == (False, True)
    assert '{"author": "Austen"}' in page.text
