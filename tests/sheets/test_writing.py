import csv
import io
import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestock.sheets.headers import Layout
from tablestock.sheets.problems import BadFile
from tablestock.sheets.sheet import Hints, find_sheet
from tablestock.sheets.source import Source
from tablestock.sheets.writing import csv_lines, private_file

AWKWARD = st.lists(
    st.sampled_from([*"'=+-@\"\t\r\n ,;\x00\u0301\ufeffe1", "NULL", "#N/A", ".0", '="7"'])
).map("".join)


@given(st.lists(AWKWARD | st.text(), min_size=1, max_size=8))
def test_any_text_reads_back_unchanged_and_none_starts_like_a_formula(texts):
    written = b"".join(csv_lines(["number", "text"], enumerate(texts)))
    layout = Layout("texts", {"number": ["number"], "text": ["text"]}, ["text"])
    sheet = find_sheet(Source(io.BytesIO(written)), [layout], Hints())
    assert [sheet.read(row, "text", str) for row in sheet.rows()] == texts
    for _, cell in csv.reader(io.StringIO(written.decode(), newline="")):
        assert not cell.startswith(("=", "+", "-", "@", "\t", "\r"))


def test_a_negative_number_stays_a_number():
    assert list(csv_lines(["n"], [[-3]]))[1] == b"-3\r\n"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_a_file_is_private_even_where_it_replaces_a_public_one(tmp_path):
    path = tmp_path / "out"
    path.touch(0o644)
    with private_file(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o600)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "folder" / "out"
    path.parent.mkdir()
    path.write_text("old")

    def fail_halfway():
        with private_file(path) as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(BadFile, match="No space left"):
        fail_halfway()
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("name", [".", "missing/out"])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(BadFile, match="Cannot write"), private_file(tmp_path / name):
        pass
