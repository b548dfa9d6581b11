"""The aws backend, on the model of contention, in this process."""

from contextlib import contextmanager

import pytest

from benchmarks.support.contention_model import Model
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import current_table, using
from tests.support.engines import point_at, serving


@contextmanager
def contended(hold=0.02, cap=1250, deadline=60):
    """The test's own table, behind the model for the length of the block. Yields the `Model`."""
    current_table().create()
    model = Model(current_table().settings.file, hold, cap)
    with serving(model) as model.url, pytest.MonkeyPatch.context() as monkeypatch:
        point_at(model.url, monkeypatch)
        with using(TableSettings("aws", deadline=deadline)):
            yield model
