import pytest

from tests.support.helpdesk import helpdesk  # noqa: F401
from tests.support.tracker import tracker  # noqa: F401


@pytest.fixture(autouse=True)
def _declared(helpdesk, tracker):  # noqa: F811
    pass
