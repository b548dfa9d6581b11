import os

import pytest
from django.core.exceptions import ImproperlyConfigured

from config.environment import read_environment
from tablestock import Unavailable


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr("environ.Env.ENVIRON", os.environ)
    return os.environ


@pytest.mark.parametrize("key", ["$HOME", r"a\$b$$c", "a#b=c,d"])
def test_a_secret_key_is_taken_as_it_is(environment, key):
    environment.update(DJANGO_SECRET_KEY=key, HOME="elsewhere")
    assert read_environment().str("DJANGO_SECRET_KEY", default="") == key


def test_the_real_environment_wins_and_an_empty_value_is_the_default(environment, tmp_path):
    (tmp_path / ".env").write_text("\ufeffTABLESTOCK_HTTPS=Yes\nTABLESTOCK_TABLE=file\n")
    environment.update(TABLESTOCK_TABLE=" real ", TABLESTOCK_PROXIES="")
    env = read_environment(tmp_path)
    read = (
        env.bool("TABLESTOCK_HTTPS"),
        env.str("TABLESTOCK_TABLE"),
        env.int("TABLESTOCK_PROXIES", 1),
    )
    assert read == (True, "real", 1)


def test_a_switch_that_is_neither_on_nor_off_is_named(environment):
    environment["TABLESTOCK_REQUIRE_LOGIN"] = "enabled"
    with pytest.raises(ImproperlyConfigured, match="TABLESTOCK_REQUIRE_LOGIN is “on” or “off”"):
        read_environment()


@pytest.mark.slow
def test_old_secret_keys_are_read_apart_by_spaces(manage, monkeypatch):
    monkeypatch.undo()
    code = "from django.conf import settings; print(settings.SECRET_KEY_FALLBACKS)"
    done = manage.with_env(DJANGO_SECRET_KEY_FALLBACKS="$one two,too")("shell", "-v0", "-c", code)
    assert done.stdout.strip() == "['$one', 'two,too']"


def test_healthz_leaves_the_cause_to_the_log(table, client, monkeypatch, caplog):
    def fail(_):
        raise Unavailable("https://123456789012.example did not answer.")

    monkeypatch.setattr(type(table), "ping", fail)
    reply = client.get("/healthz")
    assert (reply.status_code, "1234" in reply.text, "1234" in caplog.text) == (503, False, True)
