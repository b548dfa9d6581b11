import csv
import io
import os
import re
import stat

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tablestock.sheets import BadFile, Layout, Sheet
from tablestock.sheets.outputs import csv_lines, private_file

PIECES = [
    *"'=+-@\"\t\r\n ,;|_\x00\x1b\u0301\ufeffe1",
    "NULL",
    "#N/A",
    ".0",
    '="7"',
    "x003D",
    "_x003D_",
]
AWKWARD = st.lists(st.sampled_from(PIECES)).map("".join)


@given(st.lists(AWKWARD | st.text(), min_size=1, max_size=8))
@example(["a;=1+1", 'a;"=1', "a\n- b", "a\x1b[2J", "_x003D\x00", "'a;=1"])
def test_any_text_reads_back_unchanged_and_is_no_formula_under_any_separator(texts):
    written = b"".join(csv_lines(["number", "text"], enumerate(texts)))
    sheet = Sheet(io.BytesIO(written), [Layout("texts", {"text": ["text"]}, ["text"])])
    assert [sheet.read(row, "text", str) for row in sheet.rows()] == texts
    assert not re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", written.decode())
    for separator in ",;\t|":
        for row in csv.reader(io.StringIO(written.decode(), newline=""), delimiter=separator):
            assert not any(cell.lstrip(" ").startswith(("=", "+", "-", "@")) for cell in row)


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
