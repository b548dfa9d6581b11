import datetime
import gzip
import io
import json
import tracemalloc

import pytest

from tablestock.sheets import limits
from tablestock.sheets.headers import Layout
from tablestock.sheets.problems import BadFile, BadRow
from tablestock.sheets.sheet import Hints, find_sheet
from tablestock.sheets.source import Source
from tests.support.files import handmade_workbook, workbook

BOOKS = Layout("books", {"code": ["code", "isbn"], "title": ["title"]}, required=["code"])
HEAD = ["code", "title"]
XML_HEAD = '<row><c t="str"><v>code</v></c><c t="inlineStr"><is><t>title</t></is></c></row>'


def read(content, encoding=None, **hints):
    data = content.encode() if isinstance(content, str) else content
    sheet = find_sheet(Source(io.BytesIO(data), encoding), [BOOKS], Hints(**hints))
    return [[sheet.read(row, field, str) for field in HEAD] for row in sheet.rows()]


def test_the_header_and_not_the_commonest_mark_decides_the_separator():
    assert read("code;title\n1;a, b, c, d\n") == [["1", "a, b, c, d"]]


def test_the_likeliest_header_wins_and_a_chosen_one_beats_it():
    assert read("isbn,code,title\n1,2,a") == [["2", "a"]]
    assert read("isbn,code,title\n1,2,a", columns={"code": "ISBN"}) == [["1", "a"]]


def test_a_named_encoding_is_used():
    assert read("code,title\n1,Чай".encode("cp1251"), "cp1251") == [["1", "Чай"]]


def test_a_stray_quotation_mark_never_swallows_the_rows_after_it():
    with pytest.raises(BadFile, match="Row 2 has a quotation mark"):
        read('code,title\n1,"open\n2,b\n3,"c"\n')


def test_a_row_with_more_cells_than_the_header_is_an_error():
    with pytest.raises(BadRow, match=r'Row 2: "peace" lies beyond'):
        read("code,title\n1,war, peace\n")


def test_records_may_differ_in_their_keys():
    assert read('{"code": 1}\n{"title": "b", "code": 2}') == [["1", ""], ["2", "b"]]


def test_a_list_inside_each_record_is_not_taken_for_the_records():
    line = json.dumps({"code": 1, "title": "a", "parts": [{"code": 9}]})
    assert read(f"{line}\n{line}") == [["1", "a"]] * 2
    with pytest.raises(BadFile, match="--sheet"):
        read(line)


def test_two_fitting_worksheets_need_a_choice():
    book = workbook(Old=[HEAD, [1, "a"]], New=[HEAD, [2, "b"]])
    with pytest.raises(BadFile, match=r'"Old", "New".*--sheet'):
        read(book)
    assert read(book, sheet="new") == [["2", "b"]]


def test_shared_text_keeps_its_runs_and_drops_its_pronunciation_guide():
    strings = "<si><r><t>a</t></r><r><t>_x000A_b</t></r><rPh><t>no</t></rPh></si>"
    rows = XML_HEAD + '<row><c><v>1</v></c><c t="s"><v>0</v></c></row>'
    assert read(handmade_workbook(rows, strings)) == [["1", "a\nb"]]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (datetime.date(2024, 5, 3), "the date 2024-05-03"),
        ("=A1", "a formula that was saved without its result"),
        ("#REF!", "the spreadsheet error #REF!"),
        (12345678901234567890, "dropped its last digits"),
    ],
)
def test_a_cell_that_a_spreadsheet_has_spoilt_is_an_error(value, cause):
    with pytest.raises(BadRow, match=f'Row 2, column "code".*{cause}'):
        read(workbook(One=[HEAD, [value, "a"]]))


BAD_FILES = {
    "is empty": b"",
    "--column code=HEADER": "a,b\n1,2",
    "could each be the code": "code,Code\n1,2",
    "old .xls": b"\xd0\xcf\x11\xe0" + bytes(100),
    "neither all UTF-8": "code,title\n1,é\n".encode() + b"2,\xe9\n",
    "not valid utf-16": "code,title".encode("utf-16")[:-1],
    "gzip file is damaged": gzip.compress(b"code,title\n1,a\n")[:-6],
    "workbook is damaged": workbook(One=[HEAD])[:-40],
    "Line 2 is not valid JSON": '[{"code": 1},\n]',
    "too large": '[{"code": 1e' + "9" * 30 + "}]",
    "starts no record": '[{"code": 1}] {"code": 2}',
    "Line 1 is not valid JSON": '[{"code": 1, "title": "cut',
    "comment or a code fence": '```json\n[{"code": 1}]\n```',
    'key "code" twice': '[{"code": 1, "code": 2}]',
    "Record 2 is not a JSON object": '[{"code": 1}, 2]',
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(cause):
    with pytest.raises(BadFile, match=cause):
        read(BAD_FILES[cause])


OVERSIZED = {
    "long cell": lambda: "code,title\n1," + "x" * (limits.CELL_CHARACTERS + 1),
    "long row": lambda: "code,title\n" + "x," * limits.ROW_SIZE,
    "many columns": lambda: "code," + "x," * limits.COLUMNS,
    "long record": lambda: '[{"code": "' + "x" * 2 * limits.ROW_SIZE + '"}]',
    "deep record": lambda: '[{"code": ' + "[" * 100_000,
    "deep but whole record": lambda: '[{"code": 1, "x": ' + "[" * 100 + "]" * 100 + "}]",
    "deep wrapper": lambda: '{"a":' * 100_000,
    "gzip bomb": lambda: gzip.compress(b"\n" * (limits.UNPACKED_FLOOR + 1)),
    "zip bomb": lambda: handmade_workbook(" " * limits.UNPACKED_FLOOR),
    "wide worksheet row": lambda: handmade_workbook(f"<row>{'<c/>' * 2_000_000}</row>"),
    "long attribute": lambda: handmade_workbook(f'<a b="{"x" * 2 * limits.ROW_SIZE}"/>'),
    "deep worksheet": lambda: handmade_workbook("<a>" * 100_000),
    "far column": lambda: handmade_workbook('<row><c r="XFD1"><v>1</v></c></row>'),
    "far row": lambda: handmade_workbook(XML_HEAD + '<row r="9999999"><c><v>1</v></c></row>'),
    "one text shared many times": lambda: handmade_workbook(
        "<row>" + '<c t="s"><v>0</v></c>' * 1000 + "</row>", f"<si><t>{'x' * 300_000}</t></si>"
    ),
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_a_file_past_a_limit_is_refused_in_little_memory(kind):
    content = OVERSIZED[kind]()
    tracemalloc.start()
    try:
        with pytest.raises(BadFile, match="limit"):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 50 * limits.MB
    finally:
        tracemalloc.stop()


def test_a_workbook_cannot_declare_entities():
    prologue = '<!DOCTYPE x [<!ENTITY a "aaaa">]>'
    with pytest.raises(BadFile, match="damaged"):
        read(handmade_workbook(XML_HEAD + "<row><c><v>&a;</v></c></row>", prologue=prologue))
