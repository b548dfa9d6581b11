import time

import pytest
from django.contrib.sessions.backends.base import CreateError, UpdateError

from tablestock.models import WebSession
from tablestock.table.schema.entities import is_derived
from tablestock.web.sessions import GRACE, SessionStore
from tests.support.rows import all_rows, tamper


def sessions():
    return list(filter(None, map(WebSession.from_item, all_rows())))


def saved(**data):
    session = SessionStore()
    session.update(data)
    session.save()
    return session.session_key


def test_an_expired_session_is_refused_though_its_row_is_there(buyer):
    for session in sessions():
        tamper(session, expires_at=1)
    assert buyer.open("/orders/").url.startswith("/accounts/login/")


def test_the_table_holds_no_cookie_and_the_index_no_session():
    key = saved(colour="blue")
    (row,) = (row for row in all_rows() if not is_derived(row))
    assert (key in str(row), "GSI1" in row) == (False, False)
    assert (SessionStore(key)["colour"], SessionStore().exists(key)) == ("blue", True)


def test_two_tabs_keep_each_other_s_changes():
    key = saved(kept=1, dropped=1)
    one, two = SessionStore(key), SessionStore(key)
    one["first"], two["second"] = 1, 2
    del two["dropped"]
    one.save()
    two.save()
    assert dict(SessionStore(key).items()) == {"kept": 1, "first": 1, "second": 2}


def test_a_slow_request_cannot_revive_a_session_that_was_signed_out():
    key = saved(user="abel")
    slow = SessionStore(key)
    slow["more"] = 1
    SessionStore(key).flush()
    with pytest.raises(UpdateError):
        slow.save()
    assert sessions() == []


def test_a_key_that_the_visitor_made_up_is_not_adopted():
    session = SessionStore("chosen-by-the-visitor")
    session["a"] = 1
    session.save()
    assert session.session_key != "chosen-by-the-visitor"


def test_a_key_in_use_cannot_be_created_again():
    with pytest.raises(CreateError):
        SessionStore(saved(a=1)).save(must_create=True)


def test_clearsessions_removes_only_the_expired(manage):
    saved(old=1)
    (old,) = sessions()
    live = saved(new=1)
    tamper(old, expires_at=1)
    assert manage("clearsessions").returncode == 0
    assert (len(sessions()), SessionStore(live)["new"]) == (1, 1)


def replaced(key, **added):
    session = SessionStore(key)
    session.cycle_key()
    session.update(added)
    session.save()
    return session.session_key


def test_a_replaced_key_gives_what_it_held_before_and_only_for_a_moment(monkeypatch):
    old = saved(cart=1)
    new = replaced(old, user="abel")
    late = SessionStore(old)
    assert dict(late.items()) == {"cart": 1}
    late["cart"] = 2
    late.save()
    later = time.time() + GRACE + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert (SessionStore().exists(old), SessionStore(new)["user"]) == (False, "abel")


def test_a_slow_request_cannot_put_a_replaced_key_back_in_the_browser():
    slow = SessionStore(saved(cart=1))
    slow["cart"] = 2
    replaced(slow.session_key)
    with pytest.raises(UpdateError):
        slow.save()
