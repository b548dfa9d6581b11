"""The upload form. It carries the file from page to page, so any server can take the next step."""

import base64
import hashlib
import io
from contextlib import AbstractContextManager
from typing import Any

from django import forms

from catalog.importing.reading import ProductList, read_list
from tablestock.sheets.headers import parse_columns
from tablestock.sheets.limits import MB
from tablestock.sheets.sheet import Hints
from tablestock.sheets.source import Source

# In base64 the file must still fit in Django's 2.5 MB for a form, and be checked within a request.
MAX_BYTES = 1 * MB
MAX_UNPACKED = 16 * MB
MAX_ROWS = 5_000
LIMITS = f"{MAX_BYTES // MB} MB and {MAX_ROWS:,} rows"


class UploadForm(forms.Form):
    file = forms.FileField(
        required=False,
        help_text=f"CSV, TSV, xlsx, JSON or JSON Lines, up to {LIMITS}. "
        "The command import_products takes larger lists.",
    )
    content = forms.CharField(required=False, widget=forms.HiddenInput)
    set_stock = forms.BooleanField(
        required=False,
        label="Set the stock of existing products",
        help_text="Only from a fresh count: an old one puts sold units back on sale.",
    )
    skip_invalid = forms.BooleanField(required=False, label="Skip rows with errors")
    # Labelled with the command's flags, since those are what the messages name.
    column = forms.CharField(
        required=False,
        label="Columns (--column)",
        help_text="One on each line, such as price=Net price. "
        "The fields are id, name, description, price and stock.",
        widget=forms.Textarea({"rows": 2}),
    )
    decimal = forms.ChoiceField(
        required=False,
        label="Decimal mark (--decimal)",
        choices=[
            ("", "As the file shows"),
            ("point", "Point: 1,234.50"),
            ("comma", "Comma: 1.234,50"),
        ],
    )
    encoding = forms.CharField(required=False, label="Encoding (--encoding)")
    sheet = forms.CharField(required=False, label="Worksheet (--sheet)")

    def clean_column(self) -> list[str]:
        return [line for line in self.cleaned_data["column"].splitlines() if line.strip()]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if upload := data.pop("file", None):
            data["content"] = base64.urlsafe_b64encode(upload.read(MAX_BYTES + 1)).decode()
        try:
            self._bytes = base64.urlsafe_b64decode(data.get("content", ""))
        except ValueError:
            self._bytes = b""
        if len(self._bytes) > MAX_BYTES:
            self.add_error("file", f"The file is larger than the limit of {MAX_BYTES // MB} MB.")
        elif not self._bytes and "file" not in self.errors:
            self.add_error("file", "Choose a file.")
        if "file" in self.errors:
            data["content"] = ""
        self.data = {name: self.data.get(name) for name in self.fields} | {
            "content": data.get("content", "")
        }
        return data

    @property
    def digest(self) -> str:
        """The same only for the same file, read in the same way."""
        return hashlib.sha256(repr(sorted(self.cleaned_data.items())).encode()).hexdigest()

    def read(self) -> AbstractContextManager[ProductList]:
        data = self.cleaned_data
        return read_list(
            Source(io.BytesIO(self._bytes), data["encoding"], MAX_UNPACKED),
            Hints(parse_columns(data["column"]), data["decimal"], data["sheet"]),
            set_stock=data["set_stock"],
            most_rows=MAX_ROWS,
        )
