import time
from types import SimpleNamespace

import pytest

from accounts.hashers import Argon2Hasher
from tablestock.auth import throttles


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(Argon2Hasher, "memory_cost", 8)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The throttles' clock stands still, so that no test straddles two windows."""
    now = SimpleNamespace(seconds=time.time() + throttles.WINDOW)
    monkeypatch.setattr(throttles, "time", SimpleNamespace(time=lambda: now.seconds))
    return now
