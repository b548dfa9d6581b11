"""An input file: what it holds is told from its bytes, since names often lie."""

import codecs
import gzip
import io
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from tablestock.sheets import limits
from tablestock.sheets.problems import BadFile, printable, quoted

# UTF-32 comes first because its mark begins with UTF-16's.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a SQLite database",
}
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')
WRAPPED_JSON = re.compile(r"\s*(```|//|/\*).*[\r\n]\s*[\[{]")
ENCODING_ADVICE = "name its encoding with --encoding, such as cp1250, cp1251 or shift_jis"


class Source:
    """Bytes that can be read from the start any number of times, one reading at a time."""

    def __init__(
        self,
        stream: BinaryIO,
        encoding: str | None = None,
        most_unpacked: int = limits.UNPACKED_CEILING,
    ) -> None:
        self.notes: list[str] = []
        self._stream = stream
        self._stated_encoding = _known(encoding) if encoding else None
        self.size = stream.seek(0, io.SEEK_END)
        self._most_unpacked = min(most_unpacked, limits.unpacked_size(self.size))
        if self._head().startswith(b"\x1f\x8b"):
            self._stream = cast(BinaryIO, gzip.GzipFile(fileobj=self.binary(), mode="rb"))
            self.size = self._unpacked_size()
        for magic, description in OTHER_FORMATS.items():
            if self._head().startswith(magic):
                raise BadFile(f"The file is {description}. Save it as CSV or as plain .xlsx.")

    def binary(self) -> BinaryIO:
        self._stream.seek(0)
        return self._stream

    def text(self) -> TextIO:
        encoding = self.encoding
        text = _Borrowed(self.binary(), encoding=encoding, newline="")
        if text.read(1) != "\ufeff":
            text.seek(0)
        return text

    @property
    def is_zip(self) -> bool:
        return self._head().startswith(b"PK\x03\x04")

    @property
    def is_blank(self) -> bool:
        return self.size < 4096 and not self.is_zip and not self.text().read().strip()

    @property
    def is_json(self) -> bool:
        start = "" if self.is_zip else self.text().read(4096)
        if WRAPPED_JSON.match(start):
            raise BadFile("The file has a comment or a code fence before its JSON. Remove that.")
        return bool(JSON_START.match(start))

    @cached_property
    def encoding(self) -> str:
        head = self._head()
        marked = next((e for mark, e in BYTE_ORDER_MARKS.items() if head.startswith(mark)), None)
        if known := marked or self._stated_encoding or _unmarked_utf16(head):
            if not self._decodes(known):
                raise BadFile(f"The file is not valid {known} text. Save it again as UTF-8.")
            return known
        if self._decodes("utf-8"):
            return "utf-8"
        # Reading partly valid UTF-8 as cp1252 would garble every accent in it.
        has_utf8 = any(not chunk.decode(errors="ignore").isascii() for chunk in self._chunks())
        if has_utf8 or not self._decodes("cp1252"):
            raise BadFile(
                "The file is neither all UTF-8 nor plainly Windows Western (cp1252) text. "
                f"Save it as UTF-8, or {ENCODING_ADVICE}."
            )
        self.notes.append(
            "The file is not Unicode, so it was read as Windows Western (cp1252). "
            f"If letters look wrong, {ENCODING_ADVICE}"
        )
        return "cp1252"

    def check_unpacked(self, size: int) -> None:
        if size > self._most_unpacked:
            raise BadFile(
                f"The file unpacks to more than {self._most_unpacked // limits.MB:,} MB, the limit "
                "for one of its size. If it is genuine, unpack it or save it as CSV first."
            )

    def _head(self) -> bytes:
        return self.binary().read(256)

    def _chunks(self) -> Iterator[bytes]:
        stream = self.binary()
        return iter(lambda: stream.read(limits.MB), b"")

    def _decodes(self, encoding: str) -> bool:
        decoder = codecs.getincrementaldecoder(encoding)()
        try:
            for chunk in self._chunks():
                decoder.decode(chunk)
            decoder.decode(b"", final=True)
        except UnicodeError:
            return False
        return True

    def _unpacked_size(self) -> int:
        size = 0
        try:
            for chunk in self._chunks():
                size += len(chunk)
                self.check_unpacked(size)
        except (OSError, EOFError, zlib.error) as error:
            raise BadFile(f"The gzip file is damaged or cut short ({error}).") from error
        return size


class _Borrowed(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the bytes open for the next reading."""


@contextmanager
def open_source(path: Path, encoding: str | None = None) -> Iterator[Source]:
    with ExitStack() as stack:
        try:
            stream: BinaryIO = stack.enter_context(path.open("rb"))
            if not stream.seekable():  # a pipe can be read only once
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, copy)
                stream = copy
        except OSError as error:
            raise BadFile(f"Cannot read {printable(str(path))}: {error.strerror}.") from error
        yield Source(stream, encoding)


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)  # unlike codecs.lookup, this refuses base64 and its kind
    except (LookupError, ValueError):
        raise BadFile(f"--encoding {quoted(encoding)} is not a known text encoding.") from None
    return encoding


def _unmarked_utf16(head: bytes) -> str | None:
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) <= len(head) / 4 or min(even, odd) > len(head) / 16:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
