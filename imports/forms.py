"""The upload form: a file, and what the file leaves open."""

from typing import Any

from django import forms

from imports import models
from imports.products.headers import CHOICES
from imports.uploads import MAX_BYTES, MAX_ROWS, Upload

MB = 1024 * 1024
UNUSED = "(none)"
ENCODINGS = {
    "": "As the file shows",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
    "mac_roman": "Western European, from an old Mac",
}


class UploadForm(forms.Form):
    file = forms.FileField(required=False)
    set_stock = forms.ChoiceField(
        required=False,
        initial="",
        label="Stock of products that you already have",
        choices={
            "": "Leave it alone",
            "count": "The list is a count of the shelf",
            "available": "The list is what can still be sold",
        },
        help_text="A count of the shelf includes units that are ordered and wait to be shipped. "
        "Use fresh figures only: old ones put sold units back on sale.",
    )
    skip_invalid = forms.BooleanField(required=False, label="Skip rows with errors")
    any_currency = forms.BooleanField(
        required=False,
        label="Take the prices as they are",
        help_text="They are in another currency, and are not converted.",
    )
    decimal = forms.ChoiceField(
        required=False,
        label="Decimal mark",
        choices={"": "As the file shows", "point": "Point: 1,234.50", "comma": "Comma: 1.234,50"},
    )
    encoding = forms.CharField(
        required=False, max_length=50, widget=forms.Select(choices=[*ENCODINGS.items()])
    )
    sheet = forms.CharField(
        required=False,
        max_length=200,
        label="Worksheet",
        help_text="Its name, if the file has several that could be the list.",
    )

    def __init__(self, earlier: Upload | None, largest: int | None, **sent: Any) -> None:
        """`earlier` is the upload on show, and `largest` the server's limit on a request."""
        super().__init__(initial=earlier.choices if earlier else {}, **sent)
        self._earlier = earlier
        most = min(largest or MAX_BYTES, MAX_BYTES) // MB
        self.fields["file"].label = "Another file" if earlier else "File"
        self.fields["file"].help_text = (
            f"CSV, Excel, OpenDocument or JSON, up to {most} MB and {MAX_ROWS:,} rows. Exports of "
            "Shopify, WooCommerce, Wix, Magento, PrestaShop, Square, Squarespace, Etsy, "
            "BigCommerce and Odoo are read as they are."
        )
        if earlier and (earlier.headers or earlier.choices["columns"]):
            self.fields |= {f"column_{name}": _menu(name, earlier) for name in CHOICES}

    def groups(self) -> dict[str, list[forms.BoundField]]:
        first = ["file", "set_stock", "skip_invalid"]
        if (earlier := self._earlier) and (earlier.foreign or earlier.choices["any_currency"]):
            first.append("any_currency")
        return {
            "first": [self[name] for name in first],
            "columns": [field for field in self if field.name.startswith("column_")],
            "reading": [self[name] for name in ("decimal", "encoding", "sheet")],
        }

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file and file.size > MAX_BYTES:
            raise forms.ValidationError(
                f"The file is larger than the limit of {MAX_BYTES // MB} MB. Split it."
            )
        if not (file or self._earlier):
            raise forms.ValidationError("Choose a file.")
        return file

    def save(self) -> Upload:
        """A new upload, so that a preview that someone has seen never changes."""
        said = dict(self.cleaned_data)
        file = said.pop("file")
        menus = {name: said.pop(f"column_{name}", "") for name in CHOICES}
        chosen = {name: header for name, header in menus.items() if header}
        said["columns"] = {name: "" if text == UNUSED else text for name, text in chosen.items()}
        if file or self._earlier is None:
            return Upload(models.put(file.read()), said)
        return Upload(self._earlier.file, said)


def _menu(name: str, upload: Upload) -> forms.Field:
    chosen = upload.choices["columns"].get(name)
    found = upload.used.get(name) if chosen is None else None
    options = {"": f"Automatic: {found}" if found else "Automatic"}
    options |= {header: header for header in (*upload.headers, chosen) if header}
    options |= {} if name == "id" else {UNUSED: "No column"}
    initial = UNUSED if chosen == "" else chosen
    return forms.ChoiceField(required=False, label=CHOICES[name], choices=options, initial=initial)
