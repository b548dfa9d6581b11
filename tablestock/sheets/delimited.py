"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count

from tablestock.sheets import limits
from tablestock.sheets.cells import Lines
from tablestock.sheets.inputs import InputFile
from tablestock.sheets.problems import BadFile

SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n ])"?[,;\t ]*[\r\n]', re.IGNORECASE)


def separators(source: InputFile) -> str:
    """Those that the file may have. Its header shows which is right."""
    return stated[1] if (stated := SEPARATOR_LINE.match(source.start)) else ",;\t|"


def delimited_lines(source: InputFile, separator: str) -> Lines:
    csv.field_size_limit(limits.CELL_CHARACTERS)
    # Without `strict`, one stray quotation mark silently swallows the rows after it.
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True, strict=True)

    def bounded() -> Iterator[str]:
        while line := text.readline(limits.ROW_SIZE + 1):
            taken.write(line)
            if taken.tell() > limits.ROW_SIZE:
                raise BadFile(f"Row {number} is longer than the limit of 4 MB.")
            yield line

    with source.text() as text:
        reader = read(bounded())
        for number in count(1):
            taken = io.StringIO()
            try:
                cells = next(reader, None)
            except csv.Error:
                cells, row = None, taken.getvalue()
                with suppress(csv.Error):  # the fault may be only padding after a closing mark
                    cells = next(read([re.sub(rf'" +(?={re.escape(separator)}|\r?$)', '"', row)]))
                if cells is None:
                    raise BadFile(
                        f"Row {number} has a quotation mark that is not closed where its cell "
                        f"ends, or a cell past the limit of {limits.CELL_CHARACTERS:,} characters. "
                        "Put a whole cell in quotation marks, and double those inside it."
                    ) from None
            if cells is None:
                return
            yield number, cells
