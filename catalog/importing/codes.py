"""IDs that have been through a spreadsheet."""

import re
from collections.abc import Callable, Collection, Iterable

from tablestock import Invalid

MAX_LENGTH = 200
_MISSING = frozenset({"n/a", "N/A", "NaN", "nan"})
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d")  # what Excel makes of a long barcode
_FLOAT = re.compile(r"\d+\.0")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Codes:
    """One column. Show it every cell with `see`, then `read` each. Leading zeros always stay."""

    def __init__(self) -> None:
        self._all_floats = True
        self._odd: set[str] = set()
        self._existing: Collection[str] = ()

    def see(self, cell: str, typed: str) -> None:
        bare = type(cell) is str  # rather than guarded, or a number in a workbook
        is_float = bare and _FLOAT.fullmatch(cell)
        self._all_floats &= bool(is_float or not cell)
        odd = is_float or typed != cell or cell in _MISSING or _ROUNDED.fullmatch(cell)
        if odd and (bare or not cell) and _could_be_id(typed):
            self._odd |= {typed, cell or typed}

    def keep_existing(self, find: Callable[[Iterable[str]], Collection[str]]) -> None:
        """An ID that exists as typed is never rewritten or doubted. `find` says which do."""
        odd = sorted(self._odd)
        self._existing = {id for at in range(0, len(odd), 1000) for id in find(odd[at : at + 1000])}

    def read(self, cell: str, typed: str) -> str:
        if existing := [id for id in (typed, cell) if id in self._existing]:
            return str(existing[0])
        if not cell.strip():
            raise Invalid("is empty")
        if type(cell) is str and cell in _MISSING:
            raise Invalid("stands for a missing value")
        if type(cell) is str and _ROUNDED.fullmatch(cell):
            raise Invalid(
                "looks like a long code that a spreadsheet has rounded. "
                "Format the column as text and enter it again"
            )
        if not _could_be_id(cell):
            raise Invalid(f"is no ID, which has 1 to {MAX_LENGTH} characters, on one line")
        # 7.0 is 7 where the whole column was saved as floats, but not among 7.1 and 7.2.
        return cell[:-2] if self._all_floats and _FLOAT.fullmatch(cell) else str(cell)


def _could_be_id(text: str) -> bool:
    return 0 < len(text) <= MAX_LENGTH and not _UNPRINTABLE.search(text)
