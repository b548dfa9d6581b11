"""Files past a limit, read by a process that cannot have more than 600 MB."""

import gzip
import subprocess
import sys
import zipfile

import pytest

from tablestock.sheets import limits
from tests.support.files import handmade_workbook, ods, saved, xls

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap"),
]
HEAD = '<row><c t="str"><v>code</v></c></row>'
READ = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (600 << 20,) * 2)
from tablestock.sheets import BadFile, Layout, Sheet
try:
    with open(sys.argv[1], "rb") as file:
        next(Sheet(file, [Layout("codes", {"code": ["code"]}, ["code"])]).rows())
except BadFile as error:
    print(error)
"""
OVERSIZED = {
    "many rows": lambda: "code,title\n" + "1,a\n" * (limits.ROWS + 1),
    "many records": lambda: "[" + '{"code": 1},\n' * limits.ROWS + "{} and no end",
    "many lines": lambda: '{"code": 1}\n' * (limits.ROWS + 1) + "and no end",
    "many rows in a workbook": lambda: handmade_workbook("<row></row>" * (limits.ROWS + 1) + "<"),
    "long cell": lambda: "code,title\n1," + "x" * (limits.CELL_CHARACTERS + 1),
    "long row": lambda: "code,title\n" + "x," * limits.ROW_SIZE,
    "many columns": lambda: "code," + "x," * limits.COLUMNS,
    "long record": lambda: '[{"code": "' + "x" * 2 * limits.ROW_SIZE + '"}]',
    "long line of JSON": lambda: '{"code": 1}\n{"code": "' + "x" * limits.ROW_SIZE + '"}',
    "deep record": lambda: '[{"code": ' + "[" * 100_000,
    "deep wrapper": lambda: '{"a":' * 100_000,
    "gzip bomb": lambda: gzip.compress(bytes(limits.MB)) * 300,
    "far column": lambda: handmade_workbook('<row><c r="XFD1"><v>1</v></c></row>'),
    "far row": lambda: handmade_workbook(HEAD + '<row r="9999999999"><c><v>1</v></c></row>'),
    "one text in many cells": lambda: handmade_workbook(
        ("<row>" + '<c t="s"><v>0</v></c>' * 10 + "</row>") * 1000,
        f"<si><t>{'x' * 300_000}</t></si>",
    ),
    "xls with a far corner": lambda: xls({0: ["code"], 65_535: [None] * 255 + [1]}),
    "ods with a row repeated": lambda: ods([["code"], ["x" * 1000] * 50], repeated=1_000_000),
}


def refusal(path):
    return subprocess.check_output([sys.executable, "-c", READ, path], text=True)


@pytest.mark.parametrize("kind", OVERSIZED)
def test_a_file_past_a_limit_is_refused_in_little_memory(kind, tmp_path):
    assert "limit" in refusal(saved(tmp_path, OVERSIZED[kind]()))


def test_a_workbook_that_unpacks_to_gigabytes_is_refused_unread(tmp_path):
    path = saved(tmp_path, handmade_workbook(HEAD))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " ")
        archive.getinfo("xl/worksheets/sheet2.xml").file_size = 3 * 1024 * limits.MB
    assert "unpacks to more than 32 MB" in refusal(path)
