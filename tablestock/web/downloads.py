"""Rows as a spreadsheet download, streamed so that its size costs no memory."""

from collections.abc import Iterable, Sequence
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from tablestock.sheets.outputs import Value, csv_lines
from tablestock.table.batching import batches


def csv_download(
    name: str, header: Sequence[str], rows: Iterable[Sequence[Value]]
) -> StreamingHttpResponse:
    chunks = map(b"".join, batches(csv_lines(header, rows), 250))
    # Read now, so that a table that is down gives an error page and not a broken file.
    first = next(chunks)
    disposition = content_disposition_header(True, f"{name}-{timezone.now():%Y-%m-%d}.csv")
    return StreamingHttpResponse(
        chain([first], chunks),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
