"""IDs that have been through a spreadsheet."""

from collections.abc import Callable, Collection, Iterable

from tablestock.sheets.cells import FLOAT_CODE, MISSING_CODE, ROUNDED_CODE, SPOILT_CODE
from tablestock.table.batching import batches
from tablestock.table.errors import Invalid
from tablestock.table.schema.keys import MAX_ID_LENGTH, check_new_id


class Codes:
    """One column. Show it every cell with `see`, then `read` each. Leading zeros always stay."""

    def __init__(self) -> None:
        self._all_floats = True
        self._odd: set[str] = set()
        self._existing: set[str] = set()

    def see(self, cell: str, typed: str = "") -> None:
        """`typed` is the cell before it was tidied."""
        bare = type(cell) is str  # rather than guarded, or a number in a workbook
        self._all_floats &= not cell or bool(bare and FLOAT_CODE.fullmatch(cell))
        if bare and typed.strip() and (typed != cell or SPOILT_CODE.fullmatch(cell)):
            self._odd |= {id for id in (typed, cell) if 0 < len(id) <= MAX_ID_LENGTH}

    def keep_existing(self, find: Callable[[Iterable[str]], Collection[str]]) -> None:
        """An ID that exists as typed is never rewritten or doubted. `find` says which do."""
        self._existing = {id for batch in batches(self._odd, 1000) for id in find(batch)}

    def read(self, cell: str, typed: str = "") -> str:
        if existing := [id for id in (typed, cell) if id in self._existing]:
            return str(existing[0])
        if not cell.strip():
            raise Invalid("is empty")
        if type(cell) is str and MISSING_CODE.fullmatch(cell):
            raise Invalid("stands for a missing value")
        if type(cell) is str and ROUNDED_CODE.fullmatch(cell):
            raise Invalid("is a code that a spreadsheet has rounded. Enter it again, as text")
        try:
            check_new_id(cell)
        except Invalid:
            raise Invalid(f"is no ID: one line of up to {MAX_ID_LENGTH} characters") from None
        # 7.0 is 7 where the whole column was saved as floats, but not among 7.1 and 7.2.
        return cell[:-2] if self._all_floats and FLOAT_CODE.fullmatch(cell) else str(cell)
