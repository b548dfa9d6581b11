import pytest

from tests.support.visitors import Visitor


@pytest.fixture
def visitor():
    """A stranger in a shop that has no samples."""
    return Visitor()
