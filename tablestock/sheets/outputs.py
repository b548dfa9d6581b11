"""Output files: whole or absent, private to their owner, and safe to open in a spreadsheet."""

import csv
import io
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import IO

from tablestock.sheets.cells import UNSAFE, needs_guard
from tablestock.sheets.problems import BadFile, printable

Value = str | int | Decimal | None


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the target and rename, so that a failure leaves the last good file alone."""
    try:
        target = path.resolve()
        if target.exists() and not target.is_file():
            raise BadFile(f"Cannot write {printable(str(path))}: it is not an ordinary file.")
        descriptor, partial = tempfile.mkstemp(dir=target.parent, prefix=".", suffix=".partial")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(target)
        finally:
            Path(partial).unlink(missing_ok=True)
    except OSError as error:
        raise BadFile(f"Cannot write {printable(str(path))}: {error.strerror}.") from error


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> Iterator[bytes]:
    """The header, with the byte order mark by which Excel knows UTF-8, and then each row."""
    yield f"\ufeff{','.join(header)}\r\n".encode()
    line = io.StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow(_guarded(value) if isinstance(value, str) else value for value in row)
        yield line.getvalue().encode()
        line.seek(0)
        line.truncate()


def _guarded(text: str) -> str:
    """An apostrophe makes it text to a spreadsheet, and tells our reader to undo the escapes."""
    if not needs_guard(text):
        return text
    return "'" + UNSAFE.sub(lambda found: f"{found[0][:-1]}_x{ord(found[0][-1]):04X}_", text)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Value]]) -> int:
    count = -1  # the header is no row
    with private_file(path) as file:
        for line in csv_lines(header, rows):
            file.write(line)
            count += 1
    return count
