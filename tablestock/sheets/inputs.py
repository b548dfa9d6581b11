"""An input file: what it holds is told from its bytes, since names often lie."""

import gzip
import io
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from tablestock.extras import require_extra
from tablestock.sheets.limits import MB
from tablestock.sheets.problems import BadFile, Findings, listed, printable, quoted

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "gb18030")
# The commonest code page wins a near tie. Else a short list's “Crème” is taken for Slovak.
ODDS = {"Windows-1252": 1.3}
NOT_ASCII = re.compile(r'[^,;|\t"]{0,30}[^\x00-\x7f][^,;|\t"\r\n]{0,30}')
SAMPLE = 24 * MB
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON_START = re.compile(r'\s*((```|//|/\*).*[\r\n]\s*)?(\{\s*["}]|\[\s*[\[{\]])')


class InputFile:
    """Bytes that can be read from the start any number of times, one reading at a time."""

    def __init__(self, stream: BinaryIO, encoding: str = "", most_bytes: int = 0) -> None:
        require_extra("sheets")
        self.findings = Findings()
        self._stream = stream
        self.size = stream.seek(0, io.SEEK_END)
        # Real data packs 5 to 30 times; far more than that is a decompression bomb.
        self._most_unpacked = min(max(32 * MB, 200 * self.size), most_bytes or 2048 * MB)
        if self.binary().read(2) == b"\x1f\x8b":
            self._stream = cast(BinaryIO, gzip.GzipFile(fileobj=self.binary(), mode="rb"))
            try:
                self.size = self._stream.seek(self._most_unpacked + 1)
            except (OSError, EOFError, zlib.error) as error:
                raise BadFile(f"The gzip file is damaged or cut short ({error}).") from error
            self.check_unpacked(self.size)
        self.is_workbook = self.binary().read(4) in WORKBOOKS
        self.encoding, self.start = encoding or _encoding_of(self.binary()), ""
        if not self.is_workbook:
            with self.text() as text:
                self.start = text.read(4096)
            if not (encoding or self.encoding.lower().startswith("utf")):
                note = f"The file is not Unicode. It was read as {self.encoding}"
                self.findings.warn(f"{note}, which gives {listed(self._samples())}", ask="encoding")
        self.is_json = bool(JSON_START.match(self.start))

    def binary(self) -> BinaryIO:
        self._stream.seek(0)
        return self._stream

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        try:
            text = _Borrowed(self.binary(), encoding=self.encoding, newline="")
        except (LookupError, ValueError):
            raise BadFile(f"{quoted(self.encoding)} is not a known text encoding.") from None
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeError as error:
            raise BadFile(
                f"The file is no workbook, and is not all {self.encoding} text. "
                "Save it as .xlsx, or as CSV in UTF-8.",
                ask="encoding",
            ) from error

    def _samples(self) -> list[str]:
        """Some cells from which a person can tell whether the encoding is right."""
        with self.text() as text:
            cells = (NOT_ASCII.search(line) for line in text if not line.isascii())
            return [cell[0].strip() for cell in islice(cells, 3) if cell]

    def check_unpacked(self, size: int) -> None:
        if size > self._most_unpacked:
            raise BadFile(
                f"The file unpacks to more than {self._most_unpacked // MB:,} MB, the limit "
                "for one of its size. If it is genuine, unpack it or save it as CSV first."
            )


def _encoding_of(stream: BinaryIO) -> str:
    import chardet  # here, since it is slow to import

    allowed, sample = UNICODE + CODE_PAGES, stream.read(SAMPLE)
    fits = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=allowed, max_bytes=SAMPLE
    )
    found = max(fits, key=lambda fit: fit["confidence"] * ODDS.get(fit["encoding"] or "", 1))
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


class _Borrowed(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the bytes open for the next reading."""


@contextmanager
def open_file(path: Path) -> Iterator[BinaryIO]:
    with ExitStack() as stack:
        try:
            stream: BinaryIO = stack.enter_context(path.open("rb"))
            if not stream.seekable():  # a pipe can be read only once
                pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, stream)
        except OSError as error:
            raise BadFile(f"Cannot read {printable(str(path))}: {error.strerror}.") from error
        yield stream
