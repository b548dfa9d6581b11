"""Identifiers that have been through a spreadsheet."""

from tablestock.sheets.cells import PLACEHOLDERS, ROUNDED_CODE, WHOLE_WITH_POINT
from tablestock.sheets.problems import BadCell
from tablestock.table.errors import Invalid
from tablestock.table.keys import MAX_ID_LENGTH, check_new_id


class CodeColumn:
    """Show it every cell with `see`, then `read` each. Leading zeros always stay."""

    def __init__(self) -> None:
        self._all_end_in_point_zero = True

    def see(self, cell: str) -> None:
        if cell and not (type(cell) is str and WHOLE_WITH_POINT.fullmatch(cell)):
            self._all_end_in_point_zero = False

    def read(self, cell: str) -> str:
        if not cell:
            raise BadCell("is empty")
        if type(cell) is str and cell in PLACEHOLDERS:
            raise BadCell("stands for a missing value")
        if type(cell) is str and ROUNDED_CODE.fullmatch(cell):
            raise BadCell(
                "looks like a long code that a spreadsheet has rounded. "
                "Format the column as text and enter it again"
            )
        try:
            check_new_id(cell)
        except Invalid:
            raise BadCell(
                f"is no ID, which has 1 to {MAX_ID_LENGTH} characters, on one line"
            ) from None
        # 7.0 is 7 where the whole column was saved as floats, but not among 7.1 and 7.2.
        return cell[:-2] if self._all_end_in_point_zero else str(cell)
