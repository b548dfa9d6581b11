"""Whether a list's source had a product on sale. In doubt it had not."""

import re

from imports.products.headers import FLAGS, NO, NOT_SET, YES, Platform, word
from tablestock.sheets import Row, Sheet

_WORDS = dict.fromkeys(["", *YES], True) | dict.fromkeys(NO, False)
_SHOWN = "published|publish|visible|visibility|sichtbar|active|activated|enabled|listed|sellable"
_SHOWN += "|show|shown|display|displayed|online|sell"
_HIDDEN = "hide|hidden|disable|disabled|draft|inactive|unpublished|invisible|unlisted|offline"
_FILLER = "is|in|on|from|to|for|the|my|shop|store|storefront|site|web|website|webshop|catalog"
_FILLER += "|catalogue|customers|product|item|status|available|sale|y|n|yes|no|0|1"
_FLAG_LIKE = re.compile(
    r"(?i)publish|visib|sichtbar|a[ck]tive?(?![a-z])|activated|enabl|disabl|online|hid(de|e)|draft"
    r"|for.?sale|listed|sellable|status|^(show|display)(\W*$|[ _](in|on)[ _])"
)
_OTHER_STATUS = re.compile(r"(?i)(tax|stock|inventory|comment|ping).?status|publisher")


class Flags:
    def __init__(self, sheet: Sheet, platform: Platform) -> None:
        self._sheet, self._platform = sheet, platform
        if "published" in sheet.hints.columns:  # what the user has named decides alone
            for field in set(FLAGS) - {"published"}:
                sheet.columns.pop(field, None)
        else:
            self._add_unusual_columns()
        self._fields = [field for field in sheet.columns if field.partition(" ")[0] in FLAGS]

    def _add_unusual_columns(self) -> None:
        sheet, others = self._sheet, self._platform.other_flags
        for number, header in enumerate(sheet.ignored, 1):
            if (others and re.search(others, header, re.IGNORECASE)) or _OTHER_STATUS.search(
                header
            ):
                continue
            if kind := _kind_of(header):
                sheet.columns[f"{kind} flag {number}"] = sheet.headers.index(header)
            elif _FLAG_LIKE.search(header):
                note = f"The column “{header}” was not taken to say what is on sale"
                sheet.findings.warn(note, ask="published")

    def is_archived(self, row: Row, parent: Row | None) -> bool:
        """Whether it was off sale at its source, or its parent was."""
        sheet, family = self._sheet, [row.cells, parent.cells] if parent else [row.cells]
        sheet.read(row, "archived", str)  # a cell that cannot be read is an error
        if any(word(cells.get("archived", "")) not in NOT_SET for cells in family):
            return True
        answers = [
            (field, self._says_sold(field, word(cells[field]), is_variant=bool(parent)))
            for cells in family
            for field in self._fields
        ]
        outcome = "a new product is archived until restored"
        if any(sold is False for _, sold in answers):
            sheet.findings.warn(f"As it is not published, {outcome}", row.number)
        else:
            for field in (field for field, sold in answers if sold is None):
                note = f"“{sheet.used[field]}” says neither yes nor no, so {outcome}"
                sheet.findings.warn(note, row.number, ask="published")
        return not all(sold for _, sold in answers)

    def _says_sold(self, field: str, said: str, *, is_variant: bool) -> bool | None:
        if said == self._platform.only_as_variant:
            return is_variant
        if field.startswith("hidden"):
            return said in NOT_SET
        return self._platform.words.get(said, _WORDS.get(said))


def _kind_of(header: str) -> str:
    """“Show in shop?” is a flag and nothing else. “Published date” is not."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    telling = [each for each in words if not re.fullmatch(_FILLER, each)]
    if not telling or not all(re.fullmatch(f"{_SHOWN}|{_HIDDEN}", each) for each in telling):
        return ""
    return "hidden" if re.fullmatch(_HIDDEN, telling[0]) else "visible"
