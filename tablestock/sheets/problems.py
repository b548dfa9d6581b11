"""What is wrong with a file, in words that are safe to print."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from tablestock.table.errors import Invalid

PROBLEMS_KEPT = 100
ROWS_NAMED = 10
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class BadFile(Invalid):
    """The file as a whole cannot be read or written."""


class BadCell(Invalid):
    """One value is unusable. The message completes a sentence that starts with the value."""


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


@dataclass(frozen=True)
class Problem:
    row: int
    reason: str
    column: str = ""
    value: str = ""

    def __str__(self) -> str:
        if not self.column:
            return f"Row {self.row}: {self.reason}."
        value = quoted(self.value) if self.value else "the cell"
        return f"Row {self.row}, column {quoted(self.column)}: {value} {self.reason}."


class BadRow(Invalid):
    def __init__(self, problem: Problem) -> None:
        super().__init__(str(problem))
        self.problem = problem


@dataclass
class Problems:
    """Counts every problem, and keeps as many as anyone would read."""

    count: int = 0
    first: list[Problem] = field(default_factory=list)

    def add(self, problem: Problem) -> None:
        self.count += 1
        if len(self.first) < PROBLEMS_KEPT:
            self.first.append(problem)

    def lines(self) -> list[str]:
        lines = [str(problem) for problem in sorted(self.first, key=lambda p: p.row)]
        if self.count > len(lines):
            lines.append(f"And {self.count - len(lines):,} more.")
        return lines


class Warnings:
    """One line for each kind of warning, naming the rows that it concerns."""

    def __init__(self) -> None:
        self._rows: dict[str, list[int]] = {}

    def add(self, text: str, row: int | None = None) -> None:
        rows = self._rows.setdefault(text, [])
        if row is not None:
            rows.append(row)

    def lines(self) -> list[str]:
        return [f"{text}{_naming(rows)}." for text, rows in self._rows.items()]


def _naming(rows: list[int]) -> str:
    if not rows:
        return ""
    more = f" and {len(rows) - ROWS_NAMED:,} more" if len(rows) > ROWS_NAMED else ""
    return f": row{'s' if len(rows) > 1 else ''} {', '.join(map(str, rows[:ROWS_NAMED]))}{more}"
