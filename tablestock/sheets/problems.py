"""What is wrong with a file, in words that are safe to print."""

import re
from collections.abc import Callable, Iterable

from tablestock.table.errors import Invalid

ERRORS_KEPT = 100
ROWS_NAMED = 10
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class BadFile(Invalid):
    """A whole file is unusable. `ask` names the hint, or the field's column, that may mend it."""

    def __init__(self, message: str, ask: str = "") -> None:
        super().__init__(message)
        self.ask = ask


class Findings:
    """All that is wrong or doubtful in a list, so that it can be mended in one go."""

    def __init__(self) -> None:
        self.bad_rows: set[int] = set()
        # What spoils a whole column, so that leaving out rows would not help.
        self.doubts: list[BadFile] = []
        self._errors: dict[str, int] = {}
        self._warnings: dict[tuple[str, str], set[int]] = {}

    def error(self, row: int, reason: str, column: str = "") -> None:
        self.bad_rows.add(row)
        if len(self._errors) < ERRORS_KEPT:
            place = f", column {quoted(column)}" if column else ""
            self._errors[f"Row {row}{place}: {reason}."] = row

    def warn(self, text: str, row: int | None = None, *, ask: str = "") -> None:
        """The same text about many rows makes one warning."""
        self._warnings.setdefault((text, ask), set()).update([] if row is None else [row])

    def errors(self) -> list[str]:
        more = len(self.bad_rows - set(self._errors.values()))
        rest = [f"And errors in {counted(more, 'more row')}."] if more else []
        return [*sorted(self._errors, key=self._errors.__getitem__), *rest]

    def warnings(self, advise: Callable[[str, str], str] = lambda text, ask: text) -> list[str]:
        """`advise` adds to a text how its reader can give the hint that it asks for."""
        found = self._warnings.items()
        return [advise(f"{text}{_naming(sorted(rows))}.", ask) for (text, ask), rows in found]


def _naming(rows: list[int]) -> str:
    more = f" and {len(rows) - ROWS_NAMED:,} more" if len(rows) > ROWS_NAMED else ""
    named = ", ".join(map(str, rows[:ROWS_NAMED]))
    return f": row{'s' if len(rows) > 1 else ''} {named}{more}" if rows else ""


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def quoted(text: str, limit: int = 60) -> str:
    return f'"{printable(text[:limit])}{"..." if len(text) > limit else ""}"'


def listed(texts: Iterable[str], limit: int = 12) -> str:
    names = [quoted(text, 40) for text in texts]
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
