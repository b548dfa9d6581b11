import sys

import pytest

from tablestock.sheets.progress import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal_and_never_on_stdout(terminal, capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress() as track:
        assert list(track([1, 2], "Counting")) == [1, 2]
    output = capsys.readouterr()
    assert (output.out, "Counting" in output.err) == ("", terminal)
