"""For tests. For the fixture, put `pytest_plugins = ["tablestock.testing"]` in `conftest.py`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tablestock.apps import table_settings
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import using
from tablestock.table.transport.usage import count_calls

__all__ = ["configured_table", "count_calls", "isolated_table", "temporary_table"]


@contextmanager
def temporary_table() -> Iterator[None]:
    """An empty embedded table in place of the configured one, for the length of the block."""
    with TemporaryDirectory() as folder, using(TableSettings(data_dir=Path(folder, "data"))):
        yield


@contextmanager
def configured_table() -> Iterator[None]:
    """The table in the settings, which a test reaches in no other way."""
    with using(table_settings()):
        yield


# Django's own test runner needs no pytest.
with suppress(ImportError):
    import pytest

    @pytest.fixture
    def isolated_table() -> Iterator[None]:
        with temporary_table():
            yield
