"""Keeps tests off the configured table: while one runs, an empty table of its own stands in."""

import atexit
import os
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import walk_stack

from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import Connection

_switching = threading.Lock()
_cleanup = ExitStack()
_held: tuple[object, Connection] | None = None
atexit.register(_cleanup.close)


def table_for_test() -> Connection | None:
    """The running test's table, or `None` outside a test."""
    global _held
    if (test := _running_test()) is None:
        return None
    with _switching:
        if _held is None or _held[0] is not test:
            _cleanup.close()
            folder = _cleanup.enter_context(TemporaryDirectory())
            _held = test, Connection(TableSettings(data_dir=Path(folder, "data")))
            _cleanup.callback(_held[1].close)
        return _held[1]


def _running_test() -> object:
    """An object that is the same for the length of one test."""
    # A process that a test starts inherits the variables, but does not run pytest.
    if "pytest" in sys.modules and (
        "PYTEST_VERSION" in os.environ or "PYTEST_CURRENT_TEST" in os.environ
    ):
        # Without its phase. While pytest collects there is no name.
        return sys.intern(os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0])
    # Every Django runner sets this up, in each of its processes.
    if (utils := sys.modules.get("django.test.utils")) and hasattr(utils._TestState, "saved_data"):
        stack = walk_stack(sys._current_frames()[threading.main_thread().ident or 0])
        run = sys.modules["unittest"].TestCase.run.__code__
        return next((frame.f_locals["self"] for frame, _ in stack if frame.f_code is run), utils)
    return None
