"""Files to import, and commands run in this process."""

import io
import json
import zipfile

import openpyxl
import pytest
import xlwt
from django.core.management import CommandError, call_command
from odf import opendocument, table, text

from tablestock.table.schema.entities import is_derived
from tablestock.table.transport import rows
from tests.support.commands import ROOT


def shared(name):
    """A public sample file. They are not ours to copy, so a plain clone has none."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"The public sample ../shared/data/{name} is not here.")
    return path


def run(*args):
    output = io.StringIO()
    call_command(*map(str, args), stdout=output)
    return output.getvalue()


def figures(*args):
    return json.loads(run(*args, "--json"))


def stored_rows():
    """Without what indexes derive."""
    return [row for row in rows.scan() if not is_derived(row)]


def refusal(*args):
    """The message of a command that fails, which must leave the table as it was."""
    before = list(rows.scan())
    with pytest.raises(CommandError) as raised:
        run(*args)
    assert list(rows.scan()) == before
    return str(raised.value)


def saved(folder, content, name="file"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(formats=None, **sheets):
    """`formats` maps a cell such as "A2" to its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
        for cell, code in (formats or {}).items():
            sheet[cell].number_format = code
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def xls(lines):
    book, output = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("List")
    for row, line in lines.items() if isinstance(lines, dict) else enumerate(lines):
        for column, value in enumerate(line):
            if value is not None:
                sheet.write(row, column, value)
    book.save(output)
    return output.getvalue()


def ods(lines, repeated=1):
    """The last line stands `repeated` times."""
    book, sheet, output = (
        opendocument.OpenDocumentSpreadsheet(),
        table.Table(name="A"),
        io.BytesIO(),
    )
    for line in lines:
        sheet.addElement(row := table.TableRow(numberrowsrepeated=1))
        for value in line:
            typed = {"valuetype": "string"} if value else {}
            if isinstance(value, int | float):
                typed = {"valuetype": "float", "value": value}
            row.addElement(cell := table.TableCell(**typed))
            cell.addElement(text.P(text=str(value or "")))
    row.setAttribute("numberrowsrepeated", repeated)
    book.spreadsheet.addElement(sheet)
    book.write(output)
    return output.getvalue()


def handmade_workbook(sheet_data, strings=""):
    """For what openpyxl will not write."""
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    parts = {
        "xl/worksheets/sheet1.xml": f"<worksheet {space}><sheetData>{sheet_data}</sheetData>"
        "</worksheet>",
        "xl/sharedStrings.xml": f"<sst {space}>{strings}</sst>",
    }
    ordinary, output = zipfile.ZipFile(io.BytesIO(workbook(A=[["a"]]))), io.BytesIO()
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    more = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
    types = "[Content_Types].xml"
    parts[types] = ordinary.read(types).decode().replace("</Types>", more)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in ({n: ordinary.read(n) for n in ordinary.namelist()} | parts).items():
            archive.writestr(name, content)
    return output.getvalue()
