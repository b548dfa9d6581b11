import pytest

from tests.support.helpdesk import helpdesk  # noqa: F401


@pytest.fixture(autouse=True)
def _declared(helpdesk):  # noqa: F811
    pass
