"""A test has its table to itself, so its copy of the table's record never goes stale."""

import pytest

from tablestock.table.upgrading import record


@pytest.fixture(autouse=True)
def _record_is_believed(request, monkeypatch):
    if "copies_expire" not in request.fixturenames:
        monkeypatch.setattr(record, "_lifetime", lambda: float("inf"))
        monkeypatch.setattr(record, "outwait", lambda: None)


@pytest.fixture
def copies_expire():
    """Asking for this gives the real behaviour."""
