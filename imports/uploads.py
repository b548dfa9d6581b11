"""An uploaded list on its way in: read, compared, confirmed and imported, a step at a time."""

import io
import json
import time
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any, Literal, NamedTuple

from ulid import ULID

from imports import models
from imports.products.changes import Change, Totals
from imports.products.entries import Entry, ProductList, StockMode
from imports.products.loader import Loader
from imports.products.platforms import PLATFORMS
from tablestock import Conflict
from tablestock.sheets import BadFile, Hints, Sheet, batches

MAX_BYTES = 20 * 1024 * 1024
MAX_UNPACKED = 10 * MAX_BYTES
MAX_ROWS = 20_000
PART = 500  # products compared in one step
STEP = 50  # products written in one step
NOTES_KEPT = 100
ADVICE = {
    "decimal": "Choose the decimal mark below.",
    "encoding": "If it has another encoding, choose that below.",
    "currency": "Or tick “Take the prices as they are” below.",
    "sheet": "Type the name of the worksheet below.",
}


class Part(NamedTuple):
    """The names of what is stored about some of the changes, and how many there are."""

    entries: str
    lines: str
    edits: int
    new: int


@dataclass
class Upload:
    file: str
    # The form's fields, by name.
    choices: dict[str, Any]
    id: str = field(default_factory=lambda: str(ULID()))
    stage: Literal["unread", "refused", "comparing", "ready", "importing", "done"] = "unread"
    # How the file was understood.
    kind: str = ""
    headers: list[str] = field(default_factory=list)
    used: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    mode: StockMode = ""
    foreign: bool = False  # whether its currency stopped it
    # What stops the import, what stops a row, and what stops nothing.
    refusals: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # How many rows are products, have errors, or are skipped for that or another reason.
    products: int = 0
    bad_rows: int = 0
    skipped: int = 0
    totals: Totals = field(default_factory=Totals)
    # The checked entries, and then what comparing them has found.
    checked: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    # Of the import: who confirmed it, the changes made, and those that could not be.
    by: str = ""
    done: int = 0
    failed: int = 0
    failures: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._row: models.UploadRow | None = None

    @classmethod
    def find(cls, id: str) -> "Upload | None":
        row = models.upload_rows.get_or_none(f"{id}/state") if id.isalnum() else None
        # An hour early, since its file was stored before it.
        if row is None or row.expires_at - 3600 < time.time():
            return None
        data = json.loads(row.data)
        parts = [Part(*part) for part in data.pop("parts")]
        upload = cls(parts=parts, totals=Totals(**data.pop("totals")), **data)
        upload._row = row
        return upload

    @property
    def changes(self) -> int:
        return sum(part.edits + part.new for part in self.parts)

    @property
    def progress(self) -> tuple[int, int]:
        """How far the stage has come, and how far it goes."""
        return (self.done, self.changes) if self.by else (self.totals.done, self.products)

    @property
    def may_be_confirmed(self) -> bool:
        blocked = self.refusals or (self.errors and not self.choices["skip_invalid"])
        return self.stage == "ready" and not blocked and self.changes > 0

    def confirm(self, by: str) -> None:
        self.stage, self.by = "importing", by

    def advance(self, stop_at: float) -> "Upload":
        """Take steps until the time is up, and at least one. Returns it as it then stands."""
        steps = {"unread": self._read, "comparing": self._compare, "importing": self._import}
        try:
            while step := steps.get(self.stage):
                step()
                self._save()
                if time.monotonic() > stop_at:
                    break
        except Conflict:  # a second click is taking the same steps, which are safe to repeat
            return Upload.find(self.id) or self
        return self

    def lines(self, start: int, stop: int) -> list[list[Any]]:
        """Some of the changes, as row, ID and summary. Those to existing products come first."""
        runs = [(part.lines, 0, part.edits) for part in self.parts]
        runs += [(part.lines, part.edits, part.new) for part in self.parts]
        found = []
        for name, first, count in runs:
            if count and start < count and stop > 0:
                found += models.get_json(name)[first : first + count][max(start, 0) : stop]
            start, stop = start - count, stop - count
        return found

    def _save(self) -> None:
        data = json.dumps(asdict(self))
        rows, row = models.upload_rows, self._row
        self._row = rows.update(row, data=data) if row else models.new_row(f"{self.id}/state", data)

    def _read(self) -> None:
        said = self.choices
        try:
            sheet = self._sheet()
            self.headers = [text for text in sheet.labels if text and text.isprintable()][:200]
            found = ProductList(sheet, said["set_stock"], any_currency=said["any_currency"])
        except BadFile as error:
            self.stage, self.refusals = "refused", [_advise(str(error), error.ask)]
            return
        findings = sheet.findings
        self.kind, self.mode, self.hosts = sheet.layout.name, found.mode, found.hosts_to_allow[:20]
        self.used = {name: text for name, text in sheet.used.items() if text in self.headers}
        self.ignored = [text for text in sheet.ignored if text.isprintable()][:200]
        self.foreign = any(doubt.ask == "currency" for doubt in findings.doubts)
        self.refusals = [_advise(str(doubt), doubt.ask) for doubt in findings.doubts]
        self.errors, self.warnings = findings.errors(), findings.warnings(_advise)[:NOTES_KEPT]
        self.products, self.skipped = len(found), found.skipped
        self.bad_rows = len(findings.bad_rows)
        if not self.refusals:
            self.checked = [models.put_json(part) for part in batches(found, PART)]
        self.stage = "refused" if self.refusals else "comparing" if self.checked else "ready"

    def _sheet(self) -> Sheet:
        """Read with the columns that were chosen, as far as this file still has them."""
        said, chosen = self.choices, self.choices["columns"]
        hints = Hints(chosen, said["decimal"], said["sheet"], said["encoding"])
        file = io.BytesIO(models.get(self.file))
        read = partial(Sheet, file, PLATFORMS, hints, most_rows=MAX_ROWS, most_bytes=MAX_UNPACKED)
        sheet = read()
        gone = [
            chosen.pop(name) for name in list(chosen) if chosen[name] not in ("", *sheet.labels)
        ]
        if gone:
            sheet = read()
        for header in gone:
            sheet.findings.warn(f"This file has no column “{header}”, so that choice was dropped")
        return sheet

    def _compare(self) -> None:
        changes = self._loader(dry_run=True).load(_entries(self.checked[len(self.parts)]))
        for change in changes:
            self.totals.count(change, set_stock=bool(self.mode))
        edits = [change for change in changes if change.product and change.writes]
        shown = edits + [change for change in changes if not change.product]
        entries = models.put_json([change.as_previewed() for change in shown])
        lines = models.put_json([[c.entry.row, c.entry.id, c.summary] for c in shown])
        self.parts.append(Part(entries, lines, len(edits), len(shown) - len(edits)))
        self.stage = "ready" if len(self.parts) == len(self.checked) else "comparing"

    def _import(self) -> None:
        start = self.done
        for part in self.parts:
            if start < part.edits + part.new:
                break
            start -= part.edits + part.new
        entries = _entries(part.entries)[start : start + STEP]
        for change in self._loader(movement_id=self.id).load(entries):
            if change.failure or change.overtaken:
                self.failures.append(f"Row {change.entry.row}: {change.failure or _stays(change)}.")
                self.failed += 1
        del self.failures[NOTES_KEPT:]
        self.done += len(entries)
        self.stage = "done" if self.done == self.changes else "importing"

    def _loader(self, **options: Any) -> Loader:
        return Loader(self.by, bool(self.mode), shelf=self.mode == "count", **options)


def _stays(change: Change) -> str:
    if change.entry.new:
        return f"Someone created “{change.entry.id}” after the preview, and it stays as it is"
    what = " and ".join(change.overtaken)
    return f"The {what} of “{change.entry.id}” changed after the preview, and the change stays"


def _entries(name: str) -> list[Entry]:
    entries = [Entry(*values) for values in models.get_json(name)]
    for values in (entry.values for entry in entries):
        # JSON holds them as text.
        values |= {name: Decimal(values[name]) for name in ("price", "tax_rate") if name in values}
    return entries


def _advise(text: str, ask: str) -> str:
    text = text.encode(errors="replace").decode()  # a JSON key can hold half a surrogate pair
    return f"{text} {ADVICE.get(ask, 'You can choose the column below.')}" if ask else text
