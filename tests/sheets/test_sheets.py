import datetime
import gzip
import io
import json

import pytest

from tablestock.sheets import BadFile, Hints, Layout, Sheet
from tests.support.files import handmade_workbook, workbook, xls

BOOKS = Layout("books", {"code": ["code", "isbn"], "title": ["title"]}, required=["code"])
HEAD = ["code", "title"]
XML_HEAD = '<row><c t="str"><v>code</v></c><c t="inlineStr"><is><t>title</t></is></c></row>'


def opened(content, **hints):
    data = content.encode() if isinstance(content, str) else content
    sheet = Sheet(io.BytesIO(data), [BOOKS], Hints(**hints))
    return sheet.findings, [[sheet.read(row, field, str) for field in HEAD] for row in sheet.rows()]


def read(content, **hints):
    findings, rows = opened(content, **hints)
    assert findings.errors() == []
    return rows


def test_the_header_and_not_the_commonest_mark_decides_the_separator():
    assert read("code;title\n1;a, b, c, d\n") == [["1", "a, b, c, d"]]


def test_the_likeliest_header_wins_and_a_chosen_one_beats_it():
    assert read("isbn,code,title\n1,2,a") == [["2", "a"]]
    assert read("isbn,code,title\n1,2,a", columns={"code": "ISBN"}) == [["1", "a"]]


def test_a_named_encoding_is_used():
    assert read("code,title\n1,Чай".encode("cp1251"), encoding="cp1251") == [["1", "Чай"]]


def test_a_stray_quotation_mark_never_swallows_the_rows_after_it():
    with pytest.raises(BadFile, match="Row 2 has a quotation mark"):
        read('code,title\n1,"open\n2,b\n3,"c"\n')


def test_a_row_with_more_cells_than_the_header_is_an_error():
    findings, rows = opened("code,title\n1,war, peace\n2,b\n")
    assert findings.errors()[0].startswith('Row 2: "peace" lies beyond')
    assert rows == [["2", "b"]]


def test_a_row_that_is_a_cell_short_gets_a_warning():
    (warning,) = opened("code,title,\n1,a\nb\n")[0].warnings()
    assert warning == "A row has too few cells, so some may have slipped: row 3."


def test_stray_control_characters_do_not_make_text_unreadable():
    assert read("code,title\n1,é\n\x1a") == [["1", "é"]]


@pytest.mark.parametrize("gap", ["\n", "\r\n\r\n", "", " "])
@pytest.mark.parametrize("indent", [None, 2])
def test_records_may_follow_each_other_in_any_way(gap, indent):
    records = [{"code": n, "title": "a", "weight": float("nan")} for n in (1, 2)]
    assert read(gap.join(json.dumps(r, indent=indent) for r in records)) == [["1", "a"], ["2", "a"]]


def test_records_may_differ_in_their_keys():
    assert read('{"code": 1}\n{"title": "b", "code": 2}') == [["1", ""], ["2", "b"]]


def test_a_list_inside_each_record_is_not_taken_for_the_records():
    line = json.dumps({"code": 1, "title": "a", "parts": [{"code": 9}]})
    assert read(f"{line}\n{line}") == [["1", "a"]] * 2
    with pytest.raises(BadFile, match="several lists"):
        read(line)


def test_two_fitting_worksheets_need_a_choice():
    book = workbook(Old=[HEAD, [1, "a"]], New=[HEAD, [2, "b"]])
    with pytest.raises(BadFile, match='"Old", "New"'):
        read(book)
    assert read(book, sheet="new") == [["2", "b"]]


def test_shared_text_keeps_its_runs_and_drops_its_pronunciation_guide():
    strings = '<si><r><t>a</t></r><r><t>_x000A_b</t></r><rPh sb="0" eb="1"><t>no</t></rPh></si>'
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
    (error,) = opened(workbook(One=[HEAD, [value, "a"]]))[0].errors()
    assert (error.startswith('Row 2, column "code"'), cause in error) == (True, True)


def test_a_formula_gives_its_saved_result():
    cells = '<c><f>1+1</f><v>2</v></c><c t="str"><f>""</f><v></v></c>'
    assert read(handmade_workbook(f"{XML_HEAD}<row/><row>{cells}</row>")) == [["2", ""]]


def test_rows_of_a_workbook_keep_their_numbers():
    findings, _ = opened(xls({2: [None, *HEAD], 6: [None, 1e16]}))
    assert findings.errors()[0].startswith("Row 7")


BAD_FILES = {
    "is empty": b"",
    "No column was found for code": "a,b\n1,2",
    "could each be the code": "code,Code\n1,2",
    "has a password": b"\xd0\xcf\x11\xe0" + bytes(100),
    "is no workbook": b"%PDF-1.7\n%\xe2\xe3\xcf\xd3",
    "is no workbook, and is not all": b"code,title\n1,\x00\x01\xff\n",
    "not all (?i:utf-16)": "code,title".encode("utf-16")[:-1],
    "gzip file is damaged": gzip.compress(b"code,title\n1,a\n")[:-6],
    "file is damaged": workbook(One=[HEAD])[:-40],
    "Line 2 cannot be read as JSON": '[{"code": 1},\n]',
    "Line 3 cannot be read as JSON": '{"code": 1}\n{"code": 2}\n{"code": \n',
    "Unexpected symbol '9999": '[{"code": ' + "9" * 5000 + "}]",
    "something follows the list": '[{"code": 1}] {"code": 2}',
    "Line 1 cannot be read as JSON: Incomplete": '[{"code": 1, "title": "cut',
    "Line 1 cannot be read as JSON: Unexpected": '```json\n[{"code": 1}]\n```',
    "same key twice": '[{"code": 1, "code": 2}]',
    "Record 2 is not a JSON object": '[{"code": 1}, 2]',
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(cause):
    with pytest.raises(BadFile, match=cause):
        read(BAD_FILES[cause])
