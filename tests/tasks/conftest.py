import time

import pytest

from tests.tasks import samples


def eventually(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


@pytest.fixture(autouse=True)
def calls():
    samples.calls.clear()
    samples.release.clear()
    yield samples.calls
    samples.release.set()
