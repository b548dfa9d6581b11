"""Bounds on what a file may hold, so that no file can exhaust memory."""

from typing import IO

from tablestock.sheets.problems import BadFile

MB = 1024 * 1024
CELL_CHARACTERS = 400_000  # no longer text fits in an item
ROW_SIZE = 4 * MB  # room for the largest item, written as JSON
COLUMNS = 2_000
ROWS = 1_048_576  # as in Excel; files of items have no such limit
ROWS_ABOVE_HEADER = 50
NESTING = 32  # as in DynamoDB
WORKBOOK_MEMORY = 400 * MB


def check_rows(count: int, most: int = ROWS) -> None:
    if count > most:
        raise BadFile(f"The file has over {most:,} rows, the limit. Split it.")


def check_unparsed(stream: IO[bytes], between_rows: bytes) -> None:
    """Refuses in a second what a parser of JSON or XML takes a minute to count."""
    count, text = 1, b""
    while chunk := stream.read(MB):
        text = text[1 - len(between_rows) :] + chunk.translate(None, b" \t\r\n,")
        check_rows(count := count + text.count(between_rows))
