import pytest


@pytest.fixture
def few_lanes(monkeypatch):
    """Most rules hold for any number of lanes, and four are quicker to write."""
    monkeypatch.setattr("catalog.stock.drops.LANES", 4)
